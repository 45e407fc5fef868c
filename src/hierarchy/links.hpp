#pragma once
// What a link points into, or just past the end of.

#include <cstdint>
#include <functional>

#include "hierarchy/layout.hpp"

namespace theca::detail {

/// The owner that has the byte at a host address, or null.
using FindOwner = std::function<const Block*(std::uintptr_t address)>;

enum class Resolved : std::uint8_t {
  yes,
  nowhere,
  /// It points to where one array ends and another starts, and could mean either. Both meanings
  /// hold once the two are stored as one.
  at_seam,
};

/// Sets `other` in a block that `may_be_link`. `site()` gives its slot.
Resolved resolve_link(const Layout& layout, Block& link, const std::function<Site()>& site,
                      const FindOwner& find);

}  // namespace theca::detail
