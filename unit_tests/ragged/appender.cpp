#include <algorithm>

#include "ragged/shapes.hpp"

namespace theca::test::appenders {

/// Appends `10 * row` to each of the rows, from a thread each. Gives the number that went in.
int append(const Appender<int>& appender, const std::vector<int>& rows) {
  const auto to = appender.view_device();
  const auto row_of = to_view(rows);
  int accepted = 0;
  Kokkos::parallel_reduce(
      "test::append", rows.size(),
      KOKKOS_LAMBDA(std::size_t i, int& sum) { sum += to.append(row_of(i), 10 * row_of(i)); },
      accepted);
  return accepted;
}

TEST(Appender, CompactsWithoutPadding) {
  const Appender<int> appender("cells", 3, 4);
  EXPECT_EQ(append(appender, {2, 0, 2, 2}), 4);
  const Ragged<int> ragged = appender.compact();
  EXPECT_EQ(to_vectors(ragged), (Vectors<int>{{0}, {}, {20, 20, 20}}));
  EXPECT_EQ(ragged.values().size(), 4U);
}

TEST(Appender, ReportsAFullRowAndLeavesTheNextAlone) {
  Appender<int> appender("cells", 3, 4);
  append(appender, {2});
  EXPECT_EQ(append(appender, {1, 1, 1, 1, 1}), 4);
  EXPECT_TRUE(fails_with([&] { appender.compact(); },
                         {"5 values were appended to row 1 of \"cells\"", "capacity is 4"}));
  EXPECT_EQ(to_vectors(appender.compact_accepted()), (Vectors<int>{{}, {10, 10, 10, 10}, {20}}));
  appender.clear();
  EXPECT_EQ(appender.compact().value_count(), 0U);
}

TEST(Appender, ReportsARowThatDoesNotExistUntilCleared) {
  Appender<int> appender("cells", 3, 4);
  EXPECT_EQ(append(appender, {-1, 0}), 1);
  for (int attempt = 0; attempt < 2; ++attempt)
    EXPECT_TRUE(fails_with([&] { appender.compact(); }, {"row -1", "3 rows"}));
  appender.clear();
  EXPECT_EQ(appender.compact().size(), 3U);
  EXPECT_TRUE(fails_with([] { Appender<int>("cells", 3, -4); }, {"size -4"}));
}

KERNEL_TEST(Appender, NeverCountsPastItsLargestCapacity) {
  const auto counter = to_view(std::vector{detail::most_appended - 5});
  Kokkos::parallel_for(
      "test::append", 1000, KOKKOS_LAMBDA(int) { detail::count_append(counter.data()); });
  EXPECT_EQ(to_vector(counter)[0], detail::most_appended + 1);
  const std::size_t over = detail::most_appended + 1;
  const auto capacity_of = KOKKOS_LAMBDA(std::size_t row) { return row * over; };
  EXPECT_TRUE(fails_with([&] { Appender<int>("cells", 1, over); }, {"2147483649", "2^31"}));
  EXPECT_TRUE(
      fails_with([&] { Appender<int>("cells", 2, capacity_of); }, {"over 2147483648", "2^31"}));
}

KERNEL_TEST(Appender, TakesManyThreadsAndACapacityForEachRow) {
  const Appender<int> appender(
      "multiples", 2, KOKKOS_LAMBDA(std::size_t row) { return row == 0 ? 1000 : 2000; });
  const auto to = appender.view_device();
  Kokkos::parallel_for(
      "test::append", 3000, KOKKOS_LAMBDA(int i) { to.append(i % 3 != 0, i); });
  Vectors<int> rows = to_vectors(appender.compact()), expected(2);
  for (int i = 0; i < 3000; ++i) expected[i % 3 != 0].push_back(i);
  for (auto& row : rows) std::sort(row.begin(), row.end());
  EXPECT_TRUE(rows == expected);
}

}  // namespace theca::test::appenders
