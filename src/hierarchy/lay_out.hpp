#pragma once

#include <cstddef>

#include "hierarchy/layout.hpp"

namespace theca::detail {

/// The Layout of a whole host hierarchy, with all that is shared on the host stored once.
Layout lay_out(const Schema& schema, const void* root);

/// Finds what a link points into, or just past the end of, among the blocks that `find` knows.
template <class Find>
const Block* link_target(const Block& link, const Find& find) {
  const Block* owner = find(link.address());
  return owner ? owner : find(link.address() - 1);
}

/// Counts the aliases and links from block `first` on in `layout.references`.
void count_references(Layout& layout, Index first);

}  // namespace theca::detail
