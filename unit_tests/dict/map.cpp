#include <theca/dict/entries.hpp>
#include <theca/dict/lookup.hpp>
#include <theca/dict/make_map.hpp>

#include <algorithm>
#include <cstdlib>

#include "dict/support.hpp"
#include "support/tools.hpp"

namespace theca::test::keyed {

static_assert(detail::Container<Map<U64, U64>>);
static_assert(sizeof(MapView<U64, U64>) <= 64);

template <class K, class V>
void compare_distinct(std::initializer_list<std::size_t> sizes) {
  for (const std::size_t size : sizes) {
    std::map<K, V> expected;
    for (std::size_t i = 0; i < size; ++i) expected.emplace(key_from<K>(i), V(i));
    const auto map = make_map("map", counting<K>(size), counting<V>(size));
    EXPECT_TRUE(to_std(map) == expected) << size;
    EXPECT_TRUE(contains_the_same(map, expected, counting<K>(2 * size + 9))) << size;
  }
}

KERNEL_TEST(Map, AnswersAnySubsetOfAWarp) {
  const auto view = make_map("map", counting<U64>(20'000), counting<U64>(20'000)).view_device();
  for (const U64 sparseness : {1, 2, 5}) {
    int wrong = 0;
    Kokkos::parallel_reduce(
        40'000,
        KOKKOS_LAMBDA(U64 i, int& sum) {
          if (hash_of(i, i) % sparseness == 0) sum += view.value_or(i, 7) != (i < 20'000 ? i : 7);
        },
        wrong);
    EXPECT_EQ(wrong, 0);
  }
}

TEST(Map, HoldsDistinctKeysAtAnySize) {
  compare_distinct<U64, U64>({0, 1, 2, 5, 1530, 1531, 4097, 30'000});
  compare_distinct<U32, U32>({0, 1, 7, 9000});
  compare_distinct<Padded, Wide>({0, 1, 3, 5000});
}

/// x -> a x + b, packed in a word. Composition is associative and does not commute.
struct Compose {
  KOKKOS_FUNCTION U64 operator()(U64 f, U64 g) const {
    const auto a = static_cast<U32>(g >> 32);
    return U64{a * static_cast<U32>(f >> 32)} << 32 |
           (a * static_cast<U32>(f) + static_cast<U32>(g));
  }
};

TEST(Map, CombinesInInputOrder) {
  std::mt19937_64 random(1);
  const auto keys = random_keys<U64>(random, 70'000, 4);
  std::vector<U64> values;
  std::map<U64, U64> expected;
  for (const U64 key : keys) {
    values.push_back(random() | U64{1} << 32);
    add_to(expected, key, values.back(), Compose());
  }
  EXPECT_TRUE(to_std(make_map("composed", keys, values, combine(Compose()))) == expected);
}

TEST(Map, IsTheSameOnEveryBackend) {
  std::mt19937_64 random(2);
  const auto keys = random_keys<U64>(random, 20'000, 4);
  std::vector<double> values;
  for (std::size_t i = 0; i < keys.size(); ++i) values.push_back(1.0 / static_cast<double>(i + 1));
  const auto digest = [](auto map) {
    map.sync_host();
    U64 sum = 0;
    for (const auto [key, value] : map.view_host()) sum = hash_of(sum, key, value);
    return sum;
  };
  // These cover the order of enumeration and the rounding of each sum.
  EXPECT_EQ(digest(make_map("sums", keys, values, combine(Plus()))), 4599553520587458801U);
  EXPECT_EQ(digest(make_map("distinct", counting<U64>(20'000), counting<U64>(20'000))),
            5035055323132010209U);
}

TEST(Map, RefusesRepeatedKeysAndUnequalLengths) {
  auto keys = counting<U64>(9000);
  const auto build = [&] { make_map("ids", keys, counting<U64>(9000)); };
  keys[8000] = 17;
  EXPECT_TRUE(
      fails_with(build, {"key 17 of \"ids\"", "17 and 8000", "8999 different", "keep_last"}));
  keys.assign(9000, 4);
  EXPECT_TRUE(fails_with(build, {"key 4 of", "positions 0 and 1"}));
  keys.pop_back();
  EXPECT_TRUE(fails_with(build, {"8999 keys and 9000 values"}));
}

KERNEL_TEST(Map, UpdatesValuesInPlaceOnBothSides) {
  auto map = make_map("map", counting<U64>(100), counting<U64>(100));
  for (int trip = 0; trip < 1000; ++trip) {
    const auto view = map.modify_device();
    Kokkos::parallel_for(
        100, KOKKOS_LAMBDA(int i) {
          if (i % 3 == 0) *view.find(i) += 2;
        });
    map.sync_host();
    *map.modify_host().find(3) -= 1;
    map.sync_device();
  }
  const auto entries = to_std(map);
  EXPECT_EQ(entries.at(0) + entries.at(1), 2001U);
  EXPECT_EQ(entries.at(3), 1003U);
  map.modify_device();
  EXPECT_TRUE(fails_with([&] { map.view_host(); }, {"\"map\" is stale"}));
}

KERNEL_TEST(Map, TakesStridedAndHostInputsAndListsItsEntries) {
  const Kokkos::View<U64* [2], Kokkos::LayoutRight> pairs("pairs", 50);
  Kokkos::parallel_for(
      50, KOKKOS_LAMBDA(int i) { pairs(i, 0) = i, pairs(i, 1) = 3 * i; });
  const auto on_host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), pairs);
  const auto map = make_map("map", Kokkos::subview(pairs, Kokkos::ALL, 0),
                            Kokkos::subview(on_host, Kokkos::ALL, 1));
  const auto keys = to_vector(keys_of(map)), values = to_vector(values_of(map));
  EXPECT_TRUE(std::ranges::is_permutation(keys, counting<U64>(50)));
  for (std::size_t i = 0; i < keys.size(); ++i) EXPECT_EQ(values.at(i), 3 * keys[i]);

  const Kokkos::View<U64*> found("found", 3);
  find(map, std::vector<U64>{49, 50, 0}, found, 77);
  EXPECT_EQ(to_vector(found), (std::vector<U64>{147, 77, 0}));
  EXPECT_TRUE(fails_with([&] { find(map, keys, found, 0); }, {"50 keys and 3 places"}));
}

/// Keys whose codes under `seed` are spaced `step` apart, out of order.
std::vector<U64> keys_with_codes(std::size_t size, U64 step, U64 seed) {
  std::vector<U64> keys;
  for (U64 i = 0; i < size; ++i) keys.push_back(detail::decode<U64>(i * 7 % size * step, seed));
  return keys;
}

TEST(Map, SurvivesKeysChosenAgainstItsHash) {
  // All in one cell; in one part, under two seeds; three to a cell, which leaves the widest gaps.
  const U64 cell = ~U64{0} / (detail::part_lines * detail::DirectoryLine::cells);
  for (const auto& keys : {keys_with_codes(1500, 1, detail::seed_for(1500)),
                           keys_with_codes(9000, 1, detail::seed_for(9000)),
                           keys_with_codes(9000, 1, detail::seed_for(9000, 1)),
                           keys_with_codes(1500, cell / 3, detail::seed_for(1500))}) {
    std::map<U64, U64> expected;
    for (const U64 key : keys) expected.emplace(key, expected.size());
    EXPECT_TRUE(to_std(make_map("map", keys, counting<U64>(keys.size()))) == expected);
    EXPECT_TRUE(to_std(make_map("map", keys, counting<U64>(keys.size()), keep_last)) == expected);
  }
}

/// Key i is `i % distinct`, and so is its value.
template <class Rule>
void check_many(std::size_t size, std::size_t distinct, const Rule& rule) {
  const Kokkos::View<U32*> keys("keys", size);
  using Range = Kokkos::RangePolicy<Kokkos::IndexType<std::size_t>>;
  Kokkos::parallel_for(
      Range(0, size), KOKKOS_LAMBDA(std::size_t i) { keys(i) = i % distinct; });
  const auto view = make_map("map", keys, keys, rule).view_device();
  std::size_t right = 0;
  Kokkos::parallel_reduce(
      Range(0, distinct),
      KOKKOS_LAMBDA(std::size_t i, std::size_t & sum) {
        sum += view.value_or(i, i + 1) == i && !view.contains(distinct + i % 1000);
      },
      right);
  EXPECT_EQ(right, distinct);
  EXPECT_EQ(view.size(), distinct);
}

TEST(Map, TakesSeveralPassesForManyKeys) {
  check_many(800'000, 800'000, unique_keys);
  check_many(1'800'000, 600'000, keep_last);
}

TEST(Map, RefusesARepeatThatOverflowsItsFirstPass) {
  const Kokkos::View<U32*> zeros("zeros", 800'000);
  EXPECT_TRUE(fails_with([&] { make_map("map", zeros, zeros); }, {"key 0 of", "hold 1 different"}));
}

TEST(Map, TakesMoreThanTwoToThe31Keys) {
  if (!std::getenv("THECA_LARGE_TESTS")) GTEST_SKIP() << "needs 70 GB and THECA_LARGE_TESTS=1";
  const std::size_t size = (std::size_t{1} << 31) + 5;
  check_many(size, size, unique_keys);
  check_many(size, size / 20, keep_last);
}

TEST(Workspace, MakesRebuildsAllocateNothingAndSparesLivingResults) {
  const auto keys = to_view(counting<U64>(5000)), other = to_view(counting<U64>(5001));
  const auto before = live_bytes("theca::map");
  {
    Workspace workspace;
    const auto kept = make_map("kept", keys, keys, unique_keys, &workspace).view_device();
    const auto rebuild = [&] {
      EXPECT_EQ(make_map("map", other, other, unique_keys, &workspace).size(), 5001U);
      EXPECT_EQ(make_map("map", other, other, keep_last, &workspace).size(), 5001U);
    };
    for (int warm_up = 0; warm_up < 3; ++warm_up) rebuild();
    const Activity activity;
    rebuild();
    for (const auto& label : activity.allocations)
      EXPECT_FALSE(label.starts_with("theca::")) << label;
    workspace.clear();
    EXPECT_EQ(workspace.bytes(), 0U);
    EXPECT_EQ(lookup(kept, 4999), 4999);
    EXPECT_EQ(lookup(kept, 5000), -1);
  }
  EXPECT_EQ(live_bytes("theca::map"), before);
}

}  // namespace theca::test::keyed
