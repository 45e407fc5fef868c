#pragma once
// Pointers into arrays and objects that are mirrored already.

#include <cstdint>
#include <span>
#include <vector>

#include "hierarchy/layout.hpp"

namespace theca::detail {

/// Whether the elements of `inner`, which lie within those of `outer`, are what `outer` has there.
bool fits_within(const Layout& layout, const Block& outer, const Block& inner);

/// For each group of owners that overlap on the host, or meet at one of the sorted `seams`, one
/// block that holds them all, in the order of their addresses. Throws if members of types that do
/// not agree overlap.
std::vector<Block> join_overlaps(const Layout& layout, const AddressIndex& index,
                                 std::span<const std::uintptr_t> seams);

}  // namespace theca::detail
