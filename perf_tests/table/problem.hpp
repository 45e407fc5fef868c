#pragma once
// The grids and queries that the table benchmarks share.

#include <theca/core/kokkos.hpp>

#include <cmath>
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

#ifdef KOKKOS_ENABLE_OPENMP
inline constexpr bool is_serial = false;
#else
inline constexpr bool is_serial = true;
#endif

/// The largest size of a sweep on this backend, at which a pair of calls still takes only seconds.
constexpr std::size_t largest(double on_gpu, double on_threads, double on_one) {
  return static_cast<std::size_t>(!detail::host_accessible<DefaultDevice> ? on_gpu
                                  : is_serial                             ? on_one
                                                                          : on_threads);
}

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
template <class T>
KOKKOS_INLINE_FUNCTION T draw_query(Grids grids, std::uint64_t i, const T* x, std::size_t size) {
  const double where = draw(4 * i);
  if (grids == Grids::uniform) return where;
  if (i % 2 == 0 && x[0] > 0) return x[0] * std::pow(1.0 * x[size - 1] / x[0], where);
  const T* const left = x + static_cast<std::size_t>(draw(4 * i + 1) * (size - 1));
  return left[0] + where * (left[1] - left[0]);
}

template <class T>
Kokkos::View<T*> on_device(const std::vector<T>& values) {
  Kokkos::View<T*> view(Kokkos::view_alloc(Kokkos::WithoutInitializing, "values"), values.size());
  Kokkos::deep_copy(view, Kokkos::View<const T*, Kokkos::HostSpace>(values.data(), values.size()));
  return view;
}

/// Whether the first `count` numbers of two device arrays agree. The baseline cancels on steep
/// intervals, which sets the tolerance; the unit tests check to 1e-13.
template <class T>
bool agree(const T* found, const T* expected, std::size_t count, double tolerance = 0) {
  tolerance += sizeof(T) == 8 ? 1e-9 : 1e-4;
  std::size_t wrong = 0;
  Kokkos::parallel_reduce(
      "agree", count,
      KOKKOS_LAMBDA(std::size_t i, std::size_t & sum) {
        sum += !(std::fabs(found[i] - expected[i]) <= tolerance * (1 + std::fabs(expected[i])));
      },
      wrong);
  return wrong == 0;
}

}  // namespace theca::perf::tables
