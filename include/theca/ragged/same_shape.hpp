#pragma once

#include <theca/core/builder.hpp>
#include <theca/core/dual_container.hpp>
#include <theca/core/error.hpp>
#include <theca/core/error_slot.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/ragged/ragged.hpp>

#include <cstddef>

namespace theca::detail {

/// Throws unless the rows that hold the values of two Raggeds have the same lengths.
template <ExecutionSpace Exec, class A, class B>
void require_same_shape(const Exec& exec, const A& first, const B& second) {
  const RowIndex a = Internals::contents(first).last_level();
  const RowIndex b = Internals::contents(second).last_level();
  if (a.rows != b.rows)
    fail("\"", first.label(), "\" has ", a.rows, " rows and \"", second.label(), "\" has ", b.rows,
         ". Give them the same shape.");
  if (a.offsets == b.offsets) return;
  ErrorSlot slot;
  const FaultRecorder faults = slot.recorder();
  Builder<Exec>{exec}.for_each_light(
      "theca::compare_shapes", a.rows, KOKKOS_LAMBDA(std::size_t row) {
        if (a.length(row) != b.length(row)) faults.record(0, row, a.length(row), b.length(row));
      });
  if (const auto fault = slot.take(exec))
    fail("row ", fault->first, " has ", fault->second, " values in \"", first.label(), "\" and ",
         fault->third, " in \"", second.label(), "\". Give them the same shape.");
}

}  // namespace theca::detail
