#pragma once

#include <theca/core/bits.hpp>
#include <theca/core/dual_array.hpp>
#include <theca/core/dual_container.hpp>
#include <theca/core/error.hpp>
#include <theca/core/error_slot.hpp>
#include <theca/core/host_tasks.hpp>
#include <theca/core/input.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/mailbox.hpp>
#include <theca/core/scan.hpp>
#include <theca/core/team.hpp>
#include <theca/ragged/build/allocate.hpp>
#include <theca/ragged/ragged.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

namespace theca {
namespace detail {

/// A View whose elements lie side by side, and so can be shared.
template <class View>
concept ContiguousView =
    RankOneView<View> && !std::same_as<typename View::array_layout, Kokkos::LayoutStride>;

template <class View>
concept OffsetView = ContiguousView<View> && std::integral<typename View::value_type>;

/// Bounds the lengths of the rows. Offsets that are wrong give the bound `too_long`.
template <ExecutionSpace Exec, std::integral Offset>
struct MeasureRows {
  using Team = detail::Team<Exec, 512, 4>;
  using Scratch = std::uint64_t[Team::warps];
  static constexpr std::uint64_t too_long = std::uint64_t{1} << 63;

  const Offset* offsets;
  std::size_t rows, elements, share;
  SizeBounds* bounds;

  KOKKOS_FUNCTION std::uint64_t offset(std::size_t row) const {
    return static_cast<std::uint64_t>(offsets[row]);
  }

