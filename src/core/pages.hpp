#pragma once

#include <theca/core/dual_array.hpp>

#include <cstddef>

#include "core/align.hpp"
#include "core/threads.hpp"

namespace theca::detail {

inline constexpr std::size_t huge_page = std::size_t{2} << 20;

/// Readies fresh host memory for threads to fill. Faulting in small pages takes longer than filling
/// them, and threads that meet on a new huge page each clear one.
inline void fault_in(std::byte* begin, std::byte* end) {
  std::byte* const first = align_up(begin, huge_page);
  if (first + huge_page > end) return;
  const std::size_t pages = (end - first) / huge_page;
  prefer_huge_pages(first, pages * huge_page);
  for_each_task(pages, [=](std::size_t page) { first[page * huge_page] = std::byte{0}; });
}

}  // namespace theca::detail
