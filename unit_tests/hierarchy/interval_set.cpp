// The set that holds a mirror's marks, against a flag for each byte.
#include "hierarchy/interval_set.hpp"

#include <algorithm>
#include <optional>
#include <random>

#include "support/test.hpp"

namespace theca::test::interval_set {

using detail::Interval;
using detail::IntervalSet;
using detail::Offset;

constexpr Offset bytes = 8000;
using Flags = std::vector<char>;

void fill(Flags& flags, Interval interval, char value) {
  std::fill(flags.begin() + interval.begin, flags.begin() + interval.end, value);
}

testing::AssertionResult holds(const IntervalSet& set, const Flags& flags) {
  Flags found(bytes);
  std::optional<Offset> end;
  for (const Interval interval : set) {
    if (interval.empty() || end >= interval.begin)
      return testing::AssertionFailure() << "the intervals touch at " << interval.begin;
    fill(found, interval, 1);
    end = interval.end;
  }
  return testing::AssertionResult(found == flags && set.empty() == !end);
}

TEST(IntervalSet, AgreesWithAFlagForEachByte) {
  for (int seed = 0; seed < seed_count(2); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const auto pick = [&] {
      const Offset begin = random() % bytes, longest = random() % 300 == 0 ? bytes : 4;
      return Interval{begin, std::min(bytes, begin + random() % longest)};
    };
    IntervalSet set;
    Flags flags(bytes);
    for (int step = 0; step < 3000; ++step) {
      const Interval interval = pick();
      if (step % 100 == 0) {
        IntervalSet many;
        for (int i = 0; i < 700; ++i) many.insert(pick() & Interval{step % 7 * 1000U, bytes});
        const std::vector<Interval> list = many.list();
        set.make_room_for(list);
        set.insert_in_room(list);
        for (const Interval added : list) fill(flags, added, 1);
      } else {
        const bool inserts = random() % 3 == 0;
        inserts ? set.insert(interval) : set.erase(interval);
        fill(flags, interval, inserts ? 1 : 0);
      }
      if (step % 10 == 0) {
        ASSERT_TRUE(holds(set, flags)) << step;
      }

      const Interval asked = pick();
      const auto first = flags.begin() + asked.begin, last = flags.begin() + asked.end;
      Offset outside = 0;
      set.for_each_gap(asked, [&](Interval gap) { outside += gap.size(); });
      ASSERT_EQ(outside, std::count(first, last, 0));
      ASSERT_EQ(set.first_common(asked).value_or(asked.end),
                std::find(first, last, 1) - flags.begin());
      ASSERT_TRUE(asked.empty() || set.contains(asked) == (outside == 0));
    }
  }
}

}  // namespace theca::test::interval_set
