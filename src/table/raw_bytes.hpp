#pragma once

#include <theca/table/stored_points.hpp>

#include <algorithm>
#include <cstddef>
#include <vector>

#include "core/pages.hpp"

namespace theca::detail {

/// Memory for threads to fill, and then at least `zeros` bytes that are 0.
inline std::vector<RawBytes> raw_bytes(std::size_t bytes, std::size_t zeros = 0) {
  std::vector<RawBytes> memory(ceil_div(bytes + zeros, sizeof(RawBytes)));
  auto* const begin = reinterpret_cast<std::byte*>(memory.data());
  fault_in(begin, begin + bytes);
  std::fill(begin + bytes, begin + memory.size() * sizeof(RawBytes), std::byte{0});
  return memory;
}

}  // namespace theca::detail
