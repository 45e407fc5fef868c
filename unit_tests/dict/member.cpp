#include <theca/dict/concurrent_map.hpp>
#include <theca/dict/make_dict.hpp>
#include <theca/dict/make_map.hpp>
#include <theca/hierarchy/mirror.hpp>

#include "dict/support.hpp"

namespace theca::test::keyed {

struct Catalogue {
  Map<U32, U32> price;
  Dict<U32, U32> parts;
  ConcurrentMap<U32, U32> sold{"sold", 10};
  THECA_MEMBERS(price, parts, sold);
};

template <class Handle>
double cost_of(const Handle& catalogue, U32 product) {
  return kernel_value(KOKKOS_LAMBDA() {
    U32 sum = 1000 * catalogue->price.size();
    for (const U32 part : catalogue->parts.view_here()[product])
      sum += *catalogue->price.view_device().find(part);
    return sum;
  });
}

KERNEL_TEST(Dict, IsAMemberOfAMirroredClass) {
  using Numbers = std::vector<U32>;
  Catalogue host;
  host.price = make_map("price", Numbers{1, 2, 3}, Numbers{10, 20, 30});
  host.parts = group_by_key("parts", Numbers{7, 8, 7}, Numbers{1, 2, 3});
  auto mirror = theca::mirror(host);
  EXPECT_EQ(cost_of(mirror.view_device(), 7), 3040);

  {
    const auto catalogue = mirror.modify_device();
    run_kernel(KOKKOS_LAMBDA() {
      *catalogue->price.modify_device().find(1) = 11;
      catalogue->parts.modify_device()[7][1] = 2;
      catalogue->sold.modify_device().insert(7, 5);
    });
  }
  mirror.sync_host();
  EXPECT_EQ(*host.price.view_host().find(1), 11U);
  EXPECT_EQ(host.parts.view_host()[7][1], 2U);
  EXPECT_EQ(*host.sold.view_host().find(7), 5U);

  mirror.modify_host()->price = make_map("price", Numbers{1, 2}, Numbers{100, 200});
  mirror.sync_device();
  EXPECT_EQ(cost_of(mirror.view_device(), 7), 2300);
}

}  // namespace theca::test::keyed
