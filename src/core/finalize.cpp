#include <theca/core/error.hpp>
#include <theca/core/finalize.hpp>
#include <theca/core/kokkos.hpp>

#include <map>
#include <mutex>
#include <utility>
#include <vector>

namespace theca::detail {
namespace {

struct Waiting {
  std::mutex mutex;
  std::map<std::uint64_t, AtFinalize*> list;
  std::uint64_t made = 0;
  bool hooked = false;
};

/// Never destroyed, since a mirror with static storage may outlive it.
Waiting& waiting() {
  static auto& all = *new Waiting;
  return all;
}

}  // namespace

AtFinalize::AtFinalize(std::function<void()> release) : release_(std::move(release)) {
  const std::scoped_lock lock(waiting().mutex);
  if (!std::exchange(waiting().hooked, true)) Kokkos::push_finalize_hook(release_all);
  number_ = waiting().made++;
  waiting().list.emplace(number_, this);
}

AtFinalize::~AtFinalize() {
  const std::scoped_lock lock(waiting().mutex);
  if (release_) waiting().list.erase(number_);
}

void AtFinalize::release_all() {
  // Releasing one may destroy others.
  std::unique_lock lock(waiting().mutex);
  while (!waiting().list.empty()) {
    AtFinalize* const last = waiting().list.extract(std::prev(waiting().list.end())).mapped();
    const std::function<void()> release = std::exchange(last->release_, nullptr);
    lock.unlock();
    release();
    lock.lock();
  }
  waiting().hooked = false;
}

void abandon(const void* object) {
  // The list is never destroyed, so leak checkers still find a pointer to each object.
  static auto* const abandoned = new std::vector<const void*>;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  abandoned->push_back(object);
}

void require_kokkos() {
  if (!Kokkos::is_initialized())
    fail("Kokkos is not running. Use Theca between Kokkos::initialize and Kokkos::finalize.");
}

}  // namespace theca::detail
