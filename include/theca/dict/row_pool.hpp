#pragma once

#include <theca/core/bits.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/span.hpp>
#include <theca/core/team.hpp>
#include <theca/dict/memory_access.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace theca::detail {

/// An atomic `fetch_add`. A GPU's additions to one counter take turns, so the threads of a warp
/// that arrive together make just one.
KOKKOS_FORCEINLINE_FUNCTION std::size_t fetch_add_by_warp(std::size_t* counter,
                                                          std::size_t amount) {
#if THECA_GPU_PASS
  const auto [same, below] = LanesAtAddress(counter);
  std::size_t before = 0, total = 0;
  for (unsigned bit = 0; __any_sync(same, amount >> bit != 0); ++bit) {
    const unsigned set = __ballot_sync(same, (amount >> bit & 1) != 0);
    before += std::size_t{popcount(set & below)} << bit;
    total += std::size_t{popcount(set)} << bit;
  }
  const std::size_t first = below == 0 ? Kokkos::atomic_fetch_add(counter, total) : 0;
  return shuffle_among(same, first, countr_zero(same)) + before;
#else
  return add_live(*counter, amount);
#endif
}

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
    const std::size_t start = fetch_add_by_warp(used, header + size), first = start + header;
    if (first > capacity - size) {
      // One row lies across the end, and all after it are refused too, so it can undo them all.
      if (start <= capacity) store_live(*used, start);
      return 0;
    }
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
