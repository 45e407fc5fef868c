#include "hierarchy/staging.hpp"

#include <theca/core/error.hpp>
#include <theca/core/finalize.hpp>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <optional>

namespace theca::detail {
namespace {

constexpr std::size_t list_capacity = std::size_t{1} << 17;

struct PinnedPool {
  std::mutex mutex;
  std::condition_variable is_free;
  Staging::Use use = Staging::Use::none;
  std::shared_ptr<std::byte> memory;
  std::optional<AtFinalize> release;
};

/// Never destroyed, since its memory can be freed only while Kokkos runs.
PinnedPool& pinned_pool() {
  static auto& pool = *new PinnedPool;
  return pool;
}

std::shared_ptr<std::byte> pin(Stream& stream) {
  const std::size_t bytes = Staging::ring_bytes + list_capacity * sizeof(Segment);
  try {
    return stream.allocate_pinned("theca::staging", bytes);
  } catch (const std::exception& cause) {
    fail("could not pin ", bytes, " bytes of host memory for transfers: ", cause.what());
  }
}

}  // namespace

Staging::Staging(Stream& stream, Use use) : stream_(stream) {
  stream.wait();
  PinnedPool& pool = pinned_pool();
  std::unique_lock lock(pool.mutex);
  pool.is_free.wait(lock, [&] { return pool.use != Use::local; });
  if (pool.use == Use::with_other_ranks) {
    own_memory_ = pin(stream);
  } else {
    if (!pool.memory) {
      pool.release.emplace([] { pinned_pool().memory.reset(); });
      pool.memory = pin(stream);
    }
    pool.use = use;
  }
  ring_ = (own_memory_ ? own_memory_ : pool.memory).get();
  list_ = reinterpret_cast<Segment*>(ring_ + ring_bytes);
}

Staging::~Staging() {
  // Only after an error. The next transfer must not find the ring in use.
  if (busy_) stream_.wait();
  if (own_memory_) return;
  PinnedPool& pool = pinned_pool();
  const std::scoped_lock lock(pool.mutex);
  pool.use = Use::none;
  pool.is_free.notify_all();
}

void Staging::copy(Direction direction, std::span<const Segment> segments) {
  constexpr std::size_t long_segment = 256 << 10, bytes_a_warp = 4096;
  for (const Segment& segment : segments) {
    if (segments.size() <= 2 || segment.bytes >= long_segment) {
      stream_.copy(direction, segment);
      continue;
    }
    for (std::size_t done = 0; done < segment.bytes; done += bytes_a_warp) {
      if (listed_ == list_capacity) finish();
      list_[listed_++] = {segment.to + done, segment.from + done,
                          std::min(bytes_a_warp, segment.bytes - done)};
    }
  }
  launch_listed();
  busy_ = true;
}

void Staging::launch_listed() {
  if (launched_ < listed_) stream_.copy_each({list_ + launched_, list_ + listed_});
  launched_ = listed_;
}

void Staging::finish() {
  launch_listed();
  busy_ = false;
  stream_.wait();
  launched_ = listed_ = 0;
}

}  // namespace theca::detail
