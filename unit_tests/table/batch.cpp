#include <cstring>

#include "support/tools.hpp"
#include "table/mixture_case.hpp"

namespace theca::test::tables::batches {

template <class T>
bool same_bits(const std::vector<T>& a, const std::vector<T>& b, std::size_t count) {
  return std::memcmp(a.data(), b.data(), count * sizeof(T)) == 0;
}

template <class T, int Channels>
void expect_right_and_repeatable(Kind kind) {
  MixtureCase<T, Channels> test(kind, {0, 1, 4, 9, 70});
  const auto queries = test.queries(many_queries);
  const std::vector<T> results = in_batch(test.mixtures, queries);
  EXPECT_TRUE(test.agrees(queries, results, 3));
  EXPECT_TRUE(same_bits(results, in_batch(test.mixtures, queries), results.size()));
}

TEST(Batch, AgreesWithTheReferenceAndWithItself) {
  expect_right_and_repeatable<double, 3>(Kind::linear);
  expect_right_and_repeatable<double, 1>(Kind::any_law);
  expect_right_and_repeatable<float, 1>(Kind::any_law);
}

TEST(Batch, IndependentResultsIgnoreTheOtherQueries) {
  MixtureCase<double, 3> test(Kind::any_law, {4, 200});
  auto queries = test.queries(many_queries);
  const std::vector<double> among_many = in_batch(test.mixtures, queries, Rounding::independent);
  queries.ids.resize(500);
  queries.xs.resize(500);
  const std::vector<double> among_few = in_batch(test.mixtures, queries, Rounding::independent);
  EXPECT_TRUE(test.agrees(queries, among_few));
  EXPECT_TRUE(same_bits(among_few, among_many, among_few.size()));
}

TEST(Batch, HandlesAHundredThousandMixturesAndVeryLongOnes) {
  std::vector<int> lengths(100'000);
  for (std::size_t m = 0; m < lengths.size(); ++m) lengths[m] = static_cast<int>(m % 7);
  MixtureCase<double, 1> many(Kind::linear, lengths);
  auto queries = many.queries(many_queries);
  EXPECT_TRUE(many.agrees(queries, in_batch(many.mixtures, queries)));

  for (const Kind kind : {Kind::linear, Kind::any_law}) {
    MixtureCase<double, 1> test(kind, {3, 3000});
    queries = test.queries(many_queries);
    for (std::size_t i = 0; i < many_queries; ++i) queries.ids[i] = i % 100 == 0;
    EXPECT_TRUE(test.agrees(queries, in_batch(test.mixtures, queries), 250));
  }
}

TEST(Batch, TakesAnyLayoutAndStride) {
  MixtureCase<double, 3> test(Kind::linear, {4, 5});
  const auto queries = test.queries(100);
  const Kokkos::View<double**, Kokkos::LayoutRight> particles("test::particles", 100, 2);
  const auto xs = Kokkos::subview(particles, Kokkos::ALL, 1);
  Kokkos::deep_copy(xs, to_view(queries.xs));
  const Kokkos::View<double**, Kokkos::LayoutLeft> columns("test::columns", 100, 3);
  Batch().lookup(test.mixtures, to_view(queries.ids), xs, columns);
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), columns);
  std::vector<double> results(300);
  for (int i = 0; i < 300; ++i) results[i] = host(i / 3, i % 3);
  EXPECT_TRUE(test.agrees(queries, results));
  EXPECT_TRUE(in_batch(test.mixtures, {}).empty());
  EXPECT_TRUE(
      fails_with([&] { Batch().lookup(test.mixtures, to_view(queries.ids), xs, particles); },
                 {"100 x 2 results", "row of 3"}));
}

TEST(Batch, ThrowsAtABadQueryAndAnswersTheOthers) {
  const std::vector<Table<double>> tables{{{0, 2}, {0, 2}, Law::linear, Outside::error}};
  const auto mixtures =
      make_mixtures("one", make_table_set("set", tables), {{{0, 1}, {0, 1}, {0, 1}}});
  for (const std::size_t count : {std::size_t{9}, many_queries})
    for (const bool bad_id : {true, false}) {
      Queries<double> queries{std::vector<int>(count), std::vector<double>(count, 1)};
      if (bad_id)
        queries.ids[7] = 5;
      else
        queries.xs[7] = 2.5;
      const Kokkos::View<double*> results("test::results", count);
      EXPECT_TRUE(fails_with(
          [&] { Batch().lookup(mixtures, to_view(queries.ids), to_view(queries.xs), results); },
          {bad_id ? "no mixture 5 for query 7" : "2.5 is above the last point of table 0"}));
      const std::vector<double> found = to_vector(results);
      EXPECT_TRUE(std::isnan(found[7]));
      EXPECT_EQ(std::count(found.begin(), found.end(), 3.0), std::ssize(found) - 1);
    }
  EXPECT_TRUE(fails_with(
      [] {
        in_batch(Mixtures<double>(), {{0}, {1}});
      },
      {"there are 0 mixtures"}));
}

TEST(Batch, AllocatesNothingAgainAndNeverFencesGlobally) {
  MixtureCase<double, 1> test(Kind::linear, {4, 5});
  const auto queries = test.queries(many_queries);
  const auto ids = to_view(queries.ids);
  const auto xs = to_view(queries.xs), results = to_view(queries.xs),
             weights = to_view(test.reweigh());
  Batch batch;
  batch.lookup(test.mixtures, ids, xs, results);
  const Activity activity;
  test.mixtures.set_weights(weights);
  batch.lookup(test.mixtures, ids, xs, results);
  for (const std::string& label : activity.allocations)
    EXPECT_TRUE(label.starts_with("Kokkos::")) << label;
  EXPECT_EQ(activity.global_fences, 0);
  EXPECT_FALSE(activity.kernels.empty());
  for (const std::string& kernel : activity.kernels)
    EXPECT_TRUE(kernel.starts_with("theca::")) << kernel;
}

}  // namespace theca::test::tables::batches
