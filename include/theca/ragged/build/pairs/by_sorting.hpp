#pragma once
// Puts many pairs into rows on a GPU, by radix sorts.

#include <theca/core/bits.hpp>
#include <theca/core/builder.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/radix_sort.hpp>
#include <theca/core/team.hpp>
#include <theca/core/word.hpp>
#include <theca/ragged/build/pairs/pairs.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>

namespace theca::detail {

/// Threads would queue at the counters of a few rows, so each team counts those in its scratch.
template <ExecutionSpace Exec, class Input>
struct CountFewRows {
  using Team = detail::Team<Exec, 512>;
  static constexpr unsigned most_rows = 10'240, tile = 1 << 16;
  struct Scratch {
    unsigned counts[most_rows];
  };
  Input pairs;

  KOKKOS_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    for (unsigned row = team.rank; row < pairs.rows; row += Team::size) scratch.counts[row] = 0;
    team.barrier();
    const std::size_t first = team.index * tile, end = min_of(first + tile, pairs.count);
    for (std::size_t i = first + team.rank; i < end; i += Team::size)
      if (pairs.check(i)) team.fetch_add(scratch.counts[pairs.row(i)], 1);
    team.barrier();
    for (unsigned row = team.rank; row < pairs.rows; row += Team::size)
      if (scratch.counts[row] > 0)
        Kokkos::atomic_add(pairs.counts() + row, std::size_t{scratch.counts[row]});
  }
};

template <ExecutionSpace Exec, class Input>
void count_pairs(const Builder<Exec>& builder, const Input& pairs) {
  using Few = CountFewRows<Exec, Input>;
  constexpr const char* label = "theca::make_ragged_from_pairs::count";
  builder.for_each("theca::clear", pairs.rows + 2, ClearWords<std::size_t>{pairs.offsets});
  const auto count_one = KOKKOS_LAMBDA(std::size_t i) {
    if (pairs.check(i)) Kokkos::atomic_add(pairs.counts() + pairs.row(i), std::size_t{1});
  };
  if (pairs.rows <= Few::most_rows)
    launch_teams(label, builder.exec, ceil_div(pairs.count, Few::tile), Few{pairs});
  else
    builder.for_each(label, pairs.count, count_one);
  pairs.find_starts(
      builder.exec, KOKKOS_LAMBDA(std::size_t row) { return pairs.counts()[row]; });
}

/// One batch of pairs. A value that fits a word is sorted with its row, and of others the number.
template <class Input>
struct PairBatch {
  using T = typename Input::value_type;
  static constexpr bool carries = sizeof(T) <= 8;
  using Load = std::conditional_t<carries, WordFor<T>, std::uint32_t>;
  Input pairs;
  std::size_t first, size;
  Pairs<std::uint32_t, Load> batch;

  KOKKOS_FUNCTION void load(std::size_t i) const {
    batch.keys[i] = static_cast<std::uint32_t>(pairs.row(first + i));
    if constexpr (carries)
      batch.values[i] = to_word<Load>(pairs.input[first + i]);
    else
      batch.values[i] = static_cast<Load>(i);
  }

  /// While the sorted batch is placed, a row's cursor is less the rank of the row's first pair.
  KOKKOS_FUNCTION void open(std::size_t i) const {
    if (i > 0 && batch.keys[i - 1] != batch.keys[i]) pairs.cursors()[batch.keys[i]] -= i;
  }

  KOKKOS_FUNCTION void place(std::size_t i) const {
    T* const to = pairs.values + (pairs.cursors()[batch.keys[i]] + i);
    const Load word = batch.values[i];
    if constexpr (carries)
      new (to) T(from_word<T>(word));
    else
      new (to) T(pairs.input[first + word]);
  }

  KOKKOS_FUNCTION void close(std::size_t i) const {
    if (i + 1 == size || batch.keys[i + 1] != batch.keys[i])
      pairs.cursors()[batch.keys[i]] += i + 1;
  }
};

/// Sorts and places counted pairs a batch at a time, to need less memory than the result has.
template <ExecutionSpace Exec, class Input>
void place_by_sorting(const Builder<Exec>& builder, const Input& pairs) {
  using Load = typename PairBatch<Input>::Load;
  if (pairs.count == 0) return;
  constexpr std::size_t least_batch = 1 << 19, most_batch = 1 << 30;
  const std::size_t affordable = pairs.spare_bytes() / (2 * (sizeof(std::uint32_t) + sizeof(Load)));
  const std::size_t size =
      ceil_div(pairs.count, ceil_div(pairs.count, std::clamp(affordable, least_batch, most_batch)));
  // Apart, the arrays of a middling input are small enough for the pool.
  constexpr const char* label = "theca::make_ragged_from_pairs::batch";
  const auto keys = builder.template temporary<std::uint32_t>(label, size),
             spare_keys = builder.template temporary<std::uint32_t>(label, size);
  const auto loads = builder.template temporary<Load>(label, size),
             spare_loads = builder.template temporary<Load>(label, size);
  const Pairs<std::uint32_t, Load> given{keys.data(), loads.data()},
      spare{spare_keys.data(), spare_loads.data()};
  const BitRange bits{0, static_cast<int>(std::bit_width(pairs.rows - 1))};
  RadixSorter<typename Exec::device_type> sorter;

  for (std::size_t first = 0; first < pairs.count; first += size) {
    PairBatch<Input> step{pairs, first, std::min(size, pairs.count - first), given};
    builder.for_each(
        "theca::make_ragged_from_pairs::load", step.size,
        KOKKOS_LAMBDA(std::size_t i) { step.load(i); });
    step.batch = sorter.sort(builder.exec, given, spare, step.size, bits);
    builder.for_each(
        "theca::make_ragged_from_pairs::open", step.size,
        KOKKOS_LAMBDA(std::size_t i) { step.open(i); });
    builder.for_each(
        "theca::make_ragged_from_pairs::place", step.size,
        KOKKOS_LAMBDA(std::size_t i) { step.place(i); });
    builder.for_each(
        "theca::make_ragged_from_pairs::close", step.size,
        KOKKOS_LAMBDA(std::size_t i) { step.close(i); });
  }
  fence(builder.exec, "theca::make_ragged_from_pairs");
}

}  // namespace theca::detail
