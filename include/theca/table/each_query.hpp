#pragma once
// Evaluates each query by itself, so they may come in any order.

#include <theca/core/host_tasks.hpp>
#include <theca/table/sum.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace theca::detail {

/// `Queries` is as for a RunKernel.
template <TableNumber T, int Channels, class Queries>
struct EachQuery {
  MixtureArrays<T, Channels> mixtures;
  Queries queries;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::uint32_t i) const {
    const std::uint32_t mixture = queries.mixture(i);
    const Values<T, Channels> sum = mixture < mixtures.count ? mixtures.sum(mixture, queries.x(i))
                                                             : Values<T, Channels>::undefined();
    T* const row = queries.row(i);
    for (int c = 0; c < Channels; ++c) row[c] = sum.channel[c];
  }
};

/// Sorted queries differ in cost, so a CPU's threads take them this many at a time.
template <ExecutionSpace Exec>
std::size_t task_length(const Exec& exec, std::size_t queries) {
  return std::min<std::size_t>(queries / exec.concurrency() + 1, 256);
}

/// Queues that for `count` queries.
template <ExecutionSpace Exec, class T, int Channels, class Queries>
void evaluate_each(const Exec& exec, const char* label, const MixtureArrays<T, Channels>& mixtures,
                   const Queries& queries, std::uint32_t count) {
  const EachQuery<T, Channels, Queries> each{mixtures, queries};
  if constexpr (host_accessible<Exec>) {
    const std::size_t length = task_length(exec, count);
    run_tasks(label, exec, ceil_div(count, length), [=](std::size_t task) {
      const std::size_t end = std::min<std::size_t>((task + 1) * length, count);
      for (std::size_t i = task * length; i < end; ++i) each(i);
    });
  } else {
    Kokkos::parallel_for(label, Kokkos::RangePolicy<Exec>(exec, 0, count), each);
  }
}

}  // namespace theca::detail
