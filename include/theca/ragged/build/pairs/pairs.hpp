#pragma once
// What the three ways of putting pairs into rows share.

#include <theca/core/error_slot.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/ragged/build/allocate.hpp>

#include <concepts>
#include <cstddef>

namespace theca::detail {

/// The pairs, and the Ragged that they become. Pairs are counted two entries after their row's
/// offset. A scan then leaves each row's start in the entry after its offset, and placing the row's
/// values advances that to the row's end.
template <std::integral Row, class T>
struct PairsToRows {
  using value_type = T;
  const Row* row_of;
  const T* input;
  std::size_t count, rows;
  std::size_t* offsets;  // rows + 2 of them
  T* values;
  SizeReport* report;

  KOKKOS_FUNCTION std::size_t* counts() const { return offsets + 2; }
  KOKKOS_FUNCTION std::size_t* cursors() const { return offsets + 1; }
  KOKKOS_FUNCTION std::size_t row(std::size_t i) const {
    return static_cast<std::size_t>(row_of[i]);
  }

  /// Whether the row of a pair exists. If not, it says so in the report.
  KOKKOS_FUNCTION bool check(std::size_t i) const {
    if (row(i) < rows) return true;
    FaultRecorder(report->fault).record(0, i, row(i));
    return false;
  }

  /// The bytes that a method may take beside the result, which is most of the result's own.
  std::size_t spare_bytes() const {
    return (count * sizeof(T) + rows * sizeof(std::size_t)) / 8 * 7;
  }

  template <ExecutionSpace Exec, class SizeOf>
  void find_starts(const Exec& exec, const SizeOf& size_of) const {
    queue_scan(exec, rows, size_of, cursors(), nullptr, &report->bounds);
  }
};

}  // namespace theca::detail
