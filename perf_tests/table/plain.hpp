#pragma once
// The baseline: tables and mixtures in plain Views, with a binary search in each table.

#include <theca/table/sum.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "table/problem.hpp"

namespace theca::perf::tables {

template <class T>
using Lists = std::vector<std::vector<T>>;

/// The interval of a grid that holds x, and how far x is through it, clamped to the ends.
template <class T>
struct Bracket {
  std::size_t left;
  T fraction;
};

template <class T>
KOKKOS_INLINE_FUNCTION Bracket<T> binary_search(const T* grid, unsigned size, T x) {
  unsigned low = 0, high = size - 1;
  while (high - low > 1) {
    const unsigned middle = (low + high) / 2;
    const bool above = grid[middle] <= x;
    low = above ? middle : low;
    high = above ? high : middle;
  }
  const T fraction = (x - grid[low]) / (grid[high] - grid[low]);
  return {low, fraction < 0 ? 0 : fraction < 1 ? fraction : 1};
}

/// Adds `weight` times one table's values at `at` to `sum`.
template <class T, std::size_t Channels>
KOKKOS_FORCEINLINE_FUNCTION void add_table(Kokkos::Array<T, Channels>& sum, T weight, const T* x,
                                           const T* y, unsigned size, bool log_log, T at) {
  const auto [left, fraction] = binary_search(x, size, at);
  const T *const a = y + left * Channels, *const b = a + Channels;
  if (log_log && fraction > 0 && fraction < 1) {
    const T power = std::log(at / x[left]) / std::log(x[left + 1] / x[left]);
    for (std::size_t c = 0; c < Channels; ++c)
      sum[c] += weight * a[c] * std::pow(b[c] / a[c], power);
  } else {
    for (std::size_t c = 0; c < Channels; ++c) sum[c] += weight * (a[c] + fraction * (b[c] - a[c]));
  }
}

/// Lists on the device, one after another.
template <class T>
struct Joined {
  Joined() = default;
  explicit Joined(const Lists<T>& lists)
      : first(Kokkos::view_alloc(Kokkos::WithoutInitializing, "first"), lists.size() + 1) {
    const auto host_first = Kokkos::create_mirror_view(first);
    host_first(0) = 0;
    for (std::size_t i = 0; i < lists.size(); ++i)
      host_first(i + 1) = host_first(i) + lists[i].size();
    values = Kokkos::View<T*>(Kokkos::view_alloc(Kokkos::WithoutInitializing, "values"),
                              host_first(lists.size()));
    const auto host_values = Kokkos::create_mirror_view(values);
    for (std::size_t i = 0; i < lists.size(); ++i)
      std::copy(lists[i].begin(), lists[i].end(), host_values.data() + host_first(i));
    Kokkos::deep_copy(first, host_first);
    Kokkos::deep_copy(values, host_values);
  }

  Kokkos::View<std::size_t*> first;
  Kokkos::View<T*> values;
};

/// With `LogLog`, every other table is log-log.
template <class T, int Channels, bool LogLog = false>
struct PlainMixtures {
  Joined<T> x, y;
  Joined<Term<T>> terms;

  KOKKOS_FUNCTION Kokkos::Array<T, Channels> operator()(int mixture, T at) const {
    Kokkos::Array<T, Channels> sum{};
    for (std::size_t k = terms.first(mixture); k < terms.first(mixture + 1); ++k) {
      const auto [table, weight] = terms.values(k);
      const std::size_t first = x.first(table);
      add_table(sum, weight, &x.values(first), &y.values(first * Channels),
                x.first(table + 1) - first, LogLog && table % 2 == 0, at);
    }
    return sum;
  }
};

}  // namespace theca::perf::tables
