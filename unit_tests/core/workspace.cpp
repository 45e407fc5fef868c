#include <theca/core/builder.hpp>

#include <thread>

#include "support/test.hpp"
#include "support/tools.hpp"

namespace theca::test::workspaces {

using Builder = detail::Builder<Kokkos::DefaultExecutionSpace>;

TEST(Workspace, LendsOnlyIdleArraysAndDropsOutgrownOnes) {
  Workspace workspace;
  const auto take = [&](std::size_t size) {
    return Builder{{}, &workspace}.array<int>("theca::test", size);
  };
  const auto held = take(100);
  const int* const released = take(100).data();
  EXPECT_NE(released, held.data());
  EXPECT_EQ(take(90).data(), released);
  EXPECT_EQ(take(300).size(), 300U);
  EXPECT_EQ(workspace.bytes(), 400 * sizeof(int));
  workspace.clear();
  EXPECT_EQ(workspace.bytes(), 0U);
}

TEST(Workspace, SearchesAmongABoundedNumberOfArrays) {
  Workspace workspace;
  std::vector<Builder::Array<int>> results;
  while (results.size() < 1100)
    results.push_back(Builder{{}, &workspace}.array<int>("theca::test", 1));
  EXPECT_EQ(workspace.bytes(), 1024 * sizeof(int));
}

/// Starts each test with an empty pool of 4,000 bytes.
class Pool : public testing::Test {
 protected:
  Pool() {
    set_pool_limit(0);
    set_pool_limit(4000);
  }
  ~Pool() override { set_pool_limit(limit_); }
  static auto take(std::size_t bytes) { return Builder().array<char>("theca::test", bytes); }

 private:
  std::size_t limit_ = pool_limit();
};

TEST_F(Pool, LendsAnArrayAgainOnceItsViewsHaveGone) {
  auto view = take(500).view();
  const char* const first = view.data();
  const auto second = take(500);
  EXPECT_NE(second.data(), first);
  view = {};
  const Activity activity;
  EXPECT_EQ(take(400).data(), first);
  EXPECT_TRUE(activity.allocations.empty());
}

TEST_F(Pool, StaysWithinItsLimitAndLeavesLargeArraysAlone) {
  {
    std::vector<decltype(take(0))> arrays;
    while (arrays.size() < 9) arrays.push_back(take(1000));
    EXPECT_EQ(live_bytes("theca::pool::array"), 9000);
    EXPECT_EQ(take(1001).view().label(), "theca::test");
  }
  EXPECT_EQ(live_bytes("theca::pool::array"), 4000);
  set_pool_limit(0);
  EXPECT_EQ(live_bytes("theca::pool::array"), 0);
  EXPECT_EQ(take(1).view().label(), "theca::test");
}

TEST_F(Pool, KeepsTheArraysOfThreadsApart) {
  const char* const mine = take(100).data();
  std::thread([&] { EXPECT_NE(take(100).data(), mine); }).join();
  EXPECT_EQ(take(100).data(), mine);
}

TEST_F(Pool, FencesOnceForResultsAndNeverForTemporaries) {
  const auto fences_to_reuse = [](detail::Use use) {
    const auto take_two = [&] {
      const auto first = Builder().array<int>("theca::test", 10, use);
      const auto second = Builder().array<int>("theca::test", 10, use);
    };
    take_two();
    const Activity activity;
    take_two();
    return activity.global_fences;
  };
  EXPECT_EQ(fences_to_reuse(detail::Use::on_this_instance), 0);
  const std::int64_t fences = fences_to_reuse(detail::Use::anywhere);
  const Activity one_fence;
  if (!detail::host_accessible<DefaultDevice>) Kokkos::fence();
  EXPECT_EQ(fences, one_fence.global_fences);
}

#ifdef KOKKOS_ENABLE_CUDA
void write_after(const Kokkos::Cuda& exec, long long cycles, int* place, int value) {
  Kokkos::parallel_for("test::write", Kokkos::RangePolicy<Kokkos::Cuda>(exec, 0, 1),
                       [=] __device__(int) {
                         for (const long long start = clock64(); clock64() - start < cycles;)
                           continue;
                         *place = value;
                       });
}

TEST_F(Pool, WaitsForKernelsOnOtherInstancesBeforeReuse) {
  const auto instances = Kokkos::Experimental::partition_space(Kokkos::Cuda(), std::vector{1, 1});
  Workspace workspace;
  for (Workspace* const memory : {&workspace, static_cast<Workspace*>(nullptr)}) {
    const Builder builder{instances[0], memory};
    int* dropped = nullptr;
    {
      const auto result = builder.array<int>("theca::test", 1);
      write_after(instances[1], 20'000'000, dropped = result.data(), 1);
    }
    const auto reused = builder.temporary<int>("theca::test", 1);
    EXPECT_EQ(reused.data(), dropped);
    write_after(instances[0], 0, reused.data(), 2);
    Kokkos::fence();
    EXPECT_EQ(to_vector(reused.view()), std::vector{2});
  }
}
#endif

}  // namespace theca::test::workspaces
