#pragma once

#include <theca/mpi/mpi.hpp>

#include "support/test.hpp"

namespace theca::test {

inline int my_rank() { return detail::Ranks(MPI_COMM_WORLD).rank(); }
inline int ranks() { return detail::Ranks(MPI_COMM_WORLD).size(); }
inline int last_rank() { return ranks() - 1; }

}  // namespace theca::test
