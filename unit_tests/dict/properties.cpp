// Random work on every container, against the standard library.

#include <theca/dict/convert.hpp>
#include <theca/dict/entries.hpp>
#include <theca/dict/lookup.hpp>

#include <algorithm>
#include <cmath>

#include "dict/support.hpp"

namespace theca::test::keyed {

using Random = std::mt19937_64;

/// Calls `check(random, size, shape)` for each seed. Each decade of sizes is as likely as the next.
template <class Check>
void for_random_inputs(int quick_seeds, double largest, const Check& check) {
  for (int seed = 0; seed < seed_count(quick_seeds); ++seed) {
    Random random(seed);
    const double decades = std::uniform_real_distribution<>()(random);
    const auto size = static_cast<std::size_t>(std::pow(largest, decades)) - 1;
    SCOPED_TRACE(detail::text("seed ", seed, ", size ", size));
    check(random, size, seed % shapes);
  }
}

template <class K, class V>
void compare_builds(Random& random, std::size_t size, int shape) {
  const auto keys = random_keys<K>(random, size, shape);
  const auto values = counting<V>(size);
  std::map<K, V> first, last, sums;
  std::map<K, std::vector<V>> groups;
  for (std::size_t i = 0; i < size; ++i) {
    first.emplace(keys[i], values[i]);
    last.insert_or_assign(keys[i], values[i]);
    add_to(sums, keys[i], values[i], Plus());
    groups[keys[i]].push_back(V(i));
  }
  EXPECT_TRUE(to_std(make_map("first", keys, values, keep_first)) == first);
  EXPECT_TRUE(to_std(make_map("last", keys, values, keep_last)) == last);
  EXPECT_TRUE(to_std(make_map("sums", keys, values, combine(Plus()))) == sums);
  const auto unique = [&] { return make_map("unique", keys, values); };
  EXPECT_TRUE(first.size() == size ? to_std(unique()) == first : fails_with(unique, {"repeated"}));

  const auto dict = group_by_key("groups", keys, values);
  EXPECT_TRUE(to_std(dict) == groups);
  EXPECT_TRUE(contains_the_same(dict, groups, counting<K>(size + 9)));
}

TEST(KeyedProperty, BuildsAgreeWithStdMap) {
  for_random_inputs(28, 50'000, compare_builds<U64, U64>);
  for_random_inputs(14, 50'000, compare_builds<U32, U32>);
  for_random_inputs(14, 10'000, compare_builds<Padded, Wide>);
}

TEST(KeyedProperty, BuildsOfSeveralTilesAgreeWithStdMap) {
  Random random(5);
  for (int shape = 0; shape < shapes; ++shape) {
    SCOPED_TRACE(shape);
    compare_builds<U64, U64>(random, shape % 2 == 0 ? 4096 + shape / 2 : 12'000, shape);
  }
}

/// Small enough for a race checker.
TEST(KeyedProperty, EveryBuildKernelAgreesWithStdMap) {
  Random random(6);
  compare_builds<U32, U32>(random, 8500, 5);
  compare_builds<Padded, Wide>(random, 40, 1);
}

void compare_rows(Random& random, std::size_t size, int shape) {
  const auto keys = random_keys<U32>(random, size, shape);
  RowMap first, last, joined;
  for (U32 i = 0; i < size; ++i) {
    const std::vector<U32> row = short_row(i);
    first.emplace(keys[i], row);
    last[keys[i]] = row;
    joined[keys[i]].insert(joined[keys[i]].end(), row.begin(), row.end());
  }
  const auto rows = short_rows(size);
  EXPECT_TRUE(to_std(make_dict("first", keys, rows, keep_first)) == first);
  EXPECT_TRUE(to_std(make_dict("joined", keys, rows, concatenate)) == joined);
  const auto dict = make_dict("last", keys, rows, keep_last);
  EXPECT_TRUE(to_std(dict) == last);

  const auto queries = random_keys<U32>(random, size, 0);
  std::vector<U32> values;
  std::vector<std::size_t> offsets{0};
  for (const U32 key : queries) {
    values.insert(values.end(), last[key].begin(), last[key].end());
    offsets.push_back(values.size());
  }
  const auto found = find(dict, queries);
  EXPECT_EQ(to_vector(found.offsets()), offsets);
  EXPECT_EQ(to_vector(found.values()), values);
}

TEST(KeyedProperty, RowsAgreeWithStdMap) { for_random_inputs(14, 20'000, compare_rows); }

/// Each round runs random operations in one kernel. Those on one key are of one kind, so their
/// order does not matter.
template <class K, class V>
void compare_updates(Random& random, std::size_t operations, int /*shape*/) {
  ConcurrentMap<K, V> map("map", 0);
  std::map<K, V> expected;
  for (U64 round = 0; round < 9; ++round) {
    SCOPED_TRACE(detail::text("round ", round));
    if (round % 3 == 0 && random() % 2 == 0)
      map = make_concurrent("again", make_map("fixed", map), 3 * operations);
    else if (round % 3 == 0)
      map.reserve(expected.size() + 3 * operations);
    const auto numbers = random_keys<U64>(random, operations, static_cast<int>(random() % shapes));
    const auto on_device = to_view(numbers);
    const auto view = map.modify_device();
    const U64 salt = random();
    Kokkos::parallel_for(
        operations, KOKKOS_LAMBDA(std::size_t i) {
          const K key = key_from<K>(on_device(i));
          switch (hash_of(salt, on_device(i)) % 4) {
            case 0: view.insert(key, V(round)); break;
            case 1: view.insert_or_assign(key, V(round)); break;
            case 2: view.insert_or_update(key, V(i), Plus()); break;
            default: view.erase(key);
          }
        });
    for (std::size_t i = 0; i < operations; ++i) {
      const K key = key_from<K>(numbers[i]);
      switch (hash_of(salt, numbers[i]) % 4) {
        case 0: expected.emplace(key, V(round)); break;
        case 1: expected.insert_or_assign(key, V(round)); break;
        case 2: add_to(expected, key, V(i), Plus()); break;
        default: expected.erase(key);
      }
    }
    EXPECT_TRUE(contains_the_same(map, expected, counting<K>(operations)));
    EXPECT_TRUE(to_std(map) == expected);
  }
  map.clear();
  EXPECT_EQ(map.size(), 0U);
}

TEST(KeyedProperty, ConcurrentMapsAgreeWithStdMap) {
  for_random_inputs(4, 20'000, compare_updates<U64, U64>);
  for_random_inputs(4, 20'000, compare_updates<U32, U32>);
  for_random_inputs(4, 20'000, compare_updates<Padded, Wide>);
}

void compare_row_updates(Random& random, std::size_t operations, int shape) {
  ConcurrentDict<U32, U32> dict;
  RowMap expected;
  for (U32 round = 0; round < 6; ++round) {
    SCOPED_TRACE(detail::text("round ", round));
    if (random() % 2 == 0)
      dict = make_concurrent("again", make_dict("fixed", dict), operations, 3 * operations);
    else
      dict.reserve(dict.size() + operations, dict.value_count() + 3 * operations);
    const auto keys = random_keys<U32>(random, operations, shape);
    const auto on_device = to_view(keys);
    const auto view = dict.modify_device();
    Kokkos::parallel_for(
        operations, KOKKOS_LAMBDA(std::size_t i) {
          const U32 key = on_device(i), row = key + round;
          if (hash_of(round, key) % 3 == 0)
            view.erase(key);
          else
            view.insert(key, row % 4, [&](std::size_t j) { return 10 * row + j; });
        });
    for (const U32 key : keys) {
      if (hash_of(round, key) % 3 == 0)
        expected.erase(key);
      else
        expected.emplace(key, short_row(key + round));
    }
    EXPECT_TRUE(to_std(dict) == expected);
  }
}

TEST(KeyedProperty, ConcurrentDictsAgreeWithStdMap) {
  for_random_inputs(7, 10'000, compare_row_updates);
}

}  // namespace theca::test::keyed
