// The C++ of the page on maps and dictionaries.
#include <theca/dict/convert.hpp>
#include <theca/hierarchy/mirror.hpp>

#include "dict/support.hpp"

namespace theca::test::keyed::manual {

KOKKOS_INLINE_FUNCTION int pull(int i, int j) { return j - i; }

KERNEL_TEST(Manual, GroupsParticlesByCell) {
  const int n = 4;
  const auto cell_of = to_view<long>({7, -2, 7, 7});
  const auto particle_ids = to_view<int>({0, 1, 2, 3});
  const Kokkos::View<int*> force("force", n);
#include "manual/dict/cells.inc"
  EXPECT_EQ(to_vector(force), (std::vector<int>{5, 0, -1, -4}));
}

#include "manual/dict/edge.inc"

TEST(Manual, AStructIsAKey) {
  ConcurrentMap<Edge, int> weights("weights", 2);
  weights.sync_host();
  const auto view = weights.modify_host();
  view.insert({1, 2}, 12);
  EXPECT_EQ(view.value_or({1, 2}, 0), 12);
  EXPECT_FALSE(view.contains({2, 1}));
}

#include "manual/dict/both_sides.inc"

KERNEL_TEST(Manual, AMethodLooksUpOnBothSides) {
  Shop shop{make_map("prices", std::map<int, double>{{3, 1.5}, {4, 2.5}})};
  EXPECT_TRUE(fails_with([&] { shop.price(3); }, {"\"prices\" is stale"}));
  shop.prices.sync_host();
  EXPECT_EQ(shop.price(3) + shop.price(5), 1.5);
  const auto mirror = theca::mirror(shop);
  const auto on_device = mirror.view_device();
  EXPECT_EQ(kernel_value(KOKKOS_LAMBDA() { return on_device->price(4); }), 2.5);
}

KOKKOS_INLINE_FUNCTION long word(int i) { return i % 10'000; }

KERNEL_TEST(Manual, CountsWordsInAMapThatGrows) {
  const int n = 30'000;
#include "manual/dict/counts.inc"
  EXPECT_EQ(fixed.size(), 10'000U);
  EXPECT_EQ(lookup(fixed.view_device(), 9999), 3);
}

}  // namespace theca::test::keyed::manual
