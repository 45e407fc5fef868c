#include "support/failures.hpp"
#include "support/test.hpp"

#include <array>

namespace theca::test::failures {

TEST(failed_allocations, reach_views_and_the_heap_in_turn) {
  std::array<int, 2> failed_in = {};
  int step = 0;
  std::vector<double> numbers;
  const auto attempt = [&] {
    step = 0;
    const Kokkos::View<int*> view(Kokkos::view_alloc(Kokkos::WithoutInitializing, "theca::test"),
                                  100);
    step = 1;
    numbers.resize(100);
  };
  EXPECT_TRUE(survives_failed_allocations(attempt, [&] { ++failed_in[step]; }));
  EXPECT_GE(failed_in[0], 1);
  EXPECT_EQ(failed_in[1], 1);
}

TEST(failed_allocations, show_a_leak) {
  Kokkos::View<int*> kept;
  std::vector<double> numbers;
  EXPECT_FALSE(survives_failed_allocations([&] {
    kept = Kokkos::View<int*>(Kokkos::view_alloc(Kokkos::WithoutInitializing, "theca::test"), 100);
    numbers.resize(100);
  }));
}

}  // namespace theca::test::failures
