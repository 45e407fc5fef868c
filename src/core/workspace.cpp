#include <theca/core/workspace.hpp>

namespace theca {

std::size_t Workspace::bytes() const {
  std::size_t sum = 0;
  for (const auto& block : blocks_) sum += block->bytes;
  return sum;
}

void Workspace::clear() {
  // Kokkos cannot free anything once it has been finalized.
  if (!Kokkos::is_initialized())
    for (auto& block : blocks_) static_cast<void>(block.release());
  blocks_.clear();
}

const Workspace::Block* Workspace::find_idle(const std::type_info& type, std::size_t bytes) {
  const auto is_candidate = [&](const Block& block) {
    return typeid(block) == type && block.is_idle();
  };
  const Block* best = nullptr;
  for (const auto& block : blocks_) {
    const bool fits = bytes <= block->bytes && block->bytes / 2 <= bytes;
    if (fits && is_candidate(*block) && (!best || block->bytes < best->bytes)) best = block.get();
  }
  if (best) {
    // Its last user may have left a kernel running on any instance, as when memory is freed.
    detail::fence_all("theca::reuse_allocation");
    return best;
  }
  // Arrays that have been outgrown go, so the workspace stays in proportion to the largest build.
  std::erase_if(blocks_,
                [&](const auto& block) { return block->bytes < bytes && is_candidate(*block); });
  return nullptr;
}

}  // namespace theca
