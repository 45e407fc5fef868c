#pragma once

#include <theca/core/builder.hpp>
#include <theca/core/error.hpp>
#include <theca/core/error_slot.hpp>
#include <theca/core/input.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/radix_sort.hpp>
#include <theca/core/scan.hpp>
#include <theca/ragged/build/allocate.hpp>
#include <theca/ragged/ragged.hpp>

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <new>
#include <string>

namespace theca {
namespace detail {

/// Moves values to their rows, in input order. `cursors[row]` starts where the row does.
template <std::integral Row, class T>
struct PairPlacement {
  const Row* row_of;
  const T* input;
  std::size_t count, rows;
  std::size_t* cursors;
  T* values;

  template <ExecutionSpace Exec>
  void in_one_thread(const Builder<Exec>& builder) const {
    const PairPlacement pairs = *this;
    builder.for_each(
        "theca::make_ragged_from_pairs::place", 1, KOKKOS_LAMBDA(std::size_t) {
          for (std::size_t i = 0; i < pairs.count; ++i)
            new (pairs.values + pairs.cursors[pairs.row_of[i]]++) T(pairs.input[i]);
        });
  }

  /// Sorts a batch at a time, so that the sort needs less than half the memory of the values.
  template <ExecutionSpace Exec>
  void by_sorting(const Builder<Exec>& builder) const {
    using Word = std::uint32_t;
    constexpr std::size_t least_batch = 1 << 18, most_batch = 1 << 30;
    const std::size_t affordable = count * sizeof(T) / (8 * sizeof(Word));
    const std::size_t batch = std::min(count, std::clamp(affordable, least_batch, most_batch));
    const auto words =
        builder.template array<Word>("theca::make_ragged_from_pairs::sort", 4 * batch);
    const Pairs<Word, Word> given{words.data(), words.data() + batch};
    const Pairs<Word, Word> spare{words.data() + 2 * batch, words.data() + 3 * batch};
    RadixSorter<typename Exec::device_type> sorter;
    const PairPlacement pairs = *this;

    for (std::size_t first = 0; first < count; first += batch) {
      const std::size_t size = std::min(batch, count - first);
      builder.for_each(
          "theca::make_ragged_from_pairs::number", size, KOKKOS_LAMBDA(std::size_t i) {
            given.keys[i] = static_cast<Word>(pairs.row_of[first + i]);
            given.values[i] = static_cast<Word>(i);
          });
      const BitRange bits{0, static_cast<int>(std::bit_width(rows - 1))};
      const auto sorted = sorter.sort(builder.exec, given, spare, size, bits);
      // While a batch is placed, a row's cursor is less the rank of the row's first pair.
      builder.for_each(
          "theca::make_ragged_from_pairs::open", size, KOKKOS_LAMBDA(std::size_t i) {
            if (i > 0 && sorted.keys[i - 1] != sorted.keys[i]) pairs.cursors[sorted.keys[i]] -= i;
          });
      builder.for_each(
          "theca::make_ragged_from_pairs::place", size, KOKKOS_LAMBDA(std::size_t i) {
            T* const place = pairs.values + (pairs.cursors[sorted.keys[i]] + i);
            new (place) T(pairs.input[first + sorted.values[i]]);
          });
      builder.for_each(
          "theca::make_ragged_from_pairs::close", size, KOKKOS_LAMBDA(std::size_t i) {
            if (i + 1 == size || sorted.keys[i + 1] != sorted.keys[i])
              pairs.cursors[sorted.keys[i]] += i + 1;
          });
    }
    fence(builder.exec, "theca::make_ragged_from_pairs");
  }
};

/// Leaves in `offsets[row + 1]` where each row starts, which placing its values makes its end.
template <ExecutionSpace Exec, std::integral Row>
void count_pairs(const RaggedBuilder<Exec>& builder, const Row* row_of, std::size_t count,
                 std::size_t rows, std::size_t* offsets) {
  ErrorSlot slot;
  const FaultRecorder faults = slot.recorder();
  builder.for_each(
      "theca::make_ragged_from_pairs::clear", rows + 1,
      KOKKOS_LAMBDA(std::size_t row) { offsets[row] = 0; });
  builder.for_each(
      "theca::make_ragged_from_pairs::count", count, KOKKOS_LAMBDA(std::size_t i) {
        const auto row = static_cast<std::size_t>(row_of[i]);
        if (row >= rows)
          faults.record(0, i, row);
        else if (row + 1 < rows)
          Kokkos::atomic_add(offsets + row + 2, std::size_t{1});
      });
  if (const auto fault = slot.take(builder.exec))
    fail("pair ", fault->first, " of \"", builder.label, "\" names row ",
         static_cast<std::int64_t>(fault->second), ", but there are ", rows,
         " rows. Check the row numbers, or ask for more rows.");
  if (rows > 0)
    queue_scan(
        builder.exec, rows - 1, KOKKOS_LAMBDA(std::size_t row) { return offsets[row + 2]; },
        offsets + 1);
}

}  // namespace detail

/// Row r holds each `values[i]` whose `row_of[i]` is r, in input order.
template <ExecutionSpace Exec, InputArray RowArray, InputArray ValueArray>
  requires std::integral<detail::InputElement<RowArray>>
detail::RaggedOn<detail::InputElement<ValueArray>, Exec> make_ragged_from_pairs(
    const Exec& exec, const std::string& label, std::size_t rows, const RowArray& row_of,
    const ValueArray& values, Workspace* workspace = nullptr) {
  using T = detail::InputElement<ValueArray>;
  const detail::RaggedBuilder<Exec> builder(exec, label, workspace);
  const std::size_t count = values.size();
  if (row_of.size() != count)
    detail::fail("\"", label, "\" was given ", row_of.size(), " row numbers and ", count,
                 " values. Give one for each value.");
  if (rows > std::size_t{1} << 32)
    detail::fail("\"", label, "\" was asked for ", static_cast<std::int64_t>(rows),
                 " rows. make_ragged_from_pairs takes from 0 to 2^32.");
  const auto numbers = detail::input_of(builder, row_of);
  const auto input = detail::input_of(builder, values);
  const auto offsets = builder.offsets(rows);
  detail::count_pairs(builder, numbers.data, count, rows, offsets.data());

  const auto placed = builder.template part<T>("values", count);
  const detail::PairPlacement<detail::InputElement<RowArray>, T> placement{
      numbers.data, input.data, count, rows, offsets.data() + 1, placed.data()};
  constexpr std::size_t few = 1 << 16;
  if (detail::host_accessible<Exec> && (exec.concurrency() == 1 || count < few))
    placement.in_one_thread(builder);
  else if (count > 0)
    placement.by_sorting(builder);
  return builder.finish(offsets, placed);
}

template <InputArray RowArray, InputArray ValueArray>
  requires std::integral<detail::InputElement<RowArray>>
Ragged<detail::InputElement<ValueArray>> make_ragged_from_pairs(const std::string& label,
                                                                std::size_t rows,
                                                                const RowArray& row_of,
                                                                const ValueArray& values,
                                                                Workspace* workspace = nullptr) {
  return make_ragged_from_pairs(Kokkos::DefaultExecutionSpace(), label, rows, row_of, values,
                                workspace);
}

}  // namespace theca
