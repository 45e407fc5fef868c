#pragma once
// The rows that the Ragged perf tests use.

#include <theca/theca.hpp>

#include <cstddef>
#include <cstdint>
#include <string>

#include "support/harness.hpp"

namespace theca::perf::ragged {

using Range = Kokkos::RangePolicy<Kokkos::IndexType<std::size_t>>;

KOKKOS_INLINE_FUNCTION std::uint32_t scramble(std::size_t number) {
  auto x = static_cast<std::uint32_t>(number + 1) * 0x9e3779b1U;
  x = (x ^ x >> 15) * 0x85ebca6bU;
  return x ^ x >> 13;
}

/// Row lengths that are uniform from 1 to `most`, but for the middle row if there is a `giant`.
struct Shape {
  std::size_t rows;
  std::uint32_t most;
  std::size_t giant = 0;

  KOKKOS_FUNCTION std::size_t operator()(std::size_t row) const {
    return giant > 0 && row == rows / 2 ? giant : 1 + (std::uint64_t{scramble(row)} * most >> 32);
  }
};

/// Registers `run` on a shape whose rows and giant row are scaled when it runs.
inline bool add_shape(const std::string& name, Shape shape, void (*run)(Comparison&, Shape)) {
  return add("ragged/" + name, [=](Comparison& comparison) {
    run(comparison, {scaled(shape.rows), shape.most, shape.giant ? scaled(shape.giant) : 0});
  });
}

inline constexpr Shape short_rows{10'000'000, 32}, hundred_rows{1'000'000, 200},
    medium_rows{200'000, 1000}, long_rows{5000, 40'000}, skewed_rows{1'000'000, 32, 10'000'000},
    few_rows{1000, 32};

/// A thread for each row takes seconds over a giant one, so such a baseline is timed once.
inline int baseline_runs(const Shape& shape) { return shape.giant ? 1 : 5; }

template <class T>
Kokkos::View<T*> uninitialized(std::size_t size) {
  return Kokkos::View<T*>(Kokkos::view_alloc(Kokkos::WithoutInitializing, "perf::array"), size);
}

/// Values from 0 to `range`, which is a power of two.
inline Ragged<int> random_rows(const Shape& shape, std::uint32_t range) {
  return make_ragged<int>(
      "random", shape.rows, shape, KOKKOS_LAMBDA(std::size_t row, std::size_t position) {
        return static_cast<int>(scramble(scramble(row) + position) & (range - 1));
      });
}

template <class A, class B>
bool are_equal(const A& a, const B& b) {
  if (a.size() != b.size()) return false;
  std::size_t different = 0;
  Kokkos::parallel_reduce(
      "perf::compare", Range(0, a.size()),
      KOKKOS_LAMBDA(std::size_t i, std::size_t & sum) { sum += a(i) != b(i); }, different);
  return different == 0;
}

/// The plain way to get offsets: Kokkos's scan. Gives the total.
template <class SizeOf>
std::size_t plain_scan(const Kokkos::View<std::size_t*>& offsets, const SizeOf& size_of) {
  const std::size_t rows = offsets.size() - 1;
  std::size_t total = 0;
  Kokkos::parallel_scan(
      "perf::scan", Range(0, rows + 1),
      KOKKOS_LAMBDA(std::size_t row, std::size_t & sum, bool is_final) {
        if (is_final) offsets(row) = sum;
        if (row < rows) sum += size_of(row);
      },
      total);
  return total;
}

}  // namespace theca::perf::ragged
