#include <theca/core/dual_array.hpp>

#include <sys/mman.h>

#include <memory>
#include <mutex>
#include <vector>

namespace theca::detail {

void prefer_huge_pages([[maybe_unused]] void* begin, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = std::size_t{2} << 20;
  if (std::align(page, page, begin, bytes)) madvise(begin, bytes / page * page, MADV_HUGEPAGE);
#endif
}

void abandon(const void* object) {
  // The list is never destroyed, so leak checkers still find a pointer to each object.
  static auto* const abandoned = new std::vector<const void*>;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  abandoned->push_back(object);
}

}  // namespace theca::detail
