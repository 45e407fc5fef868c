#pragma once
// Mistakes that the compiler cannot find. Each throws before anything is mirrored.

#include <theca/hierarchy/description.hpp>

namespace theca::detail {

/// Each entry must be a data member, listed once, and none may be left out.
void check_fields(const Description& record);

/// The standard library must lay out its types as theca::span and theca::get assume.
void check_standard_library();

}  // namespace theca::detail
