#pragma once
// Pointers into arrays and objects that are mirrored already.

#include <cstddef>
#include <vector>

#include "hierarchy/layout.hpp"

namespace theca::detail {

/// Whether the elements of `inner`, which lie within those of `outer`, are what `outer` has there.
bool fits_within(const Layout& layout, const Block& outer, const Block& inner);

/// For each group of owners that overlap on the host, one block that holds them all, in the order
/// of their addresses. Throws if members of types that do not agree overlap.
std::vector<Block> join_overlaps(const Layout& layout, const AddressIndex& index);

}  // namespace theca::detail
