#include <theca/core/dual_array.hpp>

#include <sys/mman.h>

#include <memory>

namespace theca::detail {

void prefer_huge_pages([[maybe_unused]] void* begin, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = std::size_t{2} << 20;
  if (std::align(page, page, begin, bytes)) madvise(begin, bytes / page * page, MADV_HUGEPAGE);
#endif
}

}  // namespace theca::detail
