#include <theca/core/dual_array.hpp>

#include <sys/mman.h>

#include <atomic>
#include <memory>
#include <string_view>

#include "core/threads.hpp"

namespace theca::detail {

void prefer_huge_pages([[maybe_unused]] void* begin, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = std::size_t{2} << 20;
  if (std::align(page, page, begin, bytes)) madvise(begin, bytes / page * page, MADV_HUGEPAGE);
#endif
}

std::uint64_t fingerprint(const void* begin, std::size_t bytes) {
  const std::string_view all(static_cast<const char*>(begin), bytes);
  std::atomic<std::uint64_t> sum = 0;
  for_each_stretch(0, bytes, 1 << 18, [&](std::size_t task, std::size_t first, std::size_t end) {
    sum += (2 * task + 1) * std::hash<std::string_view>()(all.substr(first, end - first));
  });
  return sum;
}

}  // namespace theca::detail
