#pragma once
// Rounding up to a power of two.

#include <cstddef>
#include <cstdint>

namespace theca::detail {

constexpr std::uint64_t align_up(std::uint64_t offset, std::uint64_t alignment) {
  return (offset + alignment - 1) & ~(alignment - 1);
}

inline std::byte* align_up(std::byte* pointer, std::uint64_t alignment) {
  return pointer + (-reinterpret_cast<std::uintptr_t>(pointer) & (alignment - 1));
}

}  // namespace theca::detail
