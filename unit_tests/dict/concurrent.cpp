#include <theca/dict/convert.hpp>

#include "dict/support.hpp"
#include "support/tools.hpp"

namespace theca::test::keyed {

static_assert(detail::Container<ConcurrentMap<U64, U64>>);
static_assert(detail::Container<ConcurrentDict<U64, U64>>);

/// How many of `threads` threads are first, when thread i inserts key `first + i % keys`.
template <class K, class V>
int count_firsts(ConcurrentMap<K, V> map, int threads, int keys, int first = 0) {
  const auto view = map.modify_device();
  int firsts = 0;
  Kokkos::parallel_reduce(
      threads,
      KOKKOS_LAMBDA(int i, int& sum) {
        sum += view.insert(key_from<K>(first + i % keys), V(first + i % keys)).first;
      },
      firsts);
  return firsts;
}

KERNEL_TEST(ConcurrentMap, StoresAKeyOnceHoweverManyThreadsInsertIt) {
  ConcurrentMap<U64, U64> map("map", 7500);
  EXPECT_EQ(count_firsts(map, 5 * 7500, 7500), 7500);
  EXPECT_EQ(map.size(), 7500U);

  const auto view = map.modify_device();
  for (int round = 0; round < 20; ++round) {
    int erased = 0;
    Kokkos::parallel_reduce(
        5000, KOKKOS_LAMBDA(int i, int& sum) { sum += view.erase(i % 10); }, erased);
    EXPECT_EQ(erased, 10);
    EXPECT_EQ(lookup(view, 3), -1);
    EXPECT_EQ(count_firsts(map, 5000, 10), 10);
  }
  EXPECT_EQ(to_std(map).size(), 7500U);
}

TEST(ConcurrentMap, ReportsThatItIsFullAndGrows) {
  for (const int capacity : {0, 1, 100, 20'000}) {
    ConcurrentMap<U32, U32> map("small", capacity);
    if (capacity > 0) count_firsts(map, capacity, capacity);
    EXPECT_FALSE(map.overflowed());
    EXPECT_EQ(lookup(map.view_device(), 1 << 30), -1);

    const int wanted = 2 * capacity + 50;
    const int stored = capacity + count_firsts(map, wanted, wanted);
    EXPECT_TRUE(fails_with([&] { map.size(); }, {"\"small\" is full", "reserve()"}));
    EXPECT_EQ(map.size(), static_cast<std::size_t>(stored));
    EXPECT_EQ(lookup(map.view_device(), 1 << 30), -1);

    count_firsts(map, wanted, wanted);
    EXPECT_TRUE(map.overflowed());
    const int before = static_cast<int>(map.size());
    map.reserve(wanted);
    EXPECT_EQ(count_firsts(map, wanted, wanted), wanted - before);
    EXPECT_EQ(to_std(map).at(wanted - 1), static_cast<U32>(wanted - 1));
  }
  EXPECT_TRUE(fails_with([] { ConcurrentMap<U32, U32>("huge", ~U64{0}); }, {"limit of 2^33"}));
}

TEST(ConcurrentMap, NeverHidesARefusedInsert) {
  ConcurrentMap<U32, U32> map;
  count_firsts(map, 50, 50);
  EXPECT_TRUE(fails_with([&] { map.view_device(); }, {"is full"}));
  count_firsts(map, 50, 50);
  EXPECT_TRUE(fails_with([&] { map.sync_host(); }, {"is full"}));
  count_firsts(map, 50, 50);
  EXPECT_TRUE(fails_with([&] { make_map("fixed", map); }, {"is full"}));
  count_firsts(map, 50, 50);
  testing::internal::CaptureStderr();
  map = {};
  EXPECT_NE(testing::internal::GetCapturedStderr().find("is full"), std::string::npos);
}

TEST(ConcurrentMap, ReservesNoKey) {
  ConcurrentMap<U64, U64> map("map", 4);
  map.sync_host();
  const U64 seed = detail::Internals::contents(map).layout(detail::Side::host).seed;
  std::map<U64, U64> expected;
  const auto view = map.modify_host();
  for (U64 code = 0; code < 4; ++code) {
    const auto key = detail::decode<U64>(code, seed);
    EXPECT_FALSE(view.contains(key));
    EXPECT_TRUE(view.insert(key, 9).first && view.erase(key) && view.insert(key, code).first);
    expected.emplace(key, code);
  }
  map.sync_device();
  EXPECT_TRUE(to_std(map) == expected);
}

/// Each round runs random operations in one kernel. Those on one key are of one kind, so their
/// order does not matter.
template <class K, class V>
void compare_random_rounds(unsigned seed) {
  constexpr std::size_t operations = 3000;
  std::mt19937_64 random(seed);
  ConcurrentMap<K, V> map("map", 0);
  std::map<K, V> expected;
  for (U64 round = 0; round < 3 * shapes; ++round) {
    if (round % 3 == 0) map.reserve(expected.size() + 3 * operations);
    if (round == 10) map = make_concurrent("again", make_map("fixed", map), 3 * operations);
    const auto numbers = random_keys<U64>(random, operations, static_cast<int>(round % shapes));
    const auto on_device = to_view(numbers);
    const auto view = map.modify_device();
    Kokkos::parallel_for(
        operations, KOKKOS_LAMBDA(std::size_t i) {
          const K key = key_from<K>(on_device(i));
          switch (hash_of(round, on_device(i)) % 4) {
            case 0: view.insert(key, V(round)); break;
            case 1: view.insert_or_assign(key, V(round)); break;
            case 2: view.insert_or_update(key, V(i), Plus()); break;
            default: view.erase(key);
          }
        });
    for (std::size_t i = 0; i < operations; ++i) {
      const K key = key_from<K>(numbers[i]);
      switch (hash_of(round, numbers[i]) % 4) {
        case 0: expected.emplace(key, V(round)); break;
        case 1: expected.insert_or_assign(key, V(round)); break;
        case 2: add_to(expected, key, V(i), Plus()); break;
        default: expected.erase(key);
      }
    }
    EXPECT_TRUE(contains_the_same(map, expected, counting<K>(operations))) << round;
    EXPECT_TRUE(to_std(map) == expected) << round;
  }
  map.clear();
  EXPECT_EQ(map.size(), 0U);
}

TEST(ConcurrentMap, AgreesWithStdMapOnRandomOperations) {
  compare_random_rounds<U64, U64>(1);
  compare_random_rounds<U32, U32>(2);
  compare_random_rounds<Padded, Wide>(3);
}

KERNEL_TEST(ConcurrentMap, UpdatesAtomicallyByAnyOperation) {
  ConcurrentMap<int, short> lowest("lowest", 3), highest("highest", 3), sums("sums", 3);
  const auto low = lowest.modify_device(), high = highest.modify_device();
  const auto sum = sums.modify_device();
  Kokkos::parallel_for(
      30'000, KOKKOS_LAMBDA(int i) {
        low.insert_or_update(i % 3, static_cast<short>(-i), Min());
        high.insert_or_update(i % 3, static_cast<short>(i), Max());
        sum.insert_or_update(i % 3, -1, Plus());
      });
  EXPECT_EQ(lookup(low, 1), -29'998);
  EXPECT_EQ(lookup(high, 0), 29'997);
  EXPECT_EQ(lookup(sum, 2), -10'000);
}

KERNEL_TEST(ConcurrentDict, ShowsOnlyWholeRowsWhileKeysComeAndGo) {
  constexpr int threads = 30'000, keys = 50;
  ConcurrentDict<U32, U32> dict("dict", threads, 7 * threads);
  const auto view = dict.modify_device();
  int broken = 0, added = 0;
  const Kokkos::View<int> net("net");
  Kokkos::parallel_reduce(
      threads,
      KOKKOS_LAMBDA(int i, int& sum) {
        const U32 key = hash_of(i, i) % keys, size = i % 7 + 1;
        if (i % 3 == 0 && view.erase(key)) Kokkos::atomic_add(&net(), -1);
        const auto mine =
            view.insert(key, size, [&](std::size_t j) { return key + 100 * size + j; });
        if (mine.first) Kokkos::atomic_add(&net(), 1);
        sum += mine.refused || mine.row.empty();
        const Span<U32> row = view[(key + 1) % keys];
        for (std::size_t j = 0; j < row.size(); ++j)
          sum += row[j] != (key + 1) % keys + 100 * row.size() + j;
      },
      broken);
  Kokkos::deep_copy(added, net);
  EXPECT_EQ(broken, 0);
  EXPECT_EQ(added, keys);
  EXPECT_EQ(dict.size(), std::size_t{keys});
}

/// Key i gets the row {i, i + 1, ...} of length i % 5.
void insert_rows(ConcurrentDict<U32, U32> dict, int keys) {
  const auto view = dict.modify_device();
  Kokkos::parallel_for(
      3 * keys, KOKKOS_LAMBDA(int thread) {
        const U32 i = thread % keys, row[] = {i, i + 1, i + 2, i + 3};
        view.insert(i, Span<const U32>(row, i % 5));
      });
}

TEST(ConcurrentDict, ReportsAFullPoolGrowsAndConverts) {
  ConcurrentDict<U32, U32> dict("rows", 1000, 100);
  insert_rows(dict, 1000);
  EXPECT_TRUE(fails_with([&] { dict.size(); }, {"\"rows\" is full", "100 values"}));
  EXPECT_LT(dict.size(), 1000U);
  dict.reserve(1000, 2000);
  insert_rows(dict, 1000);
  EXPECT_EQ(dict.value_count(), 2000U);

  dict = make_concurrent("again", make_dict("fixed", dict), 5, 10);
  insert_rows(dict, 1005);
  std::map<U32, std::vector<U32>> expected;
  for (U32 i = 0; i < 1005; ++i) {
    expected[i].resize(i % 5);
    std::iota(expected[i].begin(), expected[i].end(), i);
  }
  EXPECT_TRUE(to_std(dict) == expected);
  EXPECT_TRUE(to_std(make_dict("fixed", dict)) == expected);
}

}  // namespace theca::test::keyed
