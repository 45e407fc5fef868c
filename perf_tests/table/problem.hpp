#pragma once
// The grids and queries that the table benchmarks share.

#include <theca/core/kokkos.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "support/harness.hpp"
#include "table/grid_files.hpp"

namespace theca::perf::tables {

enum class Grids : std::uint8_t {
  uniform,    ///< x is drawn evenly from [0, 1), as in XSBench
  clustered,  ///< twelve decades, with most points in narrow resonances
  real        ///< the files of --grids=<folder>
};

using Benchmark = std::function<void(Comparison&, Grids)>;

/// Registers `table/<grids>/<name>`. On real grids it is skipped unless `--grids` is given.
bool add_for(Grids grids, const std::string& name, const Benchmark& run);

/// `count` curves of `points` points. Real ones keep their own number of points: they repeat the
/// files, each time with x scaled by another factor.
std::vector<Curve> make_curves(Grids grids, std::size_t count, std::size_t points);

/// Draw number `counter` from [0, 1).
KOKKOS_INLINE_FUNCTION double draw(std::uint64_t counter) {
  std::uint64_t bits = (counter + 1) * 0x9e3779b97f4a7c15;
  for (int round = 0; round < 2; ++round) bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93;
  return static_cast<double>(bits >> 11) * 0x1p-53;
}

/// Query number `i` for a table with the `size` points `x`. On uniform grids it is uniform. On the
/// others half are even in log x, and half follow the table's points into its resonances.
KOKKOS_INLINE_FUNCTION double draw_query(Grids grids, std::uint64_t i, const double* x,
                                         std::size_t size) {
  const double where = draw(4 * i);
  if (grids == Grids::uniform) return where;
  if (i % 2 == 0 && x[0] > 0) return x[0] * std::pow(x[size - 1] / x[0], where);
  const double* const left = x + static_cast<std::size_t>(draw(4 * i + 1) * (size - 1));
  return left[0] + where * (left[1] - left[0]);
}

/// The plain way to find an interval: a binary search, clamped to the ends.
struct Bracket {
  std::size_t left;
  double fraction;
};
KOKKOS_INLINE_FUNCTION Bracket binary_search(const double* grid, unsigned size, double x) {
  unsigned low = 0, high = size - 1;
  while (high - low > 1) {
    const unsigned middle = (low + high) / 2;
    const bool above = grid[middle] <= x;
    low = above ? middle : low;
    high = above ? high : middle;
  }
  const double fraction = (x - grid[low]) / (grid[high] - grid[low]);
  return {low, fraction < 0 ? 0 : fraction < 1 ? fraction : 1};
}

template <class T>
Kokkos::View<T*> on_device(const std::vector<T>& values) {
  Kokkos::View<T*> view("values", values.size());
  Kokkos::deep_copy(view, Kokkos::View<const T*, Kokkos::HostSpace>(values.data(), values.size()));
  return view;
}

/// Whether the first `count` numbers of two device arrays agree. The baseline cancels on steep
/// intervals, which sets the tolerance; the unit tests check to 1e-13.
bool agree(const double* found, const double* expected, std::size_t count);

}  // namespace theca::perf::tables
