#pragma once

#include <theca/table/stored_points.hpp>

#include <algorithm>
#include <cstddef>
#include <vector>

#include "core/pages.hpp"

namespace theca::detail {

/// How many RawBytes hold `bytes`.
inline std::size_t raw_size(std::size_t bytes) { return ceil_div(bytes, sizeof(RawBytes)); }

/// Memory for threads to fill. Only what lies beyond `bytes` is sure to be initialized.
inline std::vector<RawBytes> raw_bytes(std::size_t bytes) {
  std::vector<RawBytes> memory(raw_size(bytes));
  auto* const begin = reinterpret_cast<std::byte*>(memory.data());
  fault_in(begin, begin + bytes);
  std::fill(begin + bytes, begin + memory.size() * sizeof(RawBytes), std::byte{0});
  return memory;
}

}  // namespace theca::detail
