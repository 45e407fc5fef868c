#include <theca/core/dual_array.hpp>

#include <mutex>
#include <vector>

namespace theca::detail {

void abandon(const void* object) {
  // The list is never destroyed, so leak checkers still find a pointer to each object.
  static auto* const abandoned = new std::vector<const void*>;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  abandoned->push_back(object);
}

}  // namespace theca::detail
