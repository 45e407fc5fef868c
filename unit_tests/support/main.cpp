#include <gtest/gtest.h>
#include <Kokkos_Core.hpp>

#include "support/tools.hpp"

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const Kokkos::ScopeGuard kokkos(argc, argv);
  theca::test::watch_allocations();
  return RUN_ALL_TESTS();
}
