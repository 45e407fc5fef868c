#pragma once

#include <theca/table/stored_points.hpp>

#include <algorithm>
#include <cstddef>
#include <vector>

#include "core/pages.hpp"

namespace theca::detail {

/// Memory for threads to fill, with zeros in the padding at its end.
inline std::vector<RawBytes> raw_bytes(std::size_t bytes) {
  std::vector<RawBytes> memory(ceil_div(bytes, sizeof(RawBytes)));
  auto* const begin = reinterpret_cast<std::byte*>(memory.data());
  fault_in(begin, begin + bytes);
  std::fill(begin + bytes, begin + memory.size() * sizeof(RawBytes), std::byte{0});
  return memory;
}

}  // namespace theca::detail
