#include <array>
#include <cstdlib>
#include <thread>

#include "hierarchy/models.hpp"
#include "hierarchy/shapes.hpp"
#include "mpi/world.hpp"

namespace theca::test::broadcasts {

TEST(Broadcast, AHierarchyReachesEveryRankFromAnyRoot) {
  for (int root = 0; root < ranks(); ++root) {
    std::unique_ptr<Cube> host;
    if (my_rank() == root) {
      // More than the staging ring, with pointers on every boundary.
      host = std::make_unique<Cube>(1001, std::vector<std::vector<int>>(301, {1, 2, root}));
      host->push_back({{}, std::vector<int>(7'000'000, 1)});
    }
    EXPECT_EQ(device_sum(broadcast(MPI_COMM_WORLD, root, host.get())),
              1001 * 301 * (3 + root) + 7e6);
  }
}

struct Graph {
  std::vector<std::shared_ptr<shapes::Shape>> shapes;
  std::optional<Raw> window;
  std::vector<double> pool;
  const Graph* self = nullptr;
  THECA_MEMBERS(shapes, window, pool, theca::link(self));
};

KERNEL_TEST(Broadcast, SharingLinksAndDynamicTypesSurvive) {
  Graph host;
  host.shapes = {std::make_shared<shapes::Square>(2), std::make_shared<shapes::Rectangle>(2, 3),
                 nullptr};
  host.shapes.push_back(host.shapes[0]);
  host.pool = {10, 20};
  host.window = Raw{1, &host.pool[1]};
  host.self = &host;
  const auto graph = broadcast(MPI_COMM_WORLD, 0, my_rank() == 0 ? &host : nullptr);
  const auto sum = KOKKOS_LAMBDA {
    const auto all = span(graph->self->shapes);
    if (get(all[0]) != get(all[3]) || get(all[2])) return -1.0;
    return THECA_CALL(*get(all[0]), area) + THECA_CALL(*get(all[1]), area) +
           sum_of(*get(graph->window));
  };
  EXPECT_EQ(kernel_value(sum), 30);
}

TEST(Broadcast, AnErrorOnOneRankIsRaisedOnAll) {
  const auto from_last = [](const auto* object) {
    return [=] { static_cast<void>(broadcast(MPI_COMM_WORLD, last_rank(), object)); };
  };
  const std::string on_last = "on rank " + std::to_string(last_rank());
  const Raw bad{3, nullptr};
  EXPECT_TRUE(fails_with(from_last(&bad), {on_last, "Raw::values is null"}));
  EXPECT_TRUE(fails_with(from_last(static_cast<Raw*>(nullptr)), {on_last, "object is null"}));
  const std::vector<Kokkos::View<int*>> views(1);
  EXPECT_TRUE(fails_with(from_last(&views), {"device memory outside the hierarchy"}));
  const Pair good{{1}, {2}, 4};
  EXPECT_TRUE(fails_with([&] { static_cast<void>(broadcast(MPI_COMM_WORLD, ranks(), &good)); },
                         {"the root is"}));
  EXPECT_EQ(device_sum(broadcast(MPI_COMM_WORLD, 0, &good)), 7);
}

TEST(Broadcast, RanksThatDisagreeAreTold) {
  if (ranks() == 1) GTEST_SKIP();
  const Pair pair;
  const Raw raw;
  Ragged<int> ints;
  Ragged<float> floats;
  const bool odd = my_rank() == 1;
  EXPECT_TRUE(fails_with(
      [&] {
        odd ? void(broadcast(MPI_COMM_WORLD, 0, &raw)) : void(broadcast(MPI_COMM_WORLD, 0, &pair));
      },
      {"on rank 1", "broadcast of Raw", "broadcast of Pair"}));
  EXPECT_TRUE(fails_with(
      [&] { odd ? broadcast(MPI_COMM_WORLD, 0, floats) : broadcast(MPI_COMM_WORLD, 0, ints); },
      {"Ragged<float", "Ragged<int"}));
  EXPECT_TRUE(
      fails_with([&] { broadcast(MPI_COMM_WORLD, odd, ints); }, {"from rank 1", "from rank 0"}));
  // Rank 1 also has no object to send, but only because it takes itself for the root.
  EXPECT_TRUE(fails_with([&] { void(broadcast(MPI_COMM_WORLD, odd, odd ? nullptr : &pair)); },
                         {"from rank 1", "from rank 0"}));
}

struct Spring {
  virtual ~Spring() = default;
};
struct StiffSpring : Spring {};

TEST(Broadcast, AnObjectThatIsKnownByItsBaseIsRefused) {
  const StiffSpring spring;
  EXPECT_TRUE(fails_with([&] { void(broadcast<Spring>(MPI_COMM_WORLD, 0, &spring)); },
                         {"is a StiffSpring, but was passed as a Spring"}));
}

TEST(Broadcast, AnIntercommunicatorIsRefused) {
  if (ranks() == 1) GTEST_SKIP();
  MPI_Comm half = MPI_COMM_NULL, both = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, my_rank() % 2, 0, &half);
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - my_rank() % 2, 0, &both);
  Ragged<int> rows;
  EXPECT_TRUE(fails_with([&] { broadcast(both, 0, rows); }, {"intercommunicator"}));
  MPI_Comm_free(&both);
  MPI_Comm_free(&half);
}

