// The least that a source file with a kernel can be.
#include <Kokkos_Core.hpp>

double total(int count) {
  double result = 0;
  Kokkos::parallel_reduce(
      "total", count, KOKKOS_LAMBDA(int i, double& sum) { sum += i; }, result);
  return result;
}
