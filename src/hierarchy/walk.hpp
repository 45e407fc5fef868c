#pragma once
// What a part of a hierarchy reaches, and whether the host still looks as the Layout says.

#include <span>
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

/// The bytes of some slots.
IntervalSet offsets_of(const Layout& layout, std::span<const Site> sites);

/// The roots and all that they reach, links aside. It does not enter `excluded`.
Reach walk(const Layout& layout, const IntervalSet& roots, Source source,
           const IntervalSet& excluded = {});

/// The same by the layout alone, and at once if the whole root object is among the roots.
IntervalSet reach_in_layout(const Layout& layout, const IntervalSet& roots,
                            const IntervalSet& excluded = {});

/// Checks the slots that lead from the root object to `parts`, from the top down. The region is
/// what lies under a changed one, whose host memory may be gone.
Reach check_ancestors(const Layout& layout, const IntervalSet& parts);

}  // namespace theca::detail
