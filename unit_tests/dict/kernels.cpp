// The steps of a build that have one form for a GPU's team and another for a CPU's thread. A team
// of one runs both on the host.

#include <theca/dict/build/group_keys.hpp>
#include <theca/dict/build/table.hpp>

#include <algorithm>
#include <cstring>
#include <memory>

#include "dict/support.hpp"

namespace theca::test::keyed {

using Host = Kokkos::DefaultHostExecutionSpace;
using Records = std::vector<detail::Record<U64>>;

/// Each record's payload is its position. A `shift` crowds the codes together.
Records records_for(const std::vector<U64>& keys, unsigned shift) {
  Records records;
  for (const U64 key : keys) records.push_back({detail::mix(key) >> shift, records.size()});
  return records;
}

struct StoreGroups {
  detail::Record<U64>* groups;
  KOKKOS_FUNCTION void operator()(unsigned g, U64 code, unsigned i) const { groups[g] = {code, i}; }
};

template <template <class, class> class Order>
void check_leaf(Records records) {
  using Team = detail::Team<Host, 1>;
  const Team team{0, 0};
  const auto scratch = std::make_unique<typename Order<Team, U64>::Scratch>();
  const auto count = static_cast<unsigned>(records.size());
  std::vector<U64> payloads(count);
  Records groups(count);
  Order<Team, U64> order(team, *scratch, {{0, count}, 0, 0}, records.data());
  groups.resize(order.visit(detail::StoreValues<U64>{payloads.data()}, StoreGroups{groups.data()}));

  std::stable_sort(records.begin(), records.end(), [](auto a, auto b) { return a.code < b.code; });
  std::size_t wrong = 0, group = 0;
  for (unsigned i = 0; i < count; ++i) {
    wrong += payloads[i] != records[i].payload;
    if (i > 0 && records[i].code == records[i - 1].code) continue;
    wrong += groups.at(group).code != records[i].code || groups.at(group).payload != i;
    ++group;
  }
  EXPECT_EQ(wrong, 0U);
  EXPECT_EQ(groups.size(), group);
}

TEST(BuildKernels, OrderALeafStably) {
  std::mt19937_64 random(1);
  for (const std::size_t size : {1, 2, 3, 300, 4096})
    for (int shape = 0; shape < shapes; ++shape) {
      SCOPED_TRACE(detail::text("size ", size, ", shape ", shape));
      const auto records = records_for(random_keys<U64>(random, size, shape), size == 300 ? 20 : 0);
      check_leaf<detail::LeafOrder>(records);
      check_leaf<detail::LeafOrderByThread>(records);
    }
}

/// The words of a table of one part: its buckets, its directory and its size. None if it failed.
template <template <class, class, class, class> class Pack>
std::vector<U64> packed_words(const Records& records) {
  using namespace detail;
  const std::size_t size = records.size();
  std::vector<PackedBucket<U64>> buckets(buckets_for(size));
  std::vector<DirectoryLine> lines(
      min_of<std::size_t>(part_lines, ceil_div(size * part_lines, part_mean)));
  U64 report[2] = {};
  launch_teams("test::pack", Host(), 1,
               Pack<Host, U64, RecordsAt<U64>, SortedParts>{{{records.data()},
                                                             {nullptr, size},
                                                             nullptr,
                                                             lines.data(),
                                                             buckets.data(),
                                                             static_cast<U32>(lines.size()),
                                                             report,
                                                             report + 1}});
  if (report[1] != 0) return {};
  std::vector<U64> words(8 * buckets.size() + 2 * lines.size() + 1, report[0]);
  std::memcpy(words.data(), buckets.data(), 64 * buckets.size());
  std::memcpy(&words[8 * buckets.size()], lines.data(), 16 * lines.size());
  return words;
}

TEST(BuildKernels, PackAPartAlike) {
  for (std::size_t size = 1; size <= detail::part_most; size += 1 + size / 4)
    for (const unsigned shift : {0, 1, 7}) {
      SCOPED_TRACE(detail::text("size ", size, ", shift ", shift));
      Records records = records_for(counting<U64>(size), shift);
      const auto words = packed_words<detail::PackByTeam>(records);
      EXPECT_FALSE(words.empty());
      EXPECT_TRUE(packed_words<detail::PackByThread>(records) == words);
      records.push_back(records[size / 2]);
      EXPECT_TRUE(packed_words<detail::PackByTeam>(records).empty());
      EXPECT_TRUE(packed_words<detail::PackByThread>(records).empty());
    }
}

}  // namespace theca::test::keyed
