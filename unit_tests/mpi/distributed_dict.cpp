#include <cstdlib>
#include <map>
#include <random>

#include "mpi/world.hpp"

namespace theca::test::distributed {

using Rows = std::vector<std::vector<int>>;

struct Entries {
  std::vector<long> keys;
  std::vector<int> values;
};

/// Any rank can work out those of any other. Rank 1 has none.
Entries entries_of(int rank, std::size_t count, long key_range) {
  std::mt19937 random(rank);
  Entries entries;
  for (std::size_t i = 0; i < (rank == 1 ? 0 : count); ++i) {
    entries.keys.push_back(static_cast<long>(random()) % key_range);
    entries.values.push_back(static_cast<int>(random() % 1000));
  }
  return entries;
}

TEST(DistributedDict, AgreesWithAMapOfAllRanksEntries) {
  for (const auto& [count, key_range] : {std::pair{0, 1}, {3, 1}, {20'000, 9000}}) {
    std::map<long, std::vector<int>> model;
    for (int rank = 0; rank < ranks(); ++rank) {
      const Entries entries = entries_of(rank, count, key_range);
      for (std::size_t i = 0; i < entries.keys.size(); ++i)
        model[entries.keys[i]].push_back(entries.values[i]);
    }
    const Entries mine = entries_of(my_rank(), count, key_range);
    const auto dict = group_by_key(MPI_COMM_WORLD, "groups", to_view(mine.keys), mine.values);
    EXPECT_EQ(dict.size(), model.size());
    EXPECT_EQ(dict.local().size(), std::count_if(model.begin(), model.end(), [](const auto& entry) {
                                     return static_cast<int>(owner_of(entry.first, ranks())) ==
                                            my_rank();
                                   }) + std::size_t{0});

    const std::vector<long> wanted = entries_of(last_rank() - my_rank(), 5000, 2 * key_range).keys;
    Rows expected;
    std::vector<bool> present;
    for (const long key : wanted) {
      present.push_back(model.contains(key));
      expected.push_back(present.back() ? model[key] : std::vector<int>());
    }
    EXPECT_EQ(to_vectors(dict.find(wanted)), expected);
    const auto found =
        Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), dict.contains(wanted));
    EXPECT_EQ(std::vector<bool>(found.data(), found.data() + found.size()), present);
  }
}

TEST(DistributedDict, RepeatsAcrossRanksFollowTheRule) {
  const std::vector<long> keys{-1, my_rank()};
  const auto rows = make_ragged("rows", Rows{{my_rank()}, {}});
  const auto dict = make_dict(MPI_COMM_WORLD, "last", keys, rows, keep_last);
  EXPECT_EQ(dict.size(), ranks() + 1U);
  EXPECT_EQ(to_vectors(dict.find(std::vector<long>{0, -1})), (Rows{{}, {last_rank()}}));
  if (ranks() == 1) return;
  EXPECT_TRUE(
      fails_with([&] { make_dict(MPI_COMM_WORLD, "unique", keys, rows); }, {"on rank", "unique"}));
}

TEST(DistributedDict, AnErrorOnOneRankIsRaisedOnAll) {
  const std::vector<long> keys{1, 2};
  const std::vector<int> values(my_rank() == last_rank() ? 1 : 2);
  EXPECT_TRUE(fails_with([&] { group_by_key(MPI_COMM_WORLD, "short", keys, values); },
                         {"on rank " + std::to_string(last_rank()), "short"}));
  if (ranks() == 1) return;
  const auto dict = group_by_key(MPI_COMM_WORLD, "dict", keys, std::vector{3, 4});
  EXPECT_TRUE(
      fails_with([&] { my_rank() == 0 ? void(dict.find(keys)) : void(dict.contains(keys)); },
                 {"the call is contains", "on rank 0 it is find"}));
  const auto other = group_by_key(MPI_COMM_WORLD, "dict", keys, std::vector{5, 6});
  EXPECT_TRUE(fails_with([&] { (my_rank() == 0 ? dict : other).find(keys); },
                         {"find in dictionary", "must make the same call"}));
}

/// One row crosses to its owner and back, in more than one round of staging or one message.
KERNEL_TEST(DistributedDict, LongRows) {
  const std::size_t length = std::getenv("THECA_LARGE_TESTS") ? (1 << 29) + 5 : 5'000'001;
  long key = 0;
  while (owner_of(key, ranks()) != last_rank()) ++key;
  const std::vector<long> keys(my_rank() == 0 ? 1 : 0, key);
  const auto rows = make_ragged<int>(
      "rows", keys.size(), KOKKOS_LAMBDA(std::size_t) { return length; },
      KOKKOS_LAMBDA(std::size_t, std::size_t j) { return static_cast<int>(j); });
  const auto values = make_dict(MPI_COMM_WORLD, "long", keys, rows).find(keys).values();
  std::size_t right = 0;
  Kokkos::parallel_reduce(
      "test::check", values.size(),
      KOKKOS_LAMBDA(std::size_t j, std::size_t & sum) { sum += values(j) == static_cast<int>(j); },
      right);
  EXPECT_EQ(right, keys.size() * length);
}

}  // namespace theca::test::distributed
