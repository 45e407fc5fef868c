#include <algorithm>
#include <cmath>
#include <limits>

#include "ragged/shapes.hpp"

namespace theca::test::sorting {

template <class T, class Compare = std::less<>>
Vectors<T> stably_sorted(Vectors<T> rows, const Compare& less = {}) {
  for (auto& row : rows) std::stable_sort(row.begin(), row.end(), less);
  return rows;
}

/// Many values are equivalent. A negative one compares at random.
struct ByHundreds {
  KOKKOS_FUNCTION bool operator()(int a, int b) const {
    if (a < 0 || b < 0) return (static_cast<unsigned>(a + 3 * b) * 2654435761U) >> 31;
    return a / 100 < b / 100;
  }
};

struct ByMagnitude {
  KOKKOS_FUNCTION bool operator()(float a, float b) const { return a * a < b * b; }
};

TEST(SortRows, SortsEveryShape) {
  for (const Lengths& lengths : shapes())
    for (const int spread : {3, 1'000'000'000}) {
      const Vectors<int> rows = random_rows(lengths, spread);
      auto ragged = make_ragged("r", rows);
      sort_rows(ragged);
      EXPECT_TRUE(to_vectors(ragged) == stably_sorted(rows));
    }
}

TEST(SortRows, IsStableUnderAComparator) {
  for (const Lengths& lengths : shapes()) {
    Vectors<int> rows = random_rows(lengths, 3000);
    for (auto& row : rows)
      for (int& value : row) value = std::abs(value);
    auto ragged = make_ragged("r", rows);
    sort_rows(ragged, ByHundreds());
    EXPECT_TRUE(to_vectors(ragged) == stably_sorted(rows, ByHundreds()));
  }
}

TEST(SortRows, LosesNothingToAnInconsistentComparator) {
  for (const Lengths& lengths : shapes()) {
    const Vectors<int> rows = random_rows(lengths, 3000);
    auto ragged = make_ragged("r", rows);
    sort_rows(ragged, ByHundreds());
    EXPECT_TRUE(stably_sorted(to_vectors(ragged)) == stably_sorted(rows));
  }
}

TEST(SortRows, ByKeyMovesValuesAndIsStable) {
  for (const Lengths& lengths : shapes()) {
    Vectors<int> expected = random_rows(lengths, 5000), keys = expected;
    for (auto& row : keys)
      for (int& key : row) key /= 100;
    auto sorted_keys = make_ragged("keys", keys);
    auto values = make_ragged("values", expected);
    sort_rows_by_key(sorted_keys, values, Greater());
    EXPECT_TRUE(to_vectors(sorted_keys) == stably_sorted(keys, std::greater<>()));
    EXPECT_TRUE(to_vectors(values) ==
                stably_sorted(expected, [](int a, int b) { return a / 100 > b / 100; }));
  }
}

TEST(SortRows, ByKeyRefusesOtherShapes) {
  auto keys = make_ragged("keys", Vectors<int>{{2, 1}, {3}});
  for (const auto& [rows, problem] :
       {std::pair{Vectors<int>{{1, 2, 3}}, "2 rows"}, {{{1}, {2, 3}}, "same shape"}}) {
    auto values = make_ragged("values", rows);
    EXPECT_TRUE(fails_with([&] { sort_rows_by_key(keys, values, Greater()); }, {problem}));
  }
}

void expect_large_values_to_move(const Lengths& lengths) {
  Vectors<Awkward> rows, expected;
  for (const auto& keys : random_rows(lengths, 50)) {
    auto& row = rows.emplace_back();
    for (const int key : keys) row.emplace_back(key, static_cast<int>(row.size()));
    auto& sorted = expected.emplace_back();
    for (int key = -50; key <= 50; ++key)
      for (const Awkward& value : row)
        if (value.key == key) sorted.push_back(value);
  }
  auto alone = make_ragged("alone", rows), keys = make_ragged("keys", rows);
  auto values = make_ragged("values", rows);
  sort_rows(alone, ByKey());
  sort_rows_by_key(keys, values, ByKey());
  for (const auto& sorted : {alone, keys, values}) EXPECT_TRUE(to_vectors(sorted) == expected);
}

TEST(SortRows, MovesLargeValues) {
  expect_large_values_to_move(random_lengths(200, 0, 4));
  expect_large_values_to_move({3, 0, 40, 5000});
}

TEST(SortRows, NeedsLessMemoryThanItsLargeItemsHave) {
  using Triple = Kokkos::Array<double, 3>;
  Vectors<Triple> rows(1);
  const Vectors<int> keys = random_rows({40'000}, 1'000'000);
  for (const int key : keys[0]) rows[0].push_back({1.0 * key, 2.0 * key, 3.0 * key});
  auto sorted_keys = make_ragged("keys", keys);
  auto values = make_ragged("values", rows);
  Workspace workspace;
  sort_rows_by_key(sorted_keys, values, Less(), &workspace);
  EXPECT_LT(workspace.bytes(), 40'000 * (sizeof(int) + sizeof(Triple)));
  rows = to_vectors(values);
  const std::vector<int> expected = stably_sorted(keys)[0];
  for (std::size_t i = 0; i < expected.size(); ++i)
    for (int k = 0; k < 3; ++k) ASSERT_EQ(rows[0][i][k], (k + 1.0) * expected[i]);
}

TEST(SortRows, PutsNansLast) {
  const double nan = std::nan(""), infinity = std::numeric_limits<double>::infinity();
  auto ragged =
      make_ragged("r", Vectors<double>{{-nan, 2, infinity, nan, 0.0, -infinity, -0.0, -1}});
  sort_rows(ragged);
  unique_rows(ragged);
  std::vector<double> row = to_vectors(ragged)[0];
  EXPECT_TRUE(std::isnan(row.back()));
  row.pop_back();
  EXPECT_EQ(row, (std::vector<double>{-infinity, -1, 0, 2, infinity}));
}

template <class Compare, class Key>
void expect_rising_codes(std::initializer_list<Key> keys) {
  const detail::Order<Key, Compare> order{};
  for (const Key* key = keys.begin(); key != keys.end(); ++key) {
    const Key decoded = order.decode(order.encode(*key));
    EXPECT_TRUE(Equal()(decoded, *key));
    if (key == keys.begin()) continue;
    EXPECT_TRUE(order.less(order.encode(key[-1]), order.encode(*key)));
    EXPECT_FALSE(order.less(order.encode(*key), order.encode(key[-1])));
  }
}

TEST(SortRows, OrdersEveryKindOfNumber) {
  const float infinity = std::numeric_limits<float>::infinity();
  for (const float nan : {std::nanf(""), -std::nanf("")}) {
    expect_rising_codes<Less>({-infinity, -1.F, -0.F, 0.F, 1e-45F, infinity, nan});
    expect_rising_codes<Greater>({infinity, 1.F, -1.F, -infinity, nan});
    expect_rising_codes<std::greater<>>({infinity, 1.F, nan});
    expect_rising_codes<ByMagnitude>({1.F, -2.F, infinity, nan});
  }
  expect_rising_codes<Less, signed char>({-128, -1, 0, 127});
  expect_rising_codes<Less, std::int64_t>({INT64_MIN, -1, 0, INT64_MAX});
  expect_rising_codes<Greater, std::uint16_t>({65535, 1, 0});
  expect_rising_codes<Greater>({true, false});
}

}  // namespace theca::test::sorting
