#include <theca/core/error_slot.hpp>

#include <atomic>

namespace theca::detail {
namespace {

std::atomic<void (*)()> check_after_sync = nullptr;
thread_local int running_syncs = 0;

struct RunningSync {
  RunningSync() { ++running_syncs; }
  RunningSync(const RunningSync&) = delete;
  RunningSync& operator=(const RunningSync&) = delete;
  ~RunningSync() { --running_syncs; }
};

}  // namespace

void end_host_syncs_with(void (*check)()) { check_after_sync = check; }

void sync_host_and_check(const std::function<void()>& sync) {
  const RunningSync running;
  sync();
  if (const auto check = check_after_sync.load(); check && running_syncs == 1) check();
}

}  // namespace theca::detail
