#pragma once
// What all builders share: arrays with a Ragged's label, and offsets from checked sizes.

#include <theca/core/builder.hpp>
#include <theca/core/dual_array.hpp>
#include <theca/core/error.hpp>
#include <theca/core/error_slot.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/mailbox.hpp>
#include <theca/core/scan.hpp>
#include <theca/ragged/ragged.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>

namespace theca {

/// A callback `size_of(row)` that gives an integer.
template <class F>
concept SizesRow = requires(const F& size_of, std::size_t row) {
  requires std::integral<std::remove_cvref_t<decltype(size_of(row))>>;
};

namespace detail {

/// The most rows of a Ragged, and the most values of a row.
inline constexpr std::size_t most_in_ragged = std::size_t{1} << 44;

/// What the kernels that size rows tell the host, in one Mailbox and so with one wait.
struct SizeReport {
  std::uint64_t total;
  SizeBounds bounds;
  std::uint64_t fault[8];

  static SizeReport* in(std::uint64_t* mailbox) {
    static_assert(sizeof(SizeReport) <= Mailbox::words * sizeof(std::uint64_t));
    return reinterpret_cast<SizeReport*>(mailbox);
  }
};

/// Allocates the arrays of one Ragged.
template <ExecutionSpace Exec>
struct RaggedBuilder : Builder<Exec> {
  using Device = typename Exec::device_type;
  std::string label;

  RaggedBuilder(const Exec& instance, std::string name, Workspace* memory)
      : Builder<Exec>{instance, memory}, label(std::move(name)) {}

  template <class T>
  DualArray<T, Device> part(const char* name, std::size_t size) const {
    // The pool has a label of its own, and joining one costs as much as taking the array.
    if (!this->workspace && is_pooled<T>(size)) return this->template array<T>(name, size);
    return this->template array<T>(("theca::" + label + "::" + name).c_str(), size);
  }

  void require_rows(std::size_t rows) const {
    if (rows > most_in_ragged)
      fail("\"", label, "\" was asked for ", static_cast<std::int64_t>(rows),
           " rows. Give a number from 0 to 2^44.");
  }

  DualArray<std::size_t, Device> offsets(std::size_t rows) const {
    require_rows(rows);
    return part<std::size_t>("offsets", rows + 1);
  }

  /// Fills `offsets` from the sizes of their rows, which may be wrong, and gives the index.
  template <SizesRow SizeOf>
  RowIndex scan_sizes(const DualArray<std::size_t, Device>& offsets, const SizeOf& size_of,
                      Cost cost = Cost::nanoseconds) const {
    Mailbox box;
    SizeReport* const report = SizeReport::in(box.for_kernels());
    const FaultRecorder faults(report->fault);
    const auto checked = KOKKOS_LAMBDA(std::size_t row) {
      const auto size = static_cast<std::size_t>(size_of(row));
      if (size <= most_in_ragged) return size;
      faults.record(0, row, size);
      return std::size_t{0};
    };
    const std::size_t rows = offsets.size() - 1;
    queue_scan(this->exec, rows, checked, offsets.data(), &report->total, &report->bounds, cost);
    box.wait(this->exec);
    if (const auto fault = faults.take())
      fail("row ", fault->first, " of \"", label, "\" was given the size ",
           static_cast<std::int64_t>(fault->second), ". Give sizes from 0 to 2^44.");
    return {offsets.data(), rows, report->total, report->bounds.bound()};
  }

  /// Turns sizes, each in the entry after its row's, into offsets.
  RowIndex scan_in_place(const DualArray<std::size_t, Device>& offsets) const {
    const std::size_t* const sizes = offsets.data() + 1;
    return scan_sizes(
        offsets, KOKKOS_LAMBDA(std::size_t row) { return sizes[row]; });
  }

  /// A copy of offsets in another type, which can hold them.
  template <std::integral To, std::integral From>
  DualArray<To, Device> converted(const From* offsets, std::size_t size) const {
    auto copy = part<To>("offsets", size);
    To* const to = copy.data();
    this->for_each_light(
        "theca::convert_offsets", size,
        KOKKOS_LAMBDA(std::size_t i) { to[i] = static_cast<To>(offsets[i]); });
    return copy;
  }

  /// A Ragged of one level.
  template <class T>
  Ragged<T, Device> finish(const DualArray<std::size_t, Device>& offsets,
                           const DualArray<T, Device>& values,
                           std::size_t longest = unknown_length) const {
    return {label, {{Offsets<Device>{offsets, longest}}, values}};
  }
};

}  // namespace detail
}  // namespace theca
