// Every call that allocates, with each of its allocations failing in turn.

#include <theca/table/grid.hpp>
#include <theca/table/presum.hpp>

#include "support/failures.hpp"
#include "table/mixture_case.hpp"

namespace theca::test::tables::allocations {

TEST(TableAllocations, FailWithoutHarmToATableOrGrid) {
  Random random(3);
  const auto source = random_table<double, 1>(random, 500, Kind::any_law);
  const auto x = to_view(source.x);
  Table<double> table({1, 3}, {10, 30});
  EXPECT_TRUE(survives_failed_allocations(
      [&] { table = Table<double>(x, source.y, source.ranges, Outside::zero); },
      [&] { EXPECT_EQ(table(2), 20); }));
  EXPECT_EQ(table.size(), 500U);
  const Table<double> longer = table;
  table = {{1, 3}, {10, 30}};
  EXPECT_TRUE(
      survives_failed_allocations([&] { table = longer; }, [&] { EXPECT_EQ(table(2), 20); }));
  EXPECT_TRUE(survives_failed_allocations([&] { const Grid<double> grid(source.x); }));
}

KERNEL_TEST(TableAllocations, FailWithoutHarmToSetsAndMixtures) {
  MixtureCase<double, 1> test(Kind::any_law, {3, 40}, 10, 6);
  const auto queries = test.queries(many_queries);
  const auto few = test.queries(20);
  const auto is_whole = [&] { EXPECT_TRUE(test.agrees(few, in_batch(test.mixtures, few))); };
  const auto survives = [&](const std::function<void()>& attempt) {
    return survives_failed_allocations(attempt, is_whole);
  };
  std::vector<Table<double>> tables;
  tables.reserve(test.tables.size());
  for (const auto& reference : test.tables) tables.push_back(reference.table());
  EXPECT_TRUE(survives([&] { test.set = make_table_set("set", tables); }));
  EXPECT_TRUE(survives([&] { test.mixtures = make_mixtures("lists", test.set, test.lists); }));
  const auto view = test.mixtures.view_device();
  const auto size_of = KOKKOS_LAMBDA(std::size_t m) { return view.terms(m).size(); };
  const auto term_of = KOKKOS_LAMBDA(std::size_t m, std::size_t k) { return view.terms(m)[k]; };
  EXPECT_TRUE(
      survives([&] { test.mixtures = make_mixtures("called", test.set, 2, size_of, term_of); }));

  const auto ids = to_view(queries.ids);
  const auto xs = to_view(queries.xs), results = to_view(queries.xs);
  EXPECT_TRUE(survives([&] { Batch().lookup(test.mixtures, ids, xs, results); }));
  EXPECT_TRUE(test.agrees(queries, to_vector(results), 100));

  Presummed<double> sums;
  EXPECT_TRUE(survives([&] { sums = presum(test.mixtures); }));
  EXPECT_TRUE(test.agrees(few, in_kernel<1>(sums.view_device(), few)));
}

KERNEL_TEST(TableAllocations, FailWithoutChangingAWeight) {
  const std::vector<Table<double>> tables{{{0}, {1}}, {{0}, {10}}};
  auto mixtures = make_mixtures("pair", make_table_set("set", tables), {{{0, 1}, {1, 2}}});
  const auto sum = [&] { return in_batch(mixtures, {{0}, {0}})[0]; };
  const auto spaced = to_view(std::vector<double>{3, 0, 4});  // which every backend has to copy
  const Kokkos::View<double*, Kokkos::LayoutStride> weights(spaced.data(),
                                                            Kokkos::LayoutStride(2, 2));
  EXPECT_TRUE(survives_failed_allocations([&] { mixtures.set_weights(weights); },
                                          [&] { EXPECT_EQ(sum(), 21); }));
  EXPECT_EQ(sum(), 43);
  const auto weight_of = KOKKOS_LAMBDA(std::size_t, std::size_t k) { return 5.0 + k; };
  EXPECT_TRUE(survives_failed_allocations([&] { mixtures.set_weights(weight_of); },
                                          [&] { EXPECT_EQ(sum(), 43); }));
  EXPECT_EQ(sum(), 65);
}

}  // namespace theca::test::tables::allocations
