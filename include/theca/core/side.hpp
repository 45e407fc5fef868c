#pragma once

#include <cstdint>

namespace theca::detail {

/// One of the two halves of a mirror or container.
enum class Side : std::uint8_t { host, device };

constexpr Side opposite(Side side) { return side == Side::host ? Side::device : Side::host; }

constexpr const char* name_of(Side side) { return side == Side::host ? "host" : "device"; }

}  // namespace theca::detail
