#include <theca/core/pool.hpp>
#include <theca/dict/convert.hpp>
#include <theca/dict/entries.hpp>
#include <theca/dict/lookup.hpp>

#include "dict/support.hpp"
#include "support/failures.hpp"
#include "support/tools.hpp"

namespace theca::test::keyed {

/// Without the pool, every array is an allocation of its own.
class KeyedOutOfMemory : public testing::Test {
  WithoutPool without_pool_;
};

TEST_F(KeyedOutOfMemory, BuildsLeakNothing) {
  const auto keys = counting<U32>(5000);
  const auto rows = short_rows(keys.size());
  const auto structs = counting<Padded>(100);
  const auto wide = counting<Wide>(100);
  EXPECT_TRUE(survives_failed_allocations([&] { make_map("map", keys, keys); }));
  EXPECT_TRUE(survives_failed_allocations([&] { make_map("map", structs, wide, keep_last); }));
  EXPECT_TRUE(survives_failed_allocations([&] { make_dict("dict", keys, rows); }));
  EXPECT_TRUE(survives_failed_allocations([&] { make_dict("dict", keys, rows, concatenate); }));
  EXPECT_TRUE(survives_failed_allocations([&] {
    Workspace workspace;
    group_by_key("groups", keys, keys, &workspace);
  }));
}

TEST_F(KeyedOutOfMemory, ReadingLeavesAContainerWhole) {
  const auto keys = counting<U32>(50);
  const auto map = make_map("map", keys, keys);
  const auto dict = make_dict("dict", keys, short_rows(50));
  const Kokkos::View<U32*> found("found", 50);
  const auto read = [&] {
    find(map, keys, found, 0);
    find(dict, keys);
    keys_of(map);
    values_of(map);
    keys_of(dict);
    make_map("again", make_concurrent("open", map, 1));
    make_dict("again", make_concurrent("open", dict, 1, 1));
    make_dict("again", keys, dict.rows()).sync_host();
  };
  EXPECT_TRUE(survives_failed_allocations(read, [&] {
    EXPECT_EQ(lookup(map.view_device(), 7), 7);
    EXPECT_EQ(to_vector(find(dict, std::vector<U32>{7}).values()), short_row(7));
  }));
  EXPECT_EQ(to_std(dict).at(7), short_row(7));
}

TEST_F(KeyedOutOfMemory, AFailedReserveKeepsTheEntries) {
  const auto keys = counting<U32>(50);
  auto map = make_concurrent("map", make_map("map", keys, keys), 0);
  const auto entries = to_std(map);
  EXPECT_TRUE(survives_failed_allocations([&] { map.reserve(500); },
                                          [&] { EXPECT_EQ(to_std(map), entries); }));
  EXPECT_EQ(map.capacity(), 500U);

  auto dict = make_concurrent("dict", make_dict("dict", keys, short_rows(50)), 0, 0);
  const auto rows = to_std(dict);
  EXPECT_TRUE(survives_failed_allocations([&] { dict.reserve(500, 900); },
                                          [&] { EXPECT_EQ(to_std(dict), rows); }));
  EXPECT_EQ(to_std(dict), rows);
}

}  // namespace theca::test::keyed
