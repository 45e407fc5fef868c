// Syncs after the host has changed the shape.
#include "hierarchy/models.hpp"

namespace theca::test::growth {

TEST(Growth, AnOldHandleStaysRightAndMemoryFollowsTheData) {
  std::vector<std::vector<double>> host(20, std::vector<double>(100, 1));
  auto mirror = theca::mirror(host);
  const auto device = mirror.view_device();
  for (std::size_t step = 0; step < 300; ++step) {
    std::vector<double>& row = host[step * 7 % host.size()];
    row.resize(step < 200 ? row.size() + 500 : row.size() / 8, 1);
    mirror.modify_host(row);
    mirror.sync_device();
    const double live = sum_of(host) * sizeof(double);
    ASSERT_LE(static_cast<double>(mirror.device_bytes()), 2 * live + 16384) << step;
    if (step % 25 != 0) continue;
    ASSERT_EQ(device_sum(device), sum_of(host)) << step;
  }
  EXPECT_EQ(device_sum(device), sum_of(host));
}

KERNEL_TEST(Growth, KeepsWhatTheDeviceHolds) {
  for (const int growth : {1, 100'000}) {
    Pair host{{1}, {2}, 4};
    auto mirror = theca::mirror(host);
    const auto device = mirror.modify_device(host.a);
    mirror.modify_device(host.scalar);
    run_kernel(KOKKOS_LAMBDA { span(device->a)[0] = device->scalar = 10; });
    mirror.modify_host(host.b)->b.resize(1 + growth, 1);
    mirror.sync_device();
    EXPECT_EQ(device_sum(device), 22 + growth);
    mirror.sync_host();
    EXPECT_EQ(sum_of(host), 22 + growth);
  }
}

TEST(Growth, DoesNotSendWhatIsNotMarked) {
  Pair host{{1}, {2}, 4};
  auto mirror = theca::mirror(host);
  host.a[0] = host.scalar = 1000;
  host.b.resize(100'000);
  mirror.modify_host(host.b);
  mirror.sync_device();
  EXPECT_EQ(device_sum(mirror.view_device()), 7);
}

TEST(Growth, ASmallChangeAllocatesNothing) {
  Cube host(100, std::vector<std::vector<int>>(100, {1}));
  auto mirror = theca::mirror(host);
  host[50].push_back({1, 2, 3});
  mirror.modify_host(host[50]);
  const Activity activity;
  mirror.sync_device();
  EXPECT_TRUE(activity.allocations.empty());
  EXPECT_LT(activity.copied_bytes, 8192);

  host[50].back()[2] = 30;
  mirror.modify_host(host[50].back()[2]);
  mirror.sync_device();
  EXPECT_EQ(device_sum(mirror.view_device()), 10'033);
}

KERNEL_TEST(Growth, AHandleStillCoversAPartThatMoved) {
  for (const int growth : {1, 100'000}) {
    std::vector<Pair> host(2);
    auto mirror = theca::mirror(host);
    const auto device = mirror.modify_device(host[1].scalar);
    mirror.sync_host();
    host.resize(2 + growth);
    mirror.modify_host(host);
    mirror.sync_device();
    run_kernel(KOKKOS_LAMBDA { span(*device)[1].scalar = 7; });
    mirror.sync_host();
    EXPECT_EQ(host[1].scalar, 7);
  }
}

TEST(Growth, AMarkOnAPartThatIsThenFreedIsHarmless) {
  Cube host{{{1}, {2}}, {{4}}};
  auto mirror = theca::mirror(host);
  mirror.modify_host(host[0][1]);
  host[0] = std::vector<std::vector<int>>(3, {8});
  EXPECT_TRUE(fails_with([&] { mirror.sync_device(); }, {"[0]", "is not marked"}));
  mirror.modify_host(host[0]);
  mirror.sync_device();
  EXPECT_EQ(device_sum(mirror.view_device()), 28);
}

TEST(Growth, APointerAndItsLengthTravelTogether) {
  double few[1] = {1}, many[3] = {2, 4, 8};
  for (const bool mark_pointer : {false, true}) {
    Raw host{1, few};
    auto mirror = theca::mirror(host);
    host = {3, many};
    mark_pointer ? mirror.modify_host(host.values) : mirror.modify_host(host.size);
    mirror.sync_device();
    EXPECT_EQ(device_sum(mirror.view_device()), 14);
  }
}

TEST(Growth, ABadLengthLeavesTheMirrorUsable) {
  double values[2] = {1, 2};
  std::vector<Raw> host{{2, values}};
  auto mirror = theca::mirror(host);
  mirror.modify_host()->push_back({5, nullptr});
  EXPECT_TRUE(fails_with([&] { mirror.sync_device(); }, {"Raw::values is null", "[1].values"}));
  host[1] = {1, values + 1};
  mirror.sync_device();
  EXPECT_EQ(device_sum(mirror.view_device()), 5);
}

struct Matrix {
  int rows, columns;
  double** values;
  THECA_MEMBERS(rows, columns, theca::arrays(values, rows, columns));
};

KERNEL_TEST(Growth, RowsAndTheirLengthTravelTogether) {
  double values[2][5] = {{1, 2, 3, 4}, {5, 6, 7, 8}};
  double* rows[] = {values[0], values[1]};
  for (const bool mark_pointer : {false, true}) {
    Matrix host{2, 2, rows};
    auto mirror = theca::mirror(host);
    host.columns = 4;
    mark_pointer ? mirror.modify_host(host.values) : mirror.modify_host(host.columns);
    mirror.sync_device();
    const auto device = mirror.modify_device();
    EXPECT_EQ(kernel_value(KOKKOS_LAMBDA { return device->values[0][device->columns++ - 1]; }), 4);
    EXPECT_TRUE(fails_with([&] { mirror.sync_host(); }, {"a row of Matrix::values", "is 5"}));
    EXPECT_EQ(host.columns, 4);
  }
}

TEST(Growth, ThoseWhoShareRowsMustAgreeOnTheirLengths) {
  double values[4] = {};
  double* rows[] = {values};
  std::array<Matrix, 2> host{{{1, 2, rows}, {0, 0, nullptr}}};
  auto mirror = theca::mirror(host);
  mirror.modify_host(host[1] = {1, 4, rows});
  EXPECT_TRUE(fails_with([&] { mirror.sync_device(); }, {"Matrix::values", "other lengths"}));
  host[1].columns = 2;
  mirror.sync_device();
}

KERNEL_TEST(Growth, AHandleComesToCoverNothingThatGrewBesideItsPart) {
  for (const int size : {2, 100'000}) {
    Pair host{{1}, {2}, 0};
    auto mirror = theca::mirror(host);
    const auto device = mirror.modify_device(host.a[0]);
    mirror.sync_host();
    const Pair old = std::exchange(host, {std::vector<int>(size), std::vector<int>(size), 0});
    mirror.modify_host();
    mirror.sync_device();
    run_kernel(KOKKOS_LAMBDA { span(device->a)[0] = 5; });
    mirror.modify_host(host.b);
    EXPECT_TRUE(fails_with([&] { mirror.modify_host(host.a); }, {"device has changes"}));
  }
}

KERNEL_TEST(Growth, ThereIsAWayOutOfResizingWhatTheDeviceHasMarked) {
  Pair host{{1}, {2}, 0};
  auto mirror = theca::mirror(host);
  const auto device = mirror.modify_device();
  run_kernel(KOKKOS_LAMBDA { span(device->a)[0] = 5; });
  host.b.push_back(3);
  EXPECT_TRUE(fails_with([&] { mirror.sync_host(); }, {"Pair::b", "clear_sync_state()"}));
  mirror.clear_sync_state();
  mirror.modify_host(host.b);
  mirror.sync_host();
  EXPECT_EQ(sum_of(host), 10);
}

}  // namespace theca::test::growth
