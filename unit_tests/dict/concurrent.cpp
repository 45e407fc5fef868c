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

    const int wanted = 3 * capacity + 50;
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

KERNEL_TEST(ConcurrentMap, ShowsOnlyWholeEntriesWhileTheyChange) {
  ConcurrentMap<Padded, Wide> map("map", 5000);
  const auto view = map.modify_device();
  const auto reader = map.view_device();
  int torn = 0;
  Kokkos::parallel_reduce(
      20'000,
      KOKKOS_LAMBDA(U64 i, int& sum) {
        const auto hot = key_from<Padded>(i % 2);
        view.insert_or_assign(hot, Wide(i));
        const Wide seen = reader.value_or(hot, Wide(0));
        sum += !reader.contains(hot) || seen.parts[1] != 2 * seen.parts[0] ||
               seen.parts[2] != 3 * seen.parts[0];

        view.insert(key_from<Padded>(3 + i / 5), Wide(1 + (3 + i / 5) / 3));
        const std::size_t slot = hash_of(i, i) % view.slots();
        if (reader.occupied(slot) && reader.key_at(slot).id > 0)
          sum += reader.value_at(slot).parts[2] != 3 * (1 + reader.key_at(slot).id);
      },
      torn);
  EXPECT_EQ(torn, 0);
}

KERNEL_TEST(ConcurrentMap, ShowsAThreadItsOwnChangesThroughAReadOnlyView) {
  ConcurrentMap<U64, U64> map("map", 20'000);
  const auto view = map.modify_device();
  const auto reader = map.view_device();
  for (const bool erases : {false, true}) {
    map.clear();
    int wrong = 0;
    Kokkos::parallel_reduce(
        20'000,
        KOKKOS_LAMBDA(U64 i, int& sum) {
          const U64 other = hash_of(i, i) % 20'000;
          if (const U64* const value = reader.find(other)) sum += *value != other % 5;
          sum += reader.contains(i);
          view.insert(i, i % 5);
          sum += reader.value_or(i, 9) != i % 5;
          if (erases) sum += !view.erase(i) || reader.contains(i);
        },
        wrong);
    EXPECT_EQ(wrong, 0) << erases;
  }
}

/// Nine bytes, which fill no whole number of words.
using Odd = Kokkos::Array<unsigned char, 9>;

KERNEL_TEST(ConcurrentMap, ShowsAKeyInTheMiddleOfItsUpdate) {
  ConcurrentMap<U32, Odd> map("map", 1);
  const auto view = map.modify_device();
  const auto reader = map.view_device();
  const auto probe = KOKKOS_LAMBDA {
    view.insert(7, Odd{{1}});
    view.insert_or_update(7, Odd{}, [&](Odd value, const Odd&) {
      value[8] = 10 * reader.contains(7);
      return value;
    });
    const Odd seen = reader.value_or(7, Odd{});
    return seen[0] + seen[8];
  };
  EXPECT_EQ(kernel_value(probe), 11);
}

KERNEL_TEST(ConcurrentMap, RefusesAViewFromBeforeItGrew) {
  ConcurrentMap<U32, U32> map("map", 1);
  const auto old = map.modify_device();
  map.reserve(100);
  run_kernel(KOKKOS_LAMBDA() { old.insert(1, 2); });
  EXPECT_TRUE(fails_with([&] { map.size(); }, {"\"map\"", "Take a new view"}));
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
  const auto reader = dict.view_device();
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
        const Span<const U32> row = reader[(key + 1) % keys];
        for (std::size_t j = 0; j < row.size(); ++j)
          sum += row[j] != (key + 1) % keys + 100 * row.size() + j;
        const std::size_t slot = i % reader.slots();
        if (reader.occupied(slot)) sum += reader.value_at(slot).empty();
      },
      broken);
  Kokkos::deep_copy(added, net);
  EXPECT_EQ(broken, 0);
  EXPECT_EQ(added, keys);
  EXPECT_EQ(dict.size(), std::size_t{keys});
}

