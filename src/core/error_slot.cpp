#include <theca/core/error_slot.hpp>

#include <atomic>

namespace theca::detail {
namespace {

std::atomic<void (*)()> check_after_sync = nullptr;
thread_local int running_syncs = 0;

}  // namespace

void end_host_syncs_with(void (*check)()) { check_after_sync = check; }

HostSync::HostSync() { ++running_syncs; }

HostSync::~HostSync() { --running_syncs; }

void HostSync::end() const {
  if (const auto check = check_after_sync.load(); check && running_syncs == 1) check();
}

}  // namespace theca::detail
