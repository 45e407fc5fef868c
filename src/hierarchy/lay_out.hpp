#pragma once

#include <cstddef>

#include "hierarchy/layout.hpp"

namespace theca::detail {

/// The Layout of a whole host hierarchy, with all that is shared on the host stored once.
Layout lay_out(const Schema& schema, const void* root);

/// Counts the aliases and links from block `first` on in `layout.references`.
void count_references(Layout& layout, Index first);

}  // namespace theca::detail
