#include <theca/core/bits.hpp>
#include <theca/core/team.hpp>

#include "support/test.hpp"

namespace theca::test::teams {

KERNEL_TEST(Bits, AgreeInKernels) {
  const auto count = KOKKOS_LAMBDA {
    return detail::popcount(0xf0000000000000f1U) + 100 * detail::countl_zero(5) +
           10'000 * detail::popcount(detail::bit_cast<std::uint32_t>(1.0F));
  };
  EXPECT_EQ(kernel_value(count), 76'109);
  EXPECT_EQ(detail::countl_zero(0), 64U);
}

/// Team t writes the running sums of t + i.
struct RunningSums {
  using Team = detail::Team<Kokkos::DefaultExecutionSpace, 128>;
  static constexpr unsigned count = 100;
  struct Scratch {
    Team::ScanScratch scan;
  };
  unsigned* sums;

  KOKKOS_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    unsigned* const own = sums + team.index * (count + 1);
    const unsigned total = team.scan(
        count, scratch.scan, [&](unsigned i) { return static_cast<unsigned>(team.index) + i; },
        [&](unsigned i, unsigned before) { own[i] = before; });
    if (team.rank == Team::size - 1) own[count] = total;
  }
};

TEST(Team, ScansAcrossWarps) {
  const Kokkos::View<unsigned*> sums("sums", 3 * 101);
  detail::launch_teams("test::sums", Kokkos::DefaultExecutionSpace(), 3, RunningSums{sums.data()});
  std::vector<unsigned> expected;
  for (unsigned team = 0; team < 3; ++team)
    for (unsigned i = 0; i <= 100; ++i) expected.push_back(team * i + i * (i - 1) / 2);
  EXPECT_EQ(to_vector(sums), expected);
}

}  // namespace theca::test::teams
