#pragma once

#include <theca/mpi/mpi.hpp>

#include "support/harness.hpp"

namespace theca::perf {

inline int my_rank() { return detail::Ranks(MPI_COMM_WORLD).rank(); }
inline int ranks() { return detail::Ranks(MPI_COMM_WORLD).size(); }

/// The median time from when all ranks start a call until the last has finished it.
template <class F>
double collective_ms(
    const F& call, const std::function<void()>& prepare = [] {}) {
  const auto timed = [&] {
    call();
    Kokkos::fence();
    MPI_Barrier(MPI_COMM_WORLD);
  };
  return median_ms(timed, 5, [&] {
    prepare();
    MPI_Barrier(MPI_COMM_WORLD);
  });
}

/// Fails on every rank if a result is wrong on any.
inline void require_everywhere(Comparison& comparison, bool right, const std::string& what) {
  comparison.require(detail::Ranks(MPI_COMM_WORLD).sum(!right) == 0, what);
}

}  // namespace theca::perf
