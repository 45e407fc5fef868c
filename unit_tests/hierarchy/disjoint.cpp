#include <theca/hierarchy/disjoint.hpp>

#include "hierarchy/models.hpp"

namespace theca::test::disjoint {

KERNEL_TEST(Disjoint, RunsOverMembersOfSeveralObjects) {
  std::vector<Pair> host(2, Pair{std::vector<int>(1001, 2), std::vector<int>(1001, 3), 0});
  auto mirror = theca::mirror(host);
  const auto in = mirror.view_device();
  const auto out = mirror.modify_device(host[1].a);
  const int factor = 10;
  parallel_for_disjoint(
      "test::axpy", 1001,
      KOKKOS_LAMBDA(std::size_t i, const int* x, const int* again, int* y) {
        y[i] += factor * x[i] + again[i];
      },
      in.array(host[0].b), in.array(host[0].b), out.array(host[1].a));
  mirror.sync_host();
  EXPECT_EQ(host[1].a, std::vector<int>(1001, 35));
}

KERNEL_TEST(Disjoint, OverlapIsRefusedBeforeAnythingRuns) {
  const auto values = to_view<int>({1, 2, 3, 4});
  const auto copy = KOKKOS_LAMBDA(std::size_t i, const int* from, int* to) { to[i] = from[i]; };
  const Span<const int> front(values.data(), 2);
  EXPECT_TRUE(fails_with(
      [&] { parallel_for_disjoint("test::copy", 2, copy, front, Span(values.data() + 1, 2)); },
      {"arrays 1 and 2 of \"test::copy\" overlap by 4 bytes"}));
  parallel_for_disjoint("test::copy", 2, copy, front, Span(values.data() + 2, 2));
  parallel_for_disjoint("test::copy", 0, copy, Span<const int>(), values);
  EXPECT_EQ(to_vector(values), (std::vector{1, 2, 1, 2}));
}

KERNEL_TEST(Disjoint, AViewWithGapsIsRefused) {
  const Kokkos::View<float**, Kokkos::LayoutRight> matrix("test::matrix", 4, 3);
  const auto fill = KOKKOS_LAMBDA(std::size_t i, float* column) { column[i] = 1; };
  const auto column = Kokkos::subview(matrix, Kokkos::ALL, 0);
  EXPECT_TRUE(fails_with([&] { parallel_for_disjoint("fill", 4, fill, column); }, {"with gaps"}));
}

}  // namespace theca::test::disjoint
