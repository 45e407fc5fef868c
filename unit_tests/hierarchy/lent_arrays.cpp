// Views from Handle::array stay right while the rest of the hierarchy grows.
#include "hierarchy/models.hpp"
#include "support/failures.hpp"

namespace theca::test::lent_arrays {

using Rows = std::vector<std::vector<int>>;

void add_to_each(const Kokkos::View<int*>& view, int amount) {
  Kokkos::parallel_for(
      "test::add", view.size(), KOKKOS_LAMBDA(int i) { view(i) += amount; });
}

double last_of(const Handle<const Rows>& rows, int row) {
  return kernel_value(KOKKOS_LAMBDA { return span(span(*rows)[row]).back(); });
}

void outgrow(MirrorRef<Rows>& mirror, std::vector<int>& row) {
  mirror.modify_host(row);
  row.resize(mirror.device_bytes() / sizeof(int) + 1, 7);
  mirror.sync_device();
}

TEST(LentArrays, AViewStaysRightWhenAnotherArrayOutgrowsTheMirror) {
  for (const std::size_t size : {3, 100'000}) {
    Rows host{{7}, std::vector(size, 1), {2, 2}, std::vector(size, 3)};
    auto mirror = theca::mirror(host);
    const auto writer = mirror.modify_device(span(host[1]));
    const auto written = writer.array(host[1]);
    Kokkos::View<const int*> read;
    Handle<const Rows> reader;
    for (int round = 1; round <= 3; ++round) {
      add_to_each(written, 10);
      outgrow(mirror, host[0]);
      add_to_each(written, 100);
      mirror.sync_host();
      ASSERT_EQ(host[1], std::vector(size, 1 + 110 * round));
      if (!reader) reader = mirror.view_device(), read = reader.array(host[3]);
      ASSERT_EQ(last_of(reader, 1), host[1].back());

      mirror.modify_host(host[3]);
      host[3].back() = -round;
      if (round == 2) outgrow(mirror, host[0]);
      mirror.modify_host();
      mirror.sync_device();
      ASSERT_EQ(to_vector(read), host[3]);
      ASSERT_EQ(last_of(reader, 2), 2);
    }
  }
}

TEST(LentArrays, TheOldMemoryGoesWithTheHandle) {
  const WithoutPool without_pool;
  Rows host{{7}, std::vector(100'000, 1)};
  auto mirror = theca::mirror(host);
  auto reader = mirror.view_device();
  static_cast<void>(reader.array(host[1]));
  const auto memory_in_use = [&] {
    outgrow(mirror, host[0]);
    EXPECT_NEAR(1.0 * live_bytes("theca::mirror"), 1.0 * mirror.device_bytes(), 4096);
    return mirror.device_bytes() - 6 * (host[0].size() + host[1].size());
  };
  EXPECT_GT(memory_in_use(), 400'000U);
  reader = {};
  EXPECT_LT(memory_in_use(), 10'000U);
}

TEST(LentArrays, AFailedGrowthLeavesTheViewAsItWas) {
  Rows host{{7}, {1, 2}};
  auto mirror = theca::mirror(host);
  const auto writer = mirror.modify_device(span(host[1]));
  const auto view = writer.array(host[1]);
  add_to_each(view, 10);
  mirror.modify_host(host[0]);
  host[0].resize(10'000, 7);
  const auto check = [&] { EXPECT_EQ(to_vector(view), std::vector({11, 12})); };
  EXPECT_TRUE(survives_failed_allocations([&] { mirror.sync_device(); }, check));
  check();
  add_to_each(view, 10);
  mirror.sync_host();
  EXPECT_EQ(host[1], std::vector({21, 22}));
}

struct Tally {
  int size;
  int* sources;
  std::array<int, 2> counts;
  THECA_MEMBERS(size, theca::array(sources, size), counts);
};

TEST(LentArrays, AViewsWritesSurviveTheResizingOfAnArrayBesideIt) {
  int few[1] = {}, many[3] = {};
  Tally host{1, few, {}};
  auto mirror = theca::mirror(host);
  const auto writer = mirror.modify_device(host.counts);
  const auto view = writer.array(host.counts);
  mirror.sync_host();
  add_to_each(view, 2);
  host.size = 3;
  mirror.modify_host(host.sources = many);
  mirror.sync_device();
  mirror.sync_host();
  EXPECT_EQ(host.counts[1], 2);
}

TEST(LentArrays, AHandleKeepsOnlyItsOwnViewsInPlace) {
  Rows host{{7}, {1, 2}, std::vector(100'000, 1)};
  auto mirror = theca::mirror(host);
  const auto kept = mirror.view_device();
  {
    const auto other = mirror.view_device();
    EXPECT_EQ(other.array(host[1]).size(), 2U);
  }
  outgrow(mirror, host[0]);
  EXPECT_LT(mirror.device_bytes(), 6.1 * (host[0].size() + host[2].size()));
}

}  // namespace theca::test::lent_arrays
