#pragma once
// Hierarchies that several tests use.

#include <theca/hierarchy/mirror.hpp>

#include <numeric>
#include <vector>

#include "support/test.hpp"
#include "support/tools.hpp"

namespace theca::test {

struct Pair {
  std::vector<int> a, b;
  int scalar = 0;
  THECA_MEMBERS(a, b, scalar);
};

struct Raw {
  int size = 0;
  double* values = nullptr;
  THECA_MEMBERS(size, theca::array(values, size));
};

using Cube = std::vector<std::vector<std::vector<int>>>;

KOKKOS_INLINE_FUNCTION double sum_of(double value) { return value; }

KOKKOS_INLINE_FUNCTION double sum_of(const Raw& raw) {
  double sum = 0;
  for (int i = 0; i < raw.size; ++i) sum += raw.values[i];
  return sum;
}

template <class T>
KOKKOS_FUNCTION double sum_of(const std::vector<T>& values) {
  double sum = 0;
  for (const T& value : span(values)) sum += sum_of(value);
  return sum;
}

KOKKOS_INLINE_FUNCTION double sum_of(const Pair& pair) {
  return sum_of(pair.a) + sum_of(pair.b) + pair.scalar;
}

/// The sum of all the numbers that a kernel finds through a handle.
template <class T>
double device_sum(const Handle<T>& handle) {
  return kernel_value(KOKKOS_LAMBDA { return sum_of(*handle); });
}

/// Keeps a GPU busy for some milliseconds, and gives `value`.
KOKKOS_INLINE_FUNCTION int slowly(int value) {
  volatile int rounds = THECA_GPU_PASS ? 20000 : 1;
  while (rounds > 0) rounds = rounds - 1;
  return value + rounds;
}

}  // namespace theca::test
