#include "support/tools.hpp"

#include <theca/core/kokkos.hpp>

#include <map>
#include <mutex>
#include <new>
#include <string_view>

#include "support/failures.hpp"

namespace theca::test {
namespace {

namespace tools = Kokkos::Tools::Experimental;
using Kokkos::Tools::SpaceHandle;

struct Allocation {
  std::string label;
  std::uint64_t bytes;
};

std::mutex mutex;
Activity* activity = nullptr;
std::map<const void*, Allocation> live;

void on_kernel(const char* label, std::uint32_t, std::uint64_t*) {
  const std::scoped_lock lock(mutex);
  activity->kernels.emplace_back(label);
}

void on_region(const char* label) {
  const std::scoped_lock lock(mutex);
  activity->regions.emplace_back(label);
}

/// Kokkos tells its tools of an allocation once it has been made, so a failed one is handed back.
void hand_back(std::string_view space, void* address, std::size_t bytes) {
  const auto to = [&]<class Space>(const Space& owner) {
    if (space == Space::name()) owner.deallocate(address, bytes);
    return space == Space::name();
  };
  to(Kokkos::HostSpace()) || to(DefaultDevice::memory_space()) || to(detail::PinnedSpace());
}

void on_allocate(SpaceHandle space, const char* label, const void* address, std::uint64_t bytes) {
  // Kokkos's own scratch is left in pieces by a failure.
  if (!std::string_view(label).starts_with("Kokkos::") && allocation_must_fail()) {
    hand_back(space.name, const_cast<void*>(address), bytes);
    throw std::bad_alloc();
  }
  is_label_size[(std::string_view(label).size() + 1) % std::size(is_label_size)] = true;
  const SpareAllocations spare;
  const std::scoped_lock lock(mutex);
  if (activity) activity->allocations.emplace_back(label);
  live[address] = {label, bytes};
}

void on_free(SpaceHandle, const char*, const void* address, std::uint64_t) {
  const std::scoped_lock lock(mutex);
  live.erase(address);
}

void on_copy(SpaceHandle, const char*, const void*, SpaceHandle, const char*, const void*,
             std::uint64_t bytes) {
  const std::scoped_lock lock(mutex);
  ++activity->copies;
  activity->copied_bytes += static_cast<std::int64_t>(bytes);
}

// A fence of all instances has the lowest or the highest instance number.
void on_fence(const char* label, std::uint32_t device, std::uint64_t*) {
  constexpr std::uint32_t highest = (1U << 17) - 1;
  const std::uint32_t instance = device & highest;
  const bool for_the_tool = std::string_view(label).ends_with("Profile Tool Fence");
  const std::scoped_lock lock(mutex);
  if (!for_the_tool && (instance == 0 || instance == highest)) ++activity->global_fences;
}

void record_into(Activity* target) {
  activity = target;
  tools::set_begin_parallel_for_callback(target ? on_kernel : nullptr);
  tools::set_begin_parallel_reduce_callback(target ? on_kernel : nullptr);
  tools::set_begin_parallel_scan_callback(target ? on_kernel : nullptr);
  tools::set_push_region_callback(target ? on_region : nullptr);
  tools::set_begin_deep_copy_callback(target ? on_copy : nullptr);
  tools::set_begin_fence_callback(target ? on_fence : nullptr);
}

}  // namespace

Activity::Activity() { record_into(this); }

Activity::~Activity() { record_into(nullptr); }

void watch_allocations() {
  tools::set_allocate_data_callback(on_allocate);
  tools::set_deallocate_data_callback(on_free);
}

std::int64_t live_bytes(const std::string& prefix) {
  const std::scoped_lock lock(mutex);
  std::uint64_t bytes = 0;
  for (const auto& [address, allocation] : live)
    if (allocation.label.starts_with(prefix)) bytes += allocation.bytes;
  return static_cast<std::int64_t>(bytes);
}

}  // namespace theca::test
