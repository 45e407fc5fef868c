// Views and DualViews in a hierarchy, and its arrays as Views.
#include <Kokkos_DualView.hpp>

#include "hierarchy/models.hpp"

namespace theca::test::kokkos_members {

using Views = std::vector<Kokkos::View<int*>>;

double sum_of_firsts(const Handle<const Views>& views) {
  return kernel_value(KOKKOS_LAMBDA {
    int sum = 0;
    for (const Kokkos::View<int*>& view : span(*views)) sum += view(0);
    return sum;
  });
}

TEST(KokkosMembers, ViewsAreKeptAliveUntilTheyAreReplaced) {
  const auto before = live_bytes("test::values");
  {
    Views host{to_view<int>({1}), to_view<int>({2})};
    auto mirror = theca::mirror(host);
    const auto device = mirror.view_device();
    const auto two_views = live_bytes("test::values");
    host[1] = to_view<int>({4});
    EXPECT_EQ(sum_of_firsts(device), 3);
    mirror.modify_host(host[1]);
    mirror.sync_device();
    EXPECT_EQ(sum_of_firsts(device), 5);
    EXPECT_EQ(live_bytes("test::values"), two_views);

    for (const int count : {3, 2000}) {
      host.resize(count, host[0]);
      mirror.modify_host(host);
      mirror.sync_device();
      EXPECT_EQ(sum_of_firsts(device), count + 3);
    }
    host.clear();
    EXPECT_EQ(sum_of_firsts(device), 2003);
  }
  EXPECT_EQ(live_bytes("test::values"), before);
}

struct Field {
  Kokkos::DualView<double**> values{"test::dual", 2, 3};
  int steps = 0;
  THECA_MEMBERS(values, steps);
};

KERNEL_TEST(KokkosMembers, DualViewsAreSyncedWithTheMirror) {
  std::vector<Field> host(2);
  auto& dual = host[1].values;
  dual.view_host()(1, 2) = 1;
  dual.modify_host();
  auto mirror = theca::mirror(host);
  const auto device = mirror.view_device();
  const auto read = KOKKOS_LAMBDA { return span(*device)[1].values.view_device()(1, 2); };
  EXPECT_EQ(kernel_value(read), 1);

  dual.view_host()(1, 2) = 2;
  mirror.modify_host(host[1]);
  mirror.sync_device();
  EXPECT_EQ(kernel_value(read), 2);

  dual.view_host()(1, 2) = 3;
  dual.modify_host();
  EXPECT_EQ(mirror.need_sync_device(), dual.need_sync_device());
  mirror.sync_device();
  EXPECT_EQ(kernel_value(read), 3);

  const auto writable = mirror.modify_device(dual);
  run_kernel(KOKKOS_LAMBDA { span(*writable)[1].values.view_device()(0, 0) = 4; });
  mirror.sync_host();
  EXPECT_EQ(dual.view_host()(0, 0), 4);
  EXPECT_FALSE(dual.need_sync_host());
}

TEST(KokkosMembers, AHostViewIsRefusedOnAGpu) {
  std::vector<Kokkos::View<int*, Kokkos::HostSpace>> host(1);
  const auto mirror = [&] { static_cast<void>(theca::mirror(host)); };
  if (detail::host_accessible<DefaultDevice>)
    EXPECT_NO_THROW(mirror());
  else
    EXPECT_TRUE(fails_with(mirror, {"is in host memory"}));
}

TEST(KokkosMembers, AnyArrayIsAView) {
  Pair host{{1, 2, 3, 4, 5, 6}, {0, 0, 0}, 0};
  auto mirror = theca::mirror(host);
  const auto read_only = mirror.view_device();
  const auto matrix = read_only.array(host.a, 2, 3);
  static_assert(std::is_const_v<decltype(matrix)::value_type>);
  EXPECT_EQ(to_vector(read_only.array(Span(&host.a[4], 2))), (std::vector{5, 6}));
  EXPECT_TRUE(fails_with([&] { read_only.array(host.a, 4, 2); }, {"6 elements", "4 x 2"}));
  {
    const auto writable = mirror.modify_device(host.scalar);
    const auto b = writable.array(host.b);
    for (const int row : {0, 1}) {
      mirror.sync_host();
      Kokkos::deep_copy(b, Kokkos::subview(matrix, row, Kokkos::ALL));
    }
  }
  mirror.sync_host();
  EXPECT_EQ(host.b, (std::vector{4, 5, 6}));
  mirror.modify_host(host.a);
  EXPECT_TRUE(fails_with([&] { read_only.array(host.a); }, {"is stale"}));
}

KERNEL_TEST(KokkosMembers, AViewWithOtherStridesIsAnotherView) {
  using Strided = Kokkos::View<int**, Kokkos::LayoutStride>;
  const auto values = to_view<int>({0, 1, 2, 3});
  Strided host(values.data(), Kokkos::LayoutStride(2, 2, 2, 1));
  auto mirror = theca::mirror(host);
  host = Strided(values.data(), Kokkos::LayoutStride(2, 1, 2, 2));
  mirror.modify_host();
  mirror.sync_device();
  const auto device = mirror.view_device();
  EXPECT_EQ(kernel_value(KOKKOS_LAMBDA { return (*device)(0, 1); }), 2);
}

KERNEL_TEST(KokkosMembers, AResizedDualViewKeepsItsValues) {
  for (const bool syncs_first : {false, true}) {
    Kokkos::DualView<int*> host("test::dual", 2);
    auto mirror = theca::mirror(host);
    Kokkos::deep_copy(host.view_device(), 7);
    host.modify_device();
    host.resize(3);
    if (syncs_first) mirror.sync_host();
    if (!host.need_sync_host()) mirror.modify_host();
    mirror.sync_device();
    mirror.sync_host();
    const auto device = mirror.view_device();
    EXPECT_EQ(kernel_value(KOKKOS_LAMBDA {
                return device->view_device().size() * device->view_device()(1);
              }),
              21);
    EXPECT_EQ(host.view_host()(1), 7);
  }
}

TEST(KokkosMembers, ADualViewThatIsResizedOnTheDeviceUnderAHostMarkIsRefused) {
  Kokkos::DualView<int*> host("test::dual", 2);
  auto mirror = theca::mirror(host);
  mirror.modify_host();
  host.resize(3);
  if (!host.need_sync_host()) GTEST_SKIP() << "this backend's DualViews have no flags";
  EXPECT_TRUE(fails_with([&] { mirror.sync_device(); }, {"Call sync_host() first"}));
  mirror.sync_host();
  mirror.sync_device();
  EXPECT_FALSE(host.need_sync_host() || mirror.need_sync_device());
}

}  // namespace theca::test::kokkos_members