  KOKKOS_FUNCTION void operator()(const Team& team, Scratch& of_warps) const {
    // Without comparisons, every CPU can vectorize the loop. The top bit shows what is negative.
    std::uint64_t bits = 0, offset_bits = 0;
    const std::size_t first = team.index * share, end = min_of(first + share, rows);
    for (std::size_t row = first + team.rank; row < end; row += Team::size) {
      const std::uint64_t last_position = offset(row + 1) - offset(row) - 1;
      bits |= last_position + (last_position >> 63);
      offset_bits |= offset(row + 1);
    }
    bits |= offset_bits & too_long;
    if (first == 0 && (offset(0) != 0 || offset(rows) != elements)) bits = too_long;
    for (unsigned step = 1; step < Team::lanes; step *= 2)
      bits |= team.shuffle(bits, team.lane() ^ step);
    if (team.lane() == 0) of_warps[team.warp()] = bits;
    team.barrier();
    if (team.rank > 0) return;
    for (const std::uint64_t of_warp : of_warps) bits |= of_warp;
    bounds->record(min_of(bits, too_long - 1) + 1);
  }
};

/// Throws unless the offsets of `rows` rows run from 0 to `elements` without going down. Gives a
/// bound on the lengths of the rows.
template <ExecutionSpace Exec, std::integral Offset>
std::size_t check_offsets(const RaggedBuilder<Exec>& builder, const Offset* offsets,
                          std::size_t rows, std::size_t elements, const char* what) {
  using Measure = MeasureRows<Exec, Offset>;
  const std::size_t share =
      Measure::Team::on_gpu
          ? Measure::Team::size * max_of<std::size_t>(2, ceil_div(rows, builder.exec.concurrency()))
          : share_of_threads(builder.exec, rows, 8 * longest_light_loop);
  Mailbox box;
  SizeBounds& bounds = SizeReport::in(box.for_kernels())->bounds;
  launch_teams("theca::adopt_ragged::check", builder.exec,
               max_of<std::size_t>(1, ceil_div(rows, share)),
               Measure{offsets, rows, elements, share, &bounds});
  box.wait(builder.exec);
  if (const std::size_t longest = bounds.bound(); longest < Measure::too_long) return longest;

  constexpr std::uint64_t wrong_end = 0, going_down = 1;
  ErrorSlot slot;
  const FaultRecorder faults = slot.recorder();
  builder.for_each(
      "theca::adopt_ragged::find_fault", rows + 1, KOKKOS_LAMBDA(std::size_t i) {
        const auto offset = static_cast<std::size_t>(offsets[i]);
        if (i > 0 && offsets[i] < offsets[i - 1])
          faults.record(going_down, i, offset, offsets[i - 1]);
        if ((i == 0 && offset != 0) || (i == rows && offset != elements))
          faults.record(wrong_end, i, offset);
      });
  const Fault fault = slot.take(builder.exec).value_or(Fault());
  const auto found = text("offset ", fault.first, " of \"", builder.label, "\" is ",
                          static_cast<std::int64_t>(fault.second));
  if (fault.code == going_down)
    fail(found, ", below the ", static_cast<std::int64_t>(fault.third),
         " before it. Offsets must not go down.");
  fail(found, ". The first must be 0, and the last the number of ", what, ", ", elements, ".");
}

/// Checks offsets, and shares them if they are of type `std::size_t`.
template <ExecutionSpace Exec, OffsetView View>
Offsets<typename Exec::device_type> adopt_offsets(const RaggedBuilder<Exec>& builder,
                                                  const View& view, std::size_t elements,
                                                  const char* what) {
  static_assert(std::same_as<typename View::memory_space, typename Exec::memory_space>,
                "theca: adopted offsets must be in the memory space of the values.");
  if (view.size() == 0 && elements > 0)
    fail("\"", builder.label, "\" was given ", elements, " ", what,
         " but no offsets. Give one for each row and one for the end.");
  if (view.size() == 0) return {builder.template zeros<std::size_t>("theca::no_rows", 1)};
  const std::size_t longest = check_offsets(builder, view.data(), view.size() - 1, elements, what);
  if constexpr (std::same_as<typename View::non_const_value_type, std::size_t>) {
    using Array = DualArray<std::size_t, typename Exec::device_type>;
    const typename Array::DeviceView unowned(const_cast<std::size_t*>(view.data()), view.size());
    return {Array(unowned), longest, view};
  } else {
    return {builder.template converted<std::size_t>(view.data(), view.size()), longest};
  }
}

}  // namespace detail

/// A Ragged over the caller's own arrays: row i is the values from `offsets(i)` up to
/// `offsets(i + 1)`. Nothing is copied, but offsets of another type than `std::size_t` are
/// widened. The values stay shared until a call changes the lengths of the rows.
template <ExecutionSpace Exec, detail::OffsetView OffsetArray, detail::ContiguousView ValueArray>
detail::RaggedOn<typename ValueArray::value_type, Exec> adopt_ragged(const Exec& exec,
                                                                     const std::string& label,
                                                                     const OffsetArray& offsets,
                                                                     const ValueArray& values) {
  static_assert(std::same_as<typename ValueArray::memory_space, typename Exec::memory_space>,
                "theca: adopted values must be in the memory space of the execution space.");
  using T = typename ValueArray::value_type;
  const detail::RaggedBuilder<Exec> builder(exec, label, nullptr);
  detail::RaggedOn<T, Exec> ragged(
      label, {{detail::adopt_offsets(builder, offsets, values.size(), "values")},
              detail::DualArray<T, typename Exec::device_type>(values)});
  detail::Internals::sync_state(ragged).expose_device();
  return ragged;
}

/// One more level on top of `inner`, whose arrays it shares: row i is the rows of `inner` from
/// `offsets(i)` up to `offsets(i + 1)`.
template <ExecutionSpace Exec, detail::OffsetView OffsetArray, class T>
detail::RaggedOn<Ragged<T>, Exec> adopt_ragged(const Exec& exec, const std::string& label,
                                               const OffsetArray& offsets,
                                               const Ragged<T, typename Exec::device_type>& inner) {
  using detail::Internals;
  const detail::RaggedBuilder<Exec> builder(exec, label, nullptr);
  const auto& below = Internals::read(inner);
  detail::ContentsOf<Ragged<T>, typename Exec::device_type> contents;
  contents.levels[0] = detail::adopt_offsets(builder, offsets, inner.size(), "rows");
  std::copy(below.levels.begin(), below.levels.end(), contents.levels.begin() + 1);
  contents.values = below.values;
  detail::RaggedOn<Ragged<T>, Exec> ragged(label, contents);
  Internals::sync_state(ragged).share_device_with(Internals::sync_state(inner));
  return ragged;
}

template <detail::OffsetView OffsetArray, class Below>
auto adopt_ragged(const std::string& label, const OffsetArray& offsets, const Below& below) {
  return adopt_ragged(typename Below::execution_space(), label, offsets, below);
}

}  // namespace theca
