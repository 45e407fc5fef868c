// Random work on random shapes, against the reference.

#include <theca/table/presum.hpp>

#include "table/mixture_case.hpp"

namespace theca::test::tables::properties {

/// From 1 to `most`, with each decade equally likely.
std::size_t any_size(Random& random, std::size_t most) {
  return static_cast<std::size_t>(std::pow(most + 1, between(random, 0, 1)));
}

template <class T, int Channels>
void set_weights_by_function(MixtureCase<T, Channels>& test) {
  std::vector<std::size_t> offsets{0};
  for (const auto& list : test.lists) offsets.push_back(offsets.back() + list.size());
  const auto first = to_view(offsets);
  const auto weights = to_view(test.reweigh());
  test.mixtures.set_weights(
      KOKKOS_LAMBDA(std::size_t m, std::size_t k) { return weights(first(m) + k); });
}

template <class T, int Channels>
void expect_random_work(int seed) {
  Random random(seed);
  std::vector<int> lengths(any_size(random, 30));
  for (int& length : lengths) length = static_cast<int>(any_size(random, 100)) - 1;
  const std::size_t tables = any_size(random, 2000);
  MixtureCase<T, Channels> test(seed % 3 == 0 ? Kind::linear : Kind::any_law, lengths,
                                any_size(random, 20'000 / tables), tables, seed);
  auto sums = presum(test.mixtures);
  for (int step = 0; step < 8; ++step) {
    const auto queries = test.queries(5 + any_size(random, 500));
    const auto many = test.queries(5 + any_size(random, 2 * many_queries));
    if (random() % 3 == 0) test.mixtures.set_weights(test.reweigh());
    if (random() % 3 == 0) set_weights_by_function(test);
    testing::AssertionResult right = testing::AssertionSuccess();
    const auto choice = random() % 5;
    if (choice == 0) {
      right = test.agrees(queries, in_kernel<Channels>(test.mixtures.view_device(), queries));
    } else if (choice == 1) {
      test.mixtures.sync_host();
      right = test.agrees(queries, on_host<Channels>(test.mixtures.view_host(), queries));
    } else if (choice == 2) {
      sums.update(test.mixtures);
      right = test.agrees(queries, in_kernel<Channels>(sums.view_device(), queries));
    } else {
      const Rounding rounding = choice == 3 ? Rounding::shared : Rounding::independent;
      right = test.agrees(many, in_batch(test.mixtures, many, rounding), 1 + many.xs.size() / 500);
    }
    ASSERT_TRUE(right) << "seed " << seed << ", step " << step << ", choice " << choice;
  }
}

TEST(TableProperties, RandomWorkAgreesWithTheReference) {
  for (int seed = 0; seed < seed_count(6); ++seed) {
    expect_random_work<double, 3>(seed);
    expect_random_work<float, 1>(seed);
  }
}

TEST(TableProperties, HoldWhereThreadsShareTheBuilding) {
  for (const auto& [tables, points] : {std::pair{12, 30'000}, std::pair{1700, 12}}) {
    MixtureCase<double, 1> test(Kind::any_law, {2, 40, 0, 9}, points, tables);
    const auto queries = test.queries(1000);
    EXPECT_TRUE(test.agrees(queries, in_kernel<1>(test.mixtures.view_device(), queries)));
    EXPECT_TRUE(test.agrees(queries, in_kernel<1>(presum(test.mixtures).view_device(), queries)));
  }
}

}  // namespace theca::test::tables::properties
