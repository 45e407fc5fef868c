#pragma once

#include <theca/core/dual_array.hpp>
#include <theca/core/dual_container.hpp>
#include <theca/core/error.hpp>
#include <theca/core/error_slot.hpp>
#include <theca/core/input.hpp>
#include <theca/core/kokkos.hpp>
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

/// Throws unless the offsets of `rows` rows run from 0 to `elements` without going down. Gives the
/// length of the longest row.
template <ExecutionSpace Exec, std::integral Offset>
std::size_t check_offsets(const RaggedBuilder<Exec>& builder, const Offset* offsets,
                          std::size_t rows, std::size_t elements, const char* what) {
  const bool has_rows = rows > 0;
  const std::size_t longest = builder.largest(
      "theca::adopt_ragged::check", has_rows ? rows : 1, KOKKOS_LAMBDA(std::size_t row) {
        const auto first = static_cast<std::size_t>(offsets[row]),
                   end = static_cast<std::size_t>(offsets[row + has_rows]);
        const bool is_wrong =
            end < first ||
            (row == 0 && (first != 0 || static_cast<std::size_t>(offsets[rows]) != elements));
        return is_wrong ? unknown_length : end - first;
      });
  if (longest <= elements) return longest;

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
  Internals::sync_state(inner).expose_device();
  Internals::sync_state(ragged).expose_device();
  return ragged;
}

template <detail::OffsetView OffsetArray, class Below>
auto adopt_ragged(const std::string& label, const OffsetArray& offsets, const Below& below) {
  return adopt_ragged(typename Below::execution_space(), label, offsets, below);
}

}  // namespace theca
