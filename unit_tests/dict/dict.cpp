#include <theca/dict/entries.hpp>
#include <theca/dict/lookup.hpp>
#include <theca/dict/make_dict.hpp>
#include <theca/dict/make_map.hpp>

#include "dict/support.hpp"
#include "support/tools.hpp"

namespace theca::test::keyed {

static_assert(detail::Container<Dict<U64, U64>>);

TEST(Dict, SeparatesLongRowsWhoseCodesDifferInTheLastBit) {
  constexpr U32 size = 10'000;
  std::vector<U32> keys;
  RowMap expected;
  for (U32 i = 0; i < size; ++i) {
    keys.push_back(detail::decode<U32>(i % 2, detail::seed_for(size, 1)));
    expected[keys.back()].push_back(i);
  }
  EXPECT_TRUE(to_std(group_by_key("groups", keys, counting<U32>(size))) == expected);
}

TEST(Dict, SeparatesCodesThatShareManyBits) {
  constexpr U64 size = 300;
  for (const unsigned shift : {0, 30}) {
    std::vector<U64> keys;
    std::map<U64, std::vector<U64>> expected;
    for (U64 i = 0; i < size; ++i) {
      keys.push_back(detail::decode<U64>(i * i % 17 << shift, detail::seed_for(size, 1)));
      expected[keys.back()].push_back(i);
    }
    EXPECT_TRUE(to_std(group_by_key("groups", keys, counting<U64>(size))) == expected) << shift;
  }
}

TEST(Dict, AppliesEachRuleToRows) {
  const std::vector<U32> keys{7, 8, 7, 9, 8, 7};
  const auto rows = short_rows(6);
  EXPECT_EQ(to_std(make_dict("first", keys, rows, keep_first)),
            (RowMap{{7, {}}, {8, {10}}, {9, {30, 31, 32}}}));
  EXPECT_EQ(to_std(make_dict("last", keys, rows, keep_last)),
            (RowMap{{7, {50}}, {8, {}}, {9, {30, 31, 32}}}));
  EXPECT_EQ(to_std(make_dict("joined", keys, rows, concatenate)),
            (RowMap{{7, {20, 21, 50}}, {8, {10}}, {9, {30, 31, 32}}}));
  EXPECT_TRUE(fails_with([&] { make_dict("dict", keys, rows); }, {"of \"dict\" is repeated"}));
  EXPECT_TRUE(fails_with([&] { make_dict("dict", keys, short_rows(2)); }, {"6 keys and 2 rows"}));
  EXPECT_TRUE(to_std(make_dict("none", counting<U32>(0), short_rows(0))).empty());
  EXPECT_TRUE(to_std(Dict<U32, U32>()).empty());
}

KERNEL_TEST(Dict, TellsAnEmptyRowFromAnAbsentKey) {
  const auto dict = make_dict("dict", counting<U32>(4), short_rows(4));
  const auto view = dict.view_device();
  const auto probe = KOKKOS_LAMBDA {
    return view[0].empty() && view.contains(0) && view[4].empty() && !view.contains(4);
  };
  EXPECT_EQ(kernel_value(probe), 1);

  const auto found = find(dict, std::vector<U32>{2, 4, 0, 1, 2});
  EXPECT_EQ(to_vector(found.offsets()), (std::vector<std::size_t>{0, 2, 2, 2, 3, 5}));
  EXPECT_EQ(to_vector(found.values()), (std::vector<U32>{20, 21, 10, 20, 21}));
}

KERNEL_TEST(Dict, IsEnumeratedOnHostAndDevice) {
  auto dict = group_by_key("doubles", counting<U32>(10),
                           std::vector<U32>{0, 2, 4, 6, 8, 10, 12, 14, 16, 18});
  const auto view = dict.view_device();
  int on_device = 0, on_host = 0;
  Kokkos::parallel_reduce(
      view.slots(),
      KOKKOS_LAMBDA(std::size_t slot, int& sum) {
        if (view.occupied(slot)) sum += 10'000 + 100 * view.key_at(slot) + view.value_at(slot)[0];
      },
      on_device);
  dict.sync_host();
  for (const auto [key, row] : dict.view_host()) on_host += 10'000 + 100 * key + row[0];
  EXPECT_EQ(on_device, 104'590);  // 10 entries, key sum 45, value sum 90
  EXPECT_EQ(on_host, 104'590);

  const auto keys = to_vector(keys_of(dict)), values = to_vector(dict.rows().values());
  for (std::size_t row = 0; row < 10; ++row) EXPECT_EQ(values.at(row), 2 * keys.at(row));
}

KERNEL_TEST(Dict, SurvivesRoundTripsAndOwnsItsRows) {
  auto source = short_rows(100);
  auto dict = make_dict("dict", counting<U32>(100), source);
  const RowMap original = to_std(dict);
  Kokkos::deep_copy(source.modify_values(), 0);
  const auto before = live_bytes();
  for (int trip = 0; trip < 1000; ++trip) {
    const auto view = dict.modify_device();
    run_kernel(KOKKOS_LAMBDA() { ++view[7][2]; });
    dict.sync_host();
    --dict.modify_host()[7][2];
    dict.sync_device();
  }
  EXPECT_EQ(live_bytes(), before);
  EXPECT_EQ(to_std(dict), original);
  dict.modify_host();
  EXPECT_TRUE(fails_with([&] { dict.view_device(); }, {"\"dict\" is stale"}));
}

#ifdef KOKKOS_ENABLE_CUDA
KERNEL_TEST(Dict, WorksInOrderOnTheCallersInstance) {
  const auto exec = Kokkos::Experimental::partition_space(Kokkos::Cuda(), std::vector{1, 1})[1];
  const Kokkos::View<U32*> keys("keys", 100'000), found("found", 100'000);
  Kokkos::parallel_for(
      Kokkos::RangePolicy<>(exec, 0, keys.size()), KOKKOS_LAMBDA(int i) { keys(i) = i / 4; });
  EXPECT_EQ(group_by_key(exec, "groups", keys, keys).size(), 25'000U);
  const auto map = make_map(exec, "map", keys, keys, combine(Plus()));
  {
    const Activity activity;
    find(exec, map, keys, found, 0);
    EXPECT_EQ(activity.global_fences, 0);
  }
  EXPECT_EQ(to_vector(found).back(), 4 * 24'999U);
}
#endif

TEST(Dict, LabelsAllItsWork) {
  const auto keys = to_view(counting<U32>(5000));
  const auto rows = short_rows(5000);
  const Activity activity;
  group_by_key("groups", keys, keys);
  make_dict("dict", keys, rows);
  make_map("map", keys, keys, combine(Plus()));
  EXPECT_GT(activity.kernels.size(), 10U);
  for (const auto& labels : {activity.kernels, activity.allocations})
    for (const std::string& label : labels)
      EXPECT_TRUE(label.starts_with("theca::") || label.starts_with("Kokkos::")) << label;
}

}  // namespace theca::test::keyed
