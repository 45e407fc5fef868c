#pragma once
// What the plain ways of several suites do with Views.

#include <Kokkos_Core.hpp>

#include <cstddef>

namespace theca::perf {

template <class T>
Kokkos::View<T*> uninitialized(std::size_t size) {
  return Kokkos::View<T*>(Kokkos::view_alloc(Kokkos::WithoutInitializing, "perf::array"), size);
}

/// Fills `offsets` from sizes, and gives the total.
template <class SizeOf>
std::size_t plain_scan(const Kokkos::View<std::size_t*>& offsets, const SizeOf& size_of) {
  const std::size_t rows = offsets.size() - 1;
  std::size_t total = 0;
  Kokkos::parallel_scan(
      "scan", Kokkos::RangePolicy<Kokkos::IndexType<std::size_t>>(0, rows + 1),
      KOKKOS_LAMBDA(std::size_t row, std::size_t & sum, bool is_final) {
        if (is_final) offsets(row) = sum;
        if (row < rows) sum += size_of(row);
      },
      total);
  return total;
}

}  // namespace theca::perf
