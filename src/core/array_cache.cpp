#include <theca/core/array_cache.hpp>
#include <theca/core/finalize.hpp>

#include <algorithm>
#include <utility>

namespace theca::detail {

void ArrayCache::shrink_to(std::size_t most_bytes, std::size_t most_arrays) {
  auto kept = entries_.begin();
  for (; bytes_ > most_bytes || std::cmp_greater(entries_.end() - kept, most_arrays); ++kept) {
    bytes_ -= kept->bytes;
    // Kokkos cannot free anything once it has been finalized.
    if (!Kokkos::is_initialized()) abandon(kept->owner.release());
  }
  entries_.erase(entries_.begin(), kept);
}

const void* ArrayCache::this_thread() {
  thread_local char mark = 0;
  return &mark;
}

const ArrayCache::Owner* ArrayCache::lend_again(const Request& request) {
  const auto has_same_user = [&](const Entry& entry) {
    return entry.thread == request.thread && entry.instance == request.instance;
  };
  const auto fits = [&](const Entry& entry) {
    return request.bytes <= entry.bytes && entry.bytes / 2 <= request.bytes &&
           (kind_ == Kind::private_cache || has_same_user(entry)) && *entry.type == *request.type &&
           entry.owner->is_idle();
  };
  Entry* best = nullptr;
  for (auto entry = entries_.rbegin(); entry != entries_.rend(); ++entry) {
    if ((!best || entry->bytes < best->bytes) && fits(*entry)) best = &*entry;
    if (best && best->bytes == request.bytes) break;
  }
  if (!best) {
    if (kind_ == Kind::private_cache) drop_outgrown(request);
    return nullptr;
  }

  const bool queues_behind = best->pending == Pending::on_its_instance &&
                             request.pending == Pending::on_its_instance && has_same_user(*best);
  if (best->pending != Pending::nothing && !queues_behind) wait_for_idle_arrays();
  best->thread = request.thread;
  best->instance = request.instance;
  best->pending = request.pending;
  std::rotate(best, best + 1, entries_.data() + entries_.size());
  return entries_.back().owner.get();
}

/// So the cache stays in proportion to the largest build.
void ArrayCache::drop_outgrown(const Request& request) {
  std::erase_if(entries_, [&](const Entry& entry) {
    const bool outgrown =
        entry.bytes < request.bytes && *entry.type == *request.type && entry.owner->is_idle();
    if (outgrown) bytes_ -= entry.bytes;
    return outgrown;
  });
}

/// The fence that freeing would have cost. It serves every idle array, so a call needs one at most.
void ArrayCache::wait_for_idle_arrays() {
  for (Entry& entry : entries_)
    if (entry.pending != Pending::nothing && entry.owner->is_idle())
      entry.pending = Pending::nothing;
  fence_all("theca::reuse_allocation");
}

const ArrayCache::Owner* ArrayCache::add(const Request& request, std::unique_ptr<Owner> owner) {
  constexpr std::size_t most_arrays = 1024;  // keeps the searches short, however many results live
  shrink_to(bytes_, most_arrays - 1);
  entries_.push_back({request, std::move(owner)});
  bytes_ += request.bytes;
  return entries_.back().owner.get();
}

}  // namespace theca::detail
