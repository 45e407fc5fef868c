#pragma once
// The rows that the Ragged perf tests use.

#include <theca/theca.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

#include "support/harness.hpp"
#include "support/views.hpp"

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

/// Registers a sweep over the number of values, in rows of 1 to `most`.
inline bool sweep(const std::string& name, std::uint32_t most,
                  void (*run)(Comparison&, const Shape&), std::size_t largest = 100'000'000) {
  const auto run_on = [=](Comparison& comparison, std::size_t values) {
    const auto longest = static_cast<std::uint32_t>(std::min<std::size_t>(most, values));
    run(comparison, {detail::ceil_div(2 * values, longest + 1), longest});
  };
  return add_sweep(detail::text("ragged/", name, "/rows_up_to_", most), run_on, largest);
}

template <class T>
struct Convert {
  template <class From>
  KOKKOS_FUNCTION T operator()(From number) const {
    return static_cast<T>(number);
  }
};

template <class T>
struct RowPlusPosition {
  KOKKOS_FUNCTION T operator()(std::size_t row, std::size_t position) const {
    return static_cast<T>(static_cast<unsigned>(row + position));
  }
};

template <class T>
struct EmitShape {
  Shape shape;
  KOKKOS_FUNCTION void operator()(std::size_t row, Emitter<T>& emit) const {
    for (std::size_t j = 0, length = shape(row); j < length; ++j)
      emit(RowPlusPosition<T>()(row, j));
  }
};

/// A thread for each row takes seconds over a giant one, so such a baseline is timed once.
inline int baseline_runs(const Shape& shape) { return shape.giant ? 1 : 5; }

inline constexpr std::uint32_t any_value = 1 << 30;

/// Values from 0 to `range`, which is a power of two. A CPU would learn the branches of a small
/// input that never changed, so each seed gives others.
template <class T>
Ragged<T> random_rows(const Shape& shape, std::uint32_t range = any_value, std::size_t seed = 0) {
  return make_ragged<T>(
      "random", shape.rows, shape, KOKKOS_LAMBDA(std::size_t row, std::size_t position) {
        return static_cast<T>(scramble(scramble(row + (seed << 16)) + position) & (range - 1));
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

}  // namespace theca::perf::ragged
