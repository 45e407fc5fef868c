#pragma once
// Whether the host's pointers and lengths are still as the Layout says.

#include <vector>

#include "hierarchy/layout.hpp"

namespace theca::detail {

/// Some bytes, and the slots on the way to them that lead elsewhere than they did.
struct Reach {
  IntervalSet region;
  std::vector<Site> changed;
};

/// Adds such slots within `offsets`. The arrays there must still exist, unless it `stops` after the
/// first that has one.
void find_changed(const Layout& layout, Interval offsets, bool stops, std::vector<Site>& changed);

/// Adds the cursors in the arrays that have changed, which may now belong elsewhere.
void add_cursors(const Layout& layout, std::vector<Site>& changed);

/// Whether there is none at all.
bool is_intact(const Layout& layout);

/// Checks the slots that lead from the root object to `parts`, from the top down. The region is
/// what lies under a changed one, whose host memory may be gone.
Reach check_ancestors(const Layout& layout, const IntervalSet& parts);

}  // namespace theca::detail
