#pragma once

#include <cstddef>

#include "hierarchy/schema.hpp"

namespace theca::detail {

/// Throws if the schema has a member that no kernel can make.
void require_buildable(const Schema& schema);

/// Makes the pointers in `copy`, which holds the `size` bytes at `device` and starts with the root
/// object, point into the copy. Throws if one leads out of those bytes.
void relocate_arena(const Schema& schema, std::byte* copy, const std::byte* device,
                    std::size_t size);

}  // namespace theca::detail
