// Marks, syncs and handles, while the shape stays as it is.
#include <cstdlib>

#include <random>

#include "hierarchy/models.hpp"

namespace theca::test::protocol {

void add_to_a(const Handle<Pair>& device, int amount) {
  run_kernel(KOKKOS_LAMBDA { span(device->a)[0] += amount; });
}

TEST(Protocol, OnlyWhatIsMarkedMoves) {
  Cube host{{{1, 2}, {3}}, {{4}}};
  auto mirror = theca::mirror(host);
  host[0][1][0] = 30;
  host[0][0][0] = 1000;
  mirror.modify_host(host[0][1][0]);
  EXPECT_TRUE(mirror.need_sync_device());
  mirror.sync_device();
  EXPECT_FALSE(mirror.need_sync_device());
  EXPECT_EQ(device_sum(mirror.view_device()), 37);
}

TEST(Protocol, ASpanMarksSomeElements) {
  std::vector<int> host(10, 1);
  auto mirror = theca::mirror(host);
  std::fill(host.begin(), host.end(), 2);
  mirror.modify_host(span(host).subspan(3, 4));
  mirror.sync_device();
  EXPECT_EQ(device_sum(mirror.view_device()), 14);
}

KERNEL_TEST(Protocol, LaunchesCopyNothing) {
  std::vector<int> host(10'000'000, 1);
  auto mirror = theca::mirror(host);
  const Activity activity;
  for (int launch = 0; launch < 100; ++launch) {
    mirror.sync_device();
    const auto device = mirror.view_device();
    static_assert(sizeof device <= 64);
    run_kernel(KOKKOS_LAMBDA { static_cast<void>(span(*device)[launch]); });
  }
  EXPECT_EQ(activity.copied_bytes, 0);
  EXPECT_TRUE(activity.allocations.empty());
}

TEST(Protocol, EachSideMayChangeItsOwnParts) {
  Pair host{{1}, {2}, 4};
  auto mirror = theca::mirror(host);
  add_to_a(mirror.modify_device(host.a), 10);
  mirror.modify_host(host.b)->b[0] = 200;
  mirror.modify_host(host.scalar)->scalar = 4000;
  mirror.sync_host();
  EXPECT_EQ(sum_of(host), 4211);
  mirror.sync_device();
  EXPECT_EQ(device_sum(mirror.view_device()), 4211);
}

TEST(Protocol, StaleViewsAndDoubleMarksThrow) {
  Pair host{{1}, {2}, 4};
  auto mirror = theca::mirror(host);
  mirror.modify_host(host.a[0]);
  EXPECT_TRUE(fails_with([&] { mirror.view_device(); }, {"Pair.a[0]", "Call sync_device()"}));
  EXPECT_TRUE(fails_with([&] { mirror.modify_device(host.a); }, {"Pair.a[0]", "host has changes"}));
  EXPECT_FALSE(mirror.need_sync_host());
  mirror.sync_device();
  mirror.modify_device();
  EXPECT_TRUE(fails_with([&] { mirror.view_host(); }, {"Call sync_host()"}));
  EXPECT_TRUE(
      fails_with([&] { mirror.modify_host(host.scalar); }, {"Pair.scalar", "device has changes"}));
  mirror.clear_sync_state();
  EXPECT_EQ(mirror.view_host().get(), &host);
}

TEST(Protocol, AnUnknownPartThrows) {
  Pair host{{1}, {2}, 4};
  auto mirror = theca::mirror(host);
  const std::vector<int> copy = host.a;
  EXPECT_TRUE(fails_with([&] { mirror.modify_host(copy); }, {"cannot be found in the mirrored"}));
  EXPECT_TRUE(fails_with([&] { mirror.modify_host(Span(host.a.data(), 2)); }, {"cannot be found"}));
  EXPECT_TRUE(fails_with([&] { mirror.modify_host(reinterpret_cast<Raw&>(host)); }, {"Raw"}));
}

TEST(Protocol, AReusedHandleLosesNothing) {
  Pair host{{0}, {0}, 0};
  auto mirror = theca::mirror(host);
  {
    const auto device = mirror.modify_device();
    for (int step = 1; step <= 3; ++step) {
      add_to_a(device, 1);
      EXPECT_TRUE(mirror.need_sync_host());
      mirror.sync_host();
      EXPECT_FALSE(mirror.need_sync_host());
      EXPECT_EQ(host.a[0], step);
    }
    mirror.modify_host(host.b)->b[0] = 5;
    add_to_a(device, 1);
    mirror.sync_host();
    EXPECT_EQ(sum_of(host), 9);
    mirror.sync_device();
    add_to_a(device, 1);
  }
  mirror.sync_host();
  EXPECT_EQ(host.a[0], 5);
  host.a[0] = -1;
  mirror.sync_host();
  EXPECT_EQ(host.a[0], -1);
}

TEST(Protocol, ALaunchOfAKeptHandleCountsAsAMark) {
  Pair host{{0}, {0}, 0};
  auto mirror = theca::mirror(host);
  const auto device = mirror.modify_device(host.a);
  mirror.sync_host();
  EXPECT_EQ(device_sum(Handle<const Pair>(device)), 0);
  EXPECT_FALSE(mirror.need_sync_host());

  add_to_a(device, 1);
  EXPECT_TRUE(fails_with([&] { mirror.view_host(); }, {"Pair.a", "Call sync_host()"}));
  host.b.resize(10'000);
  mirror.modify_host(host.b);
  mirror.sync_device();
  EXPECT_TRUE(fails_with([&] { mirror.modify_host(host.a[0]); }, {"Pair.a[0]", "writable handle"}));
  EXPECT_TRUE(fails_with([&] { mirror.modify_host(); }, {"Call sync_host()"}));
  mirror.sync_host();
  EXPECT_EQ(mirror.modify_host()->a[0], 1);
}

TEST(Protocol, ALaunchOnWhatTheHostHasMarkedThrowsOnce) {
  for (const bool to_host : {false, true}) {
    Pair host{{0}, {0}, 0};
    auto mirror = theca::mirror(host);
    const auto device = mirror.modify_device(host.a);
    mirror.sync_host();
    mirror.modify_host()->a[0] = 4;
    add_to_a(device, 1);
    EXPECT_TRUE(fails_with([&] { to_host ? mirror.sync_host() : mirror.sync_device(); },
                           {"writable handle to Pair.a", "Call sync_device() before"}));
    mirror.sync_device();
    add_to_a(device, 1);
    EXPECT_TRUE(fails_with([&] { mirror.modify_host(host.a[0]); }, {"device has changes"}));
    mirror.sync_host();
    EXPECT_EQ(host.a[0], 5);
  }
}

TEST(Protocol, ALaunchIsJudgedByAllOfItsOwnHandlesParts) {
  Pair host{{0}, {0}, 0};
  auto mirror = theca::mirror(host);
  const auto whole = mirror.modify_device(), a = mirror.modify_device(host.a);
  const auto view = whole.array(host.b);
  mirror.sync_host();
  mirror.modify_host(host.b);
  add_to_a(whole, 1);
  mirror.sync_device();
  mirror.sync_host();
  EXPECT_EQ(host.a[0], 1);
  mirror.modify_host(host.a);
  add_to_a(whole, 1), add_to_a(a, 1);
  EXPECT_TRUE(fails_with([&] { mirror.sync_device(); }, {"writable handle to Pair.a"}));
}

KERNEL_TEST(Protocol, SyncHostWaitsForASlowKernel) {
  std::vector<int> host(1000);
  auto mirror = theca::mirror(host);
  const auto device = mirror.modify_device();
  Kokkos::parallel_for(
      "test::slow", 1000, KOKKOS_LAMBDA(int i) { span(*device)[i] = slowly(7); });
  mirror.sync_host();
  EXPECT_EQ(host, std::vector<int>(1000, 7));
}

TEST(Protocol, SyncHostWritesNothingIfTheHostChangedShape) {
  Cube host{{{1}, {2}}};
  auto mirror = theca::mirror(host);
  mirror.modify_device(host[0][1]);
  host[0][1][0] = 20;
  host[0].resize(100);
  EXPECT_TRUE(fails_with([&] { mirror.sync_host(); }, {"[0]", "is not marked"}));
  EXPECT_EQ(host[0][1][0], 20);
}

KERNEL_TEST(Protocol, SyncHostWritesNothingIfAKernelChangedShape) {
  double values[2] = {1, 2};
  Raw host{2, values};
  for (const bool length : {false, true}) {
    auto mirror = theca::mirror(host);
    const auto device = mirror.modify_device();
    run_kernel(KOKKOS_LAMBDA {
      device->values[0] = 9;
      if (length)
        device->size = 1;
      else
        ++device->values;
    });
    EXPECT_TRUE(fails_with([&] { mirror.sync_host(); }, {"Raw::values", "wrote nothing"}));
    EXPECT_EQ(host.values, values);
    EXPECT_EQ(sum_of(host), 3);
  }
}

KERNEL_TEST(Protocol, CheckingFindsForgottenMarks) {
  Cube host{{{1, 2}, {3}}, {{4}}};
  setenv("THECA_CHECK", "1", 1);
  auto mirror = theca::mirror(host);
  unsetenv("THECA_CHECK");
  host[0][0][1] = 20;
  EXPECT_TRUE(fails_with([&] { mirror.sync_device(); }, {"[0][0][1] differs", "not marked"}));
  mirror.modify_host(host[0][0]);
  mirror.sync_device();
  {
    const auto device = mirror.modify_device(host[0]);
    run_kernel(KOKKOS_LAMBDA { span(span(span(*device)[1])[0])[0] = 40; });
  }
  EXPECT_TRUE(fails_with([&] { mirror.sync_host(); }, {"[1][0][0] differs"}));
  host[1][0].push_back(5);
  EXPECT_TRUE(fails_with([&] { mirror.sync_device(); }, {"[1][0]", "new address or length"}));
}

TEST(Protocol, CheckingFindsWhatSyncHostWouldOverwrite) {
  Pair host{{0}, {0}, 0};
  setenv("THECA_CHECK", "1", 1);
  auto mirror = theca::mirror(host);
  unsetenv("THECA_CHECK");
  const auto device = mirror.modify_device();
  for (int step = 1; step <= 2; ++step) {
    host.scalar = 5;
    add_to_a(device, 1);
    EXPECT_TRUE(fails_with([&] { mirror.sync_host(); }, {"Pair.scalar differs", "not marked"}));
    EXPECT_EQ(std::exchange(host.scalar, 0), 5);
    mirror.sync_host();
    EXPECT_EQ(host.a[0], step);
  }
}

TEST(Protocol, ScatteredMarksGoInAFewTransfers) {
  std::vector<std::vector<int>> host(30'000, std::vector<int>(5));
  auto mirror = theca::mirror(host);
  for (std::size_t i = 0; i < host.size(); i += 3) mirror.modify_host(host[i][1] = 1);
  const Activity activity;
  mirror.sync_device();
  EXPECT_LE(activity.copies + std::ssize(activity.kernels), 4);
  EXPECT_TRUE(activity.allocations.empty());
  EXPECT_EQ(activity.regions, std::vector<std::string>{"theca::sync_device"});
  for (const std::string& kernel : activity.kernels) EXPECT_TRUE(kernel.starts_with("theca::"));
  EXPECT_EQ(device_sum(mirror.view_device()), 10'000);
}

/// With the root and its rows, the arrays just fill a level of the search by address, or one more.
TEST(Protocol, EveryArrayCanBeMarked) {
  for (const int count : {1, 30, 31, 62, 63, 1022, 1023}) {
    std::vector<std::vector<int>> host(count, std::vector<int>(2));
    auto mirror = theca::mirror(host);
    for (auto& row : host) mirror.modify_host(row.front() = 1), mirror.modify_host(row.back() = 2);
    mirror.sync_device();
    EXPECT_EQ(device_sum(mirror.view_device()), 3 * count);
  }
}

TEST(Protocol, VectorsThatCameAfterTheLastValuesAreStillFollowed) {
  Cube host{{{1, 2}}, {}};
  auto mirror = theca::mirror(host);
  mirror.modify_host(host[1] = {{4}, {8}});
  mirror.sync_device();
  host[1][1] = {16, 32, 64};
  mirror.modify_host(host[1][1]);
  mirror.sync_device();
  const Cube expected = host;
  host[1][1][2] = 0;
  mirror.modify_device(host[1][1]);
  mirror.sync_host();
  EXPECT_EQ(host, expected);
}

KERNEL_TEST(Protocol, TwoInstancesNeedNoGlobalFence) {
  using Exec = Kokkos::DefaultExecutionSpace;
#if KOKKOS_VERSION >= 40000
  const auto instances = Kokkos::Experimental::partition_space(Exec(), std::vector{1, 1});
#else
  const std::vector<Exec> instances(2);
#endif
  Mirror<Pair> mirrors[2] = {make_mirror<Pair>(instances[0]), make_mirror<Pair>(instances[1])};
  const Activity activity;
  for (int i = 0; i < 2; ++i) {
    mirrors[i].modify_host()->scalar = i + 1;
    mirrors[i].sync_device(instances[i]);
    const auto device = mirrors[i].modify_device();
    Kokkos::parallel_for(
        "test::scale", Kokkos::RangePolicy<Exec>(instances[i], 0, 1),
        KOKKOS_LAMBDA(int) { device->scalar *= slowly(10); });
  }
  mirrors[0].sync_host(instances[0]);
  mirrors[1].sync_host();
  EXPECT_EQ(activity.global_fences, 0);
  EXPECT_EQ(mirrors[0].view_host()->scalar, 10);
  EXPECT_EQ(mirrors[1].view_host()->scalar, 20);
}

TEST(Protocol, TheReportShowsCountsBytesAndMarks) {
  std::vector<Pair> host(3, Pair{{1, 2}, {3}, 0});
  auto mirror = theca::mirror(host);
  mirror.modify_host(host[1].a);
  mirror.modify_device(host[2].b[0]);
  const std::string report = mirror.report();
  EXPECT_NE(report.find("3            6            24      a  [1 modified on the host]\n"),
            report.npos)
      << report;
  EXPECT_NE(report.find("3            3            12      b  [1 modified on the device]\n"),
            report.npos);
}

/// Enough for threads, long runs of blocks and many intervals.
KERNEL_TEST(Protocol, ManyRandomPartsOfALargeTreeMoveAndNothingElse) {
  for (int seed = 0; seed < seed_count(2); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    Cube host(400);
    for (auto& rows : host) {
      rows.resize(random() % 120);
      for (auto& row : rows) row.resize(random() % 9, 1);
    }
    Cube expected = host;
    auto mirror = theca::mirror(host);
    for (int round = 2; round < 8; ++round) {
      for (auto& rows : host)
        for (auto& row : rows) std::fill(row.begin(), row.end(), round);
      const std::size_t first = random() % 300, count = round % 2 * (random() % 100);
      mirror.modify_host(span(host).subspan(first, count));
      std::copy_n(host.begin() + first, count, expected.begin() + first);
      for (int mark = 0; mark < 2000; ++mark) {
        const std::size_t i = random() % host.size(), j = random() % 120;
        if (j >= host[i].size()) continue;
        const bool grows = round > 4 && mark % 100 == 0;
        grows || mark % 2 == 0 ? mirror.modify_host(host[i][j])
                               : mirror.modify_host(span(host[i][j]));
        if (grows) host[i][j].push_back(round);
        expected[i][j] = host[i][j];
        if (grows) mirror.sync_device();
      }
      mirror.sync_device();
      mirror.modify_device();
      mirror.sync_host();
      ASSERT_EQ(host, expected) << "round " << round;
    }
  }
}

}  // namespace theca::test::protocol
