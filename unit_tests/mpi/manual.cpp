// The C++ of the MPI page.
#include <theca/dict/make_map.hpp>

#include "mpi/world.hpp"

namespace theca::test::manual {

using Model = std::vector<int>;

std::unique_ptr<Model> read_model(const std::string& name) {
  return std::make_unique<Model>(name.size(), 1);
}

KERNEL_TEST(Manual, Broadcasts) {
  const int rank = my_rank();
#include "manual/mpi/hierarchy.inc"
  EXPECT_EQ(kernel_value(KOKKOS_LAMBDA { return span(*model).size(); }), 8);

  const std::vector<long> ids{235, 238};
  const std::vector<double> values{235.04, 238.05};
#include "manual/mpi/container.inc"
  masses.sync_host();
  EXPECT_EQ(*masses.view_host().find(238), 238.05);
}

TEST(Manual, ADictOverManyGpus) {
  const std::vector<long> from{1, 2}, to{2, 3}, frontier{1, 5};
#include "manual/mpi/distributed.inc"
  EXPECT_EQ(neighbours.size(), 2U);
  EXPECT_EQ(neighbours.value_count(), static_cast<std::size_t>(ranks()));
}

}  // namespace theca::test::manual
