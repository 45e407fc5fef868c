#pragma once
// What a part of a hierarchy reaches, and whether the host still looks as the Layout says.

#include <vector>

#include "hierarchy/layout.hpp"

namespace theca::detail {

enum class Source {
  layout,  // follow the blocks, and read nothing on the host
  host,    // follow a block only once its slot is seen to be unchanged
};

struct Reach {
  IntervalSet region;
  std::vector<Site> changed;
};

/// The roots and all that they reach, links aside. It does not enter `excluded`.
Reach walk(const Layout& layout, const IntervalSet& roots, Source source,
           const IntervalSet& excluded = {});

/// Checks the slots that lead from the root object to `parts`, from the top down. The region is
/// what lies under a changed one, whose host memory may be gone.
Reach check_ancestors(const Layout& layout, const IntervalSet& parts);

}  // namespace theca::detail
