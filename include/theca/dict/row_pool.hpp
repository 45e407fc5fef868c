#pragma once

#include <theca/core/bits.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/span.hpp>

#include <cstddef>
#include <cstring>

namespace theca::detail {

/// Rows one after another, each behind its length. So one word names a row, and a thread never sees
/// the start of one row with the length of another.
template <class V>
struct RowPool {
  static constexpr std::size_t header = ceil_div(sizeof(std::size_t), sizeof(V));

  V* elements = nullptr;
  std::size_t capacity = 0;
  std::size_t* used = nullptr;

  /// Where a new row starts, or 0 if there is no room.
  KOKKOS_FUNCTION std::size_t add(std::size_t size) const {
    if (size > capacity) return 0;
    const std::size_t first = Kokkos::atomic_fetch_add(used, header + size) + header;
    if (first > capacity - size) return 0;
    std::memcpy(static_cast<void*>(elements + first - header), &size, sizeof(size));
    return first;
  }

  KOKKOS_FUNCTION Span<V> row(std::size_t first) const {
    std::size_t size = 0;
    std::memcpy(&size, elements + first - header, sizeof(size));
    return {elements + first, size};
  }
};

}  // namespace theca::detail
