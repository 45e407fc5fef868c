#pragma once
// What a part of a hierarchy reaches.

#include <span>

#include "hierarchy/changes.hpp"
#include "hierarchy/layout.hpp"

namespace theca::detail {

enum class Source {
  layout,  // follow the blocks, and read nothing on the host
  host,    // follow a block only once its slot is seen to be unchanged
};

/// The bytes of some slots.
IntervalSet offsets_of(const Layout& layout, std::span<const Site> sites);

/// The roots and all that they reach, links aside. It does not enter `excluded`.
Reach walk(const Layout& layout, const IntervalSet& roots, Source source,
           const IntervalSet& excluded = {});

/// The same by the layout alone, and at once if the whole root object is among the roots.
IntervalSet reach_in_layout(const Layout& layout, const IntervalSet& roots,
                            const IntervalSet& excluded = {});

}  // namespace theca::detail
