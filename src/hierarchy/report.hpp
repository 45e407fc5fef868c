#pragma once

#include <string>

#include "hierarchy/layout.hpp"
#include "hierarchy/marks.hpp"

namespace theca::detail {

/// A line for each member path, with its arrays, elements, bytes and marks.
std::string make_report(const Layout& layout, const Marks& marks, Offset device_bytes);

}  // namespace theca::detail