KERNEL_TEST(ConcurrentDict, LeavesOutARefusedKeyAndTakesItLater) {
  ConcurrentDict<Padded, U32> dict("dict", 2, 4);
  const auto view = dict.modify_device();
  const auto probe = KOKKOS_LAMBDA {
    const auto key = key_from<Padded>(5);
    const auto seven = [](std::size_t) { return 7; };
    const auto is_refused = [&] { return view.insert(key, 100, seven).refused; };
    return is_refused() && !view.contains(key) && !view.erase(key) &&
           view.insert(key, 2, seven).first && !is_refused() && view.erase(key) && is_refused() &&
           view[key].empty() && view.insert(key, 1, seven).row[0] == 7;
  };
  EXPECT_EQ(kernel_value(probe), 1);
  EXPECT_TRUE(dict.overflowed());
  EXPECT_EQ(dict.size(), 1U);
  EXPECT_EQ(dict.value_count(), 1U);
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

KERNEL_TEST(ConcurrentMap, AppliesEachValueOfAnOperationThatIsNotAssociative) {
  ConcurrentMap<U32, U32> counts("counts", 3);
  ConcurrentMap<U32, Odd> locked("locked", 3);
  const auto narrow = counts.modify_device();
  const auto wide = locked.modify_device();
  Kokkos::parallel_for(
      600, KOKKOS_LAMBDA(int i) {
        narrow.insert_or_update(i % 3, 1, [](U32 old, U32) { return old + 1; });
        wide.insert_or_update(i % 3, Odd{{1}}, [](Odd old, const Odd&) {
          ++old[0];
          return old;
        });
      });
  EXPECT_EQ(lookup(narrow, 1), 200);
  EXPECT_EQ(kernel_value(KOKKOS_LAMBDA() { return wide.value_or(2, Odd{})[0]; }), 200);
}

KERNEL_TEST(ConcurrentMap, ANanHidesNoOtherValueFromAMinimum) {
  ConcurrentMap<int, float> least("least", 1);
  const auto view = least.modify_device();
  run_kernel(KOKKOS_LAMBDA { view.insert(0, 100); });
  Kokkos::parallel_for(
      32, KOKKOS_LAMBDA(int i) { view.insert_or_update(0, i == 0 ? NAN : 1.0F * i, Min()); });
  EXPECT_EQ(lookup(view, 0), 1);
}

struct Throws {
  template <class... Arguments>
  KOKKOS_FUNCTION U64 operator()(const Arguments&...) const {
#if THECA_GPU_PASS
    return 0;
#else
    detail::fail("no value");
#endif
  }
};

TEST(Concurrent, GoesOnAfterACallbackHasThrown) {
  ConcurrentDict<U32, U64> dict("dict", 2, 4);
  dict.sync_host();
  const auto rows = dict.modify_host();
  EXPECT_TRUE(fails_with([&] { rows.insert(1, 2, Throws()); }, {"no value"}));
  EXPECT_TRUE(rows.insert(1, 2, Identity()).first);

  ConcurrentMap<U32, Wide> map("map", 1);
  map.sync_host();
  const auto values = map.modify_host();
  values.insert(1, 5);
  EXPECT_TRUE(fails_with([&] { values.insert_or_update(1, 6, Throws()); }, {"no value"}));
  EXPECT_EQ(values.value_or(1, 0), Wide(5));
}

KERNEL_TEST(ConcurrentMap, UpdatesItsKeysAfterAnOverflow) {
  ConcurrentMap<U32, U32> map("map", 2000);
  count_firsts(map, 6000, 6000);
  EXPECT_TRUE(map.overflowed());
  const auto view = map.modify_device();
  Kokkos::parallel_for(
      6000, KOKKOS_LAMBDA(U32 key) {
        if (view.contains(key)) view.insert_or_update(key, 1, Plus());
      });
  EXPECT_FALSE(map.overflowed());
  for (const auto& [key, value] : to_std(map)) ASSERT_EQ(value, key + 1);
}

KERNEL_TEST(ConcurrentDict, NamesARefusedRowAndKeepsNoRoomForIt) {
  ConcurrentDict<U32, U64> dict("dict", 10, 100);
  const auto view = dict.modify_device();
  const auto probe = KOKKOS_LAMBDA {
    return view.insert(1, 50, Identity()).first && view.insert(2, 70, Identity()).refused &&
           view.insert(3, 50, Identity()).first && view[1][49] == 49;
  };
  EXPECT_EQ(kernel_value(probe), 1);
  EXPECT_TRUE(fails_with([&] { dict.size(); }, {"10 rows of 100 values", "length 70"}));
}

struct Twin {
  U32 id;
  KOKKOS_FUNCTION U64 hash() const { return 0; }
  KOKKOS_FUNCTION bool operator==(const Twin& other) const { return id == other.id; }
};

TEST(ConcurrentMap, BlamesAHashThatManyKeysShare) {
  ConcurrentMap<Twin, U32> map("map", 10'000);
  map.sync_host();
  const auto view = map.modify_host();
  for (U32 id = 0; view.insert({id}, id).first;) ++id;
  EXPECT_TRUE(fails_with([&] { map.sync_host(); }, {"\"map\"", "the same hash"}));
}

}  // namespace theca::test::keyed
