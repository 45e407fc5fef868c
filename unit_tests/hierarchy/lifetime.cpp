// Storage is freed once, at the right time, whatever fails.
#include <sys/resource.h>

#include "hierarchy/models.hpp"

namespace theca::test::lifetime {

static_assert(!std::is_move_constructible_v<MirrorRef<Pair>>);

/// The most host memory that the process has had, plus what is in use on a GPU.
std::size_t process_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::size_t free = 0, total = 0;
#ifdef KOKKOS_ENABLE_CUDA
  cudaMemGetInfo(&free, &total);
#endif
  return 1024 * usage.ru_maxrss + total - free;
}

TEST(Lifetime, MemoryIsFlatOverManyCycles) {
  const int cycles = std::getenv("THECA_LARGE_TESTS") ? 100'000 : 1000;
  std::int64_t in_views = 0;
  [[maybe_unused]] std::size_t settled = 0;
  for (int i = 0; i < cycles; ++i) {
    if (i == cycles / 10) settled = process_bytes(), in_views = live_bytes();
    Cube host{{{1, 2}, {3}}, {{i}}};
    auto mirror = theca::mirror(host);
    host[0][1].resize(i % 8 == 0 ? 5000 : 3);
    mirror.modify_host(host[0][1]);
    mirror.sync_device();
    host[1][0][0] = -1;
    mirror.modify_device();
    mirror.sync_host();
    ASSERT_EQ(host[1][0][0], i);
  }
  EXPECT_EQ(live_bytes(), in_views);
#ifndef __SANITIZE_ADDRESS__  // which holds on to what is freed
  RecordProperty("bytes_grown", std::to_string(process_bytes() - settled));
  EXPECT_LE(process_bytes(), settled + (1 << 20));
#endif
}

TEST(Lifetime, TheDeviceHalfIsOneOrTwoAllocations) {
  const WithoutPool without_pool;
  using Labels = std::vector<std::string>;
  for (const auto& [rows, labels] : {std::pair{50, Labels{"theca::mirror"}},
                                     {50'000, Labels{"theca::mirror", "theca::mirror_root"}}}) {
    Cube host(rows, {{1}, {2}});
    static_cast<void>(theca::mirror(host));
    const Activity activity;
    const auto mirror = theca::mirror(host);
    EXPECT_EQ(activity.allocations, labels);
  }
}

TEST(Lifetime, ASmallMirrorTakesTheMemoryOfAnEarlierOne) {
  if (pool_limit() == 0) GTEST_SKIP() << "the pool is off";
  Pair host{{1, 2}, {3}, 0};
  static_cast<void>(theca::mirror(host));
  host.a[0] = 5;
  const Activity activity;
  const auto mirror = theca::mirror(host);
  EXPECT_TRUE(activity.allocations.empty());
  EXPECT_EQ(device_sum(mirror.view_device()), 10);
}

TEST(Lifetime, CopiesShareAndAHandleOutlivesThem) {
  const WithoutPool without_pool;
  const auto before = live_bytes("theca::mirror");
  Handle<const Pair> device;
  {
    const auto object = std::make_shared<Pair>();
    Mirror<Pair> first = theca::mirror(object), second;
    second = first;
    first.modify_host()->a = {1, 2};
    second.sync_device();
    device = first.view_device();
  }
  EXPECT_EQ(device_sum(device), 3);
  device = {};
  EXPECT_EQ(live_bytes("theca::mirror"), before);
}

KERNEL_TEST(Lifetime, StorageIsNotFreedUnderASlowKernel) {
  const Kokkos::View<int> total("test::total");
  {
    const auto ones = make_mirror<std::vector<int>>(1'000'000, 1).view_device();
    Kokkos::parallel_for(
        "test::slow", 1000, KOKKOS_LAMBDA(int i) {
          int sum = slowly(0);
          for (const int one : span(*ones).subspan(1000 * i, 1000)) sum += one;
          Kokkos::atomic_add(&total(), sum);
        });
  }
  const auto twos = make_mirror<std::vector<int>>(1'000'000, 2);
  EXPECT_EQ(kernel_value(KOKKOS_LAMBDA { return total(); }), 1'000'000);
}

#ifndef __SANITIZE_ADDRESS__  // which ends the program at such a request
struct Huge {
  char* bytes;
  THECA_MEMBERS(theca::array(bytes, std::size_t{1} << 46));
};

TEST(Lifetime, MoreThanTheDeviceHasIsAnError) {
  // Nothing is read before there is room for it.
  char* const far_away = reinterpret_cast<char*>(std::uintptr_t{1} << 50);  // NOLINT
  Huge host{far_away};
  EXPECT_TRUE(fails_with([&] { static_cast<void>(theca::mirror(host)); },
                         {"could not allocate", "Huge::bytes"}));
  EXPECT_EQ(device_sum(make_mirror<Pair>(Pair{{5}, {}, 0}).view_device()), 5);
}
#endif

}  // namespace theca::test::lifetime
