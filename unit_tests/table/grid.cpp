#include <theca/hierarchy/mirror.hpp>
#include <theca/table/grid.hpp>
#include <theca/table/table_set.hpp>

#include <numeric>

#include "support/test.hpp"
#include "table/reference.hpp"

namespace theca::test::tables::grids {

/// Even, random, logarithmic, far from 0, on both sides of 0, in nested clusters, and all equal.
template <class T>
std::vector<T> make_points(Random& random, int shape, std::size_t size) {
  std::vector<T> x;
  while (x.size() < size) {
    const double u = between(random, 0, 1);
    const double shapes[] = {static_cast<double>(x.size()),
                             u,
                             std::pow(10, 60 * u - 30),
                             1e6 + u,
                             std::sinh(40 * u - 20),
                             std::round(5 * u) + std::pow(u, 40),
                             -2};
    x.push_back(static_cast<T>(shapes[shape]));
  }
  std::sort(x.begin(), x.end());
  return x;
}

template <class T>
void expect_upper_bounds(int seed) {
  Random random(seed);
  for (int shape = 0; shape < 7; ++shape)
    for (const std::size_t size :
         {1 + random() % 3, random() % 40 + 1, random() % 600 + 1, random() % 40'000 + 1}) {
      const std::vector<T> x = make_points<T>(random, shape, size);
      std::vector<T> queries{-INFINITY, INFINITY, 0};
      while (queries.size() < 2000) queries.push_back(hard_query(random, x));
      std::vector<std::size_t> expected;
      expected.reserve(queries.size());
      for (const T q : queries)
        expected.push_back(std::upper_bound(x.begin(), x.end(), q) - x.begin());

      const auto mirrored = make_mirror<Grid<T>>(x);
      const auto grid = mirrored.view_device();
      const auto xs = to_view(queries);
      const Kokkos::View<std::size_t*> found("test::found", xs.size());
      Kokkos::parallel_for(
          "test::search", xs.size(), KOKKOS_LAMBDA(int i) { found(i) = grid->upper_bound(xs(i)); });
      ASSERT_EQ(to_vector(found), expected)
          << "seed " << seed << ", shape " << shape << ", size " << size;
    }
}

TEST(Grid, FindsWhatUpperBoundFinds) {
  for (int seed = 0; seed < seed_count(1); ++seed) {
    expect_upper_bounds<float>(seed);
    expect_upper_bounds<double>(seed);
  }
}

/// A step at each point gives its number, so tables alone and in a set show what they find.
template <class T>
void expect_segments(int seed) {
  Random random(seed);
  for (int shape = 0; shape < 7; ++shape) {
    std::vector<std::vector<T>> grids;
    std::vector<Table<T>> tables;
    for (const std::size_t most : {3, 9, 9, 300, 300, 70'000}) {
      const std::vector<T>& x =
          grids.emplace_back(make_points<T>(random, shape, 1 + random() % most));
      std::vector<T> y(x.size());
      std::iota(y.begin(), y.end(), T{1});
      tables.emplace_back(x, y, Law::histogram, Ends(Outside::zero, Outside::clamp));
    }
    auto set = make_table_set("steps", tables);
    set.sync_host();
    const auto view = set.view_host();
    for (int i = 0; i < 3000; ++i) {
      const int t = i % 6;
      const T q = hard_query(random, grids[i % 7 == 0 ? 5 : t]);
      const auto expected = std::ranges::upper_bound(grids[t], q) - grids[t].begin();
      ASSERT_EQ(tables[t](q), expected) << "seed " << seed << ", shape " << shape;
      ASSERT_EQ(view(t, q), expected) << "seed " << seed << ", shape " << shape;
    }
  }
}

TEST(Grid, OfATableOrSetFindsWhatUpperBoundFinds) {
  for (int seed = 0; seed < seed_count(1); ++seed) {
    expect_segments<float>(seed);
    expect_segments<double>(seed);
  }
}

TEST(Grid, ClampsIntervalsToItsEnds) {
  const Grid<double> grid({0, 1, 10, 100});
  std::vector<std::size_t> intervals;
  for (const double x : {-5.0, 0.0, 1.0, 9.0, 10.0, 100.0, 1e9})
    intervals.push_back(grid.interval(x));
  EXPECT_EQ(intervals, (std::vector<std::size_t>{0, 0, 1, 1, 2, 2, 2}));
  EXPECT_EQ(grid.size(), 4U);
  EXPECT_EQ(grid[2], 10);
  EXPECT_EQ(grid.upper_bound(NAN), 0U);
  EXPECT_EQ(Grid<double>({5}).interval(7), 0U);
  EXPECT_EQ(Grid<double>().interval(7), 0U);
  EXPECT_TRUE(fails_with([] { Grid<double>({2, 1}); }, {"Grid's x is not sorted"}));
}

}  // namespace theca::test::tables::grids
