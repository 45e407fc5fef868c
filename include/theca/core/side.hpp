#pragma once

#include <cstdint>

namespace theca::detail {

/// One of the two halves of a mirror or container.
enum class Side : std::uint8_t { host, device };

constexpr Side opposite(Side side) { return side == Side::host ? Side::device : Side::host; }

}  // namespace theca::detail