TEST(Broadcast, ThreadsOnCommunicatorsOfTheirOwn) {
  int threading = 0;
  MPI_Query_thread(&threading);
  if (threading != MPI_THREAD_MULTIPLE) GTEST_SKIP();
  const Pair pair{{1}, {2}, 4};
  std::array<MPI_Comm, 2> comms{};
  std::array<Handle<Pair>, 2> received;
  {
    for (MPI_Comm& comm : comms) MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    std::vector<std::jthread> threads;
    for (const int i : {my_rank() % 2, 1 - my_rank() % 2})
      threads.emplace_back([&, i] {
        for (int round = 0; round < 10; ++round) received[i] = broadcast(comms[i], 0, &pair);
      });
  }
  for (const Handle<Pair>& handle : received) EXPECT_EQ(device_sum(handle), 7);
  for (MPI_Comm& comm : comms) MPI_Comm_free(&comm);
}

TEST(Broadcast, Raggeds) {
  const std::vector<std::vector<std::vector<int>>> nested{{{1, 2}, {}}, {}, {{3}}};
  Ragged<Ragged<int>> rows;
  if (my_rank() == last_rank()) rows = make_ragged("nested", nested);
  broadcast(MPI_COMM_WORLD, last_rank(), rows);
  EXPECT_EQ(to_vectors(rows), nested);
  EXPECT_EQ(rows.label(), "nested");

  if (my_rank() == 0) rows = {};
  broadcast(MPI_COMM_WORLD, 0, rows);
  EXPECT_EQ(rows.size(), 0U);
}

TEST(Broadcast, MapsAndDicts) {
  Map<long, double> map;
  Dict<int, int> dict;
  if (my_rank() == 0) {
    map = make_map("map", std::vector<long>{5, 7}, std::vector{0.5, 0.7});
    dict = group_by_key("dict", std::vector{1, 2, 1}, std::vector{10, 20, 30});
  }
  broadcast(MPI_COMM_WORLD, 0, map);
  broadcast(MPI_COMM_WORLD, 0, dict);
  map.sync_host();
  EXPECT_EQ(map.size(), 2U);
  EXPECT_EQ(map.view_host().value_or(7, 0), 0.7);
  EXPECT_FALSE(map.view_host().contains(6));
  EXPECT_EQ(to_vectors(find(dict, std::vector{1, 3})),
            (std::vector<std::vector<int>>{{10, 30}, {}}));
}

KERNEL_TEST(Broadcast, TableSetsAndTheirMixtures) {
  TableSet<double> set;
  Mixtures<double> mixtures;
  Presummed<double> sums;
  if (my_rank() == 0) {
    const std::vector<double> x{1, 3}, low{10, 30}, high{100, 300};
    set = make_table_set("set", std::vector{Table<double>(x, low), Table<double>(x, high)});
    mixtures = make_mixtures("mixtures", set, {{{0, 1}, {1, 2}}});
    sums = presum(mixtures);
  }
  broadcast(MPI_COMM_WORLD, 0, set);
  broadcast(MPI_COMM_WORLD, 0, mixtures);
  broadcast(MPI_COMM_WORLD, 0, sums);
  const auto tables = set.view_device();
  const auto mixed = mixtures.view_device();
  const auto summed = sums.view_device();
  EXPECT_DOUBLE_EQ(kernel_value(KOKKOS_LAMBDA { return tables(1, 2.0); }), 200);
  EXPECT_DOUBLE_EQ(kernel_value(KOKKOS_LAMBDA { return mixed(0, 2.0); }), 420);
  EXPECT_DOUBLE_EQ(kernel_value(KOKKOS_LAMBDA { return summed(0, 2.0); }), 420);
}

KERNEL_TEST(Broadcast, TablesRecordFailedLookupsOnTheirOwnRank) {
  const Table<double> host({1, 3}, {10, 30}, Law::linear, Outside::error);
  const auto table = broadcast(MPI_COMM_WORLD, 0, my_rank() == 0 ? &host : nullptr);
  const double beyond = 4 + my_rank();
  EXPECT_EQ(kernel_value(KOKKOS_LAMBDA { return (*table)(2.0); }), 20);
  EXPECT_TRUE(std::isnan(kernel_value(KOKKOS_LAMBDA { return (*table)(beyond); })));
  EXPECT_TRUE(fails_with([] { check_lookups(); }, {detail::text("x = ", beyond, " is above")}));
}

KERNEL_TEST(Broadcast, MoreThanTwoGigabytes) {
  if (!std::getenv("THECA_LARGE_TESTS")) GTEST_SKIP();
  constexpr std::size_t length = (std::size_t{1} << 28) + 5;
  Ragged<std::size_t> rows;
  if (my_rank() == 0)
    rows = make_ragged<std::size_t>(
        "large", 1, KOKKOS_LAMBDA(std::size_t) { return length; },
        KOKKOS_LAMBDA(std::size_t, std::size_t j) { return j; });
  broadcast(MPI_COMM_WORLD, 0, rows);
  const auto view = rows.view_device();
  EXPECT_EQ(kernel_value(KOKKOS_LAMBDA { return view[0].back() + view[0][length / 2]; }),
            length - 1 + length / 2);
}

}  // namespace theca::test::broadcasts
