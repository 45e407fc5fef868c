#include <cstdlib>

#include "ragged/shapes.hpp"
#include "support/tools.hpp"

namespace theca::test::ragged_container {

static_assert(detail::Container<Ragged<int>> && sizeof(RaggedView<const int>) <= 64);

struct CountDown {
  KOKKOS_FUNCTION void operator()(std::size_t row, Emitter<int>& emit) const {
    for (int value = row == 1 ? 9000 : 6; value > 0; --value) emit(value / 2);
  }
};

KERNEL_TEST(Ragged, FollowsTheSyncProtocol) {
  auto ragged = make_ragged("r", Vectors<int>{{1, 2}, {3}});
  EXPECT_TRUE(fails_with([&] { ragged.view_host(); }, {"\"r\" is stale"}));
  ragged.sync_host();
  ragged.modify_host()[0][0] = 10;
  EXPECT_TRUE(fails_with([&] { sort_rows(ragged); }, {"sync_device"}));
  EXPECT_TRUE(fails_with([&] { ragged.values(); }, {"sync_device"}));
  ragged.sync_device();
  const auto rows = ragged.modify_device();
  run_kernel(KOKKOS_LAMBDA() { rows[1][0] += rows[0][0]; });
  EXPECT_EQ(to_vectors(ragged), (Vectors<int>{{10, 2}, {13}}));
  const auto values = ragged.modify_values();
  ragged.sync_host();
  Kokkos::deep_copy(values, 7);
  EXPECT_EQ(to_vectors(ragged), (Vectors<int>{{7, 7}, {7}}));
}

struct Mesh {
  int scale = 10;
  Ragged<int> neighbours;
  THECA_MEMBERS(scale, neighbours);
};

KERNEL_TEST(Ragged, IsAMemberOfAMirroredClass) {
  Mesh mesh{.neighbours = make_ragged("neighbours", Vectors<int>{{1, 1, 2}, {}, {3}})};
  auto mirror = theca::mirror(mesh);
  const auto object = mirror.view_device();
  const auto digits = KOKKOS_LAMBDA() {
    int number = static_cast<int>(object->neighbours.size());
    for (const int value : object->neighbours.view_device()[0])
      number = number * object->scale + value;
    return number;
  };
  EXPECT_EQ(kernel_value(digits), 3112);

  unique_rows(mesh.neighbours);
  mesh.neighbours.sync_host();
  mesh.neighbours.modify_host()[0][1] = 5;
  mirror.sync_device();
  EXPECT_EQ(kernel_value(digits), 315);

  const auto writable = mirror.modify_device();
  run_kernel(KOKKOS_LAMBDA() { writable->neighbours.modify_device()[2][0] = 30; });
  mirror.sync_host();
  EXPECT_EQ(mesh.neighbours.view_host()[2][0], 30);
}

TEST(Ragged, IsEmptyByDefault) {
  Ragged<int> ragged;
  EXPECT_TRUE(ragged.view_host().empty());
  sort_rows(ragged);
  unique_rows(ragged);
  EXPECT_EQ(reduce_rows(ragged).size(), 0U);
  EXPECT_TRUE(to_vectors(ragged).empty());
}

KERNEL_TEST(Ragged, LivesAsLongAsAView) {
  const auto before = live_bytes("theca::passing");
  {
    const auto rows = make_ragged("passing", Vectors<int>{{4}}).view_device();
    for (int i = 0; i < 1000; ++i) make_ragged("passing", std::vector<Vectors<int>>{{{i}}});
    EXPECT_EQ(kernel_value(KOKKOS_LAMBDA() { return rows[0][0]; }), 4);
  }
  EXPECT_EQ(live_bytes("theca::passing"), before);
}

TEST(Ragged, LabelsItsWorkAndReusesAWorkspace) {
  Workspace workspace;
  const auto step = [&] {
    auto ragged = make_ragged<int>("r", 50, CountDown(), &workspace);
    sort_rows(ragged, Less(), &workspace);
    unique_rows(ragged, Equal(), &workspace);
    EXPECT_EQ(ragged.value_count(), 49 * 4 + 4501U);
  };
  {
    const Activity first;
    step();
    for (const auto& labels : {first.kernels, first.allocations})
      for (const std::string& label : labels)
        EXPECT_TRUE(label.starts_with("theca::") || label.starts_with("Kokkos::")) << label;
  }
  step();
  const Activity later;
  step();
  for (const std::string& label : later.allocations)
    EXPECT_FALSE(label.starts_with("theca::")) << label;
}

TEST(Ragged, RunsOnTheHostSpaceToo) {
  const Kokkos::DefaultHostExecutionSpace exec;
  auto ragged = make_ragged<int>(exec, "r", 1, CountDown());
  sort_rows(exec, ragged);
  unique_rows(exec, ragged);
  EXPECT_EQ(reduce_rows(exec, ragged)(0), 6);
  EXPECT_EQ(to_vectors(exec, ragged), (Vectors<int>{{0, 1, 2, 3}}));
}

KERNEL_TEST(Ragged, HoldsMoreThanFourBillionValues) {
  if (detail::host_accessible<DefaultDevice> && !std::getenv("THECA_LARGE_TESTS"))
    GTEST_SKIP() << "needs 9 GB: set THECA_LARGE_TESTS=1";
  for (const int bits : {31, 32}) {
    const std::size_t length = (std::size_t{1} << bits) + 3;
    auto ragged = make_ragged<std::uint8_t>(
        "huge", 2, KOKKOS_LAMBDA(std::size_t row) { return row == 0 ? length : 2; },
        KOKKOS_LAMBDA(std::size_t row, std::size_t j) {
          return static_cast<std::uint8_t>(row == 1 ? 8 + j : j + 1 == length ? 7 : 1);
        });
    EXPECT_EQ(ragged.value_count(), length + 2);
    const auto rows = ragged.view_device();
    EXPECT_EQ(kernel_value(KOKKOS_LAMBDA() { return 10 * rows[0].back() + rows[1].back(); }), 79);
    EXPECT_EQ(to_vector(reduce_rows(ragged, std::size_t{0})), (Lengths{length + 6, 17}));
    unique_rows(ragged);
    EXPECT_EQ(to_vectors(ragged), (Vectors<std::uint8_t>{{1, 7}, {8, 9}}));
  }
}

}  // namespace theca::test::ragged_container
