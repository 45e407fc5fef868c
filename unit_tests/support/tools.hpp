#pragma once
// Watches Kokkos through its Tools interface.

#include <cstdint>
#include <string>
#include <vector>

namespace theca::test {

/// What Kokkos does while this object lives. Kokkos then fences around every kernel, so tests of
/// asynchronous work go without one.
struct Activity {
  Activity();
  Activity(const Activity&) = delete;
  Activity& operator=(const Activity&) = delete;
  ~Activity();

  std::vector<std::string> kernels, allocations, regions;
  std::int64_t copies = 0, copied_bytes = 0, global_fences = 0;
};

/// Starts to count live allocations. Called once, after Kokkos is initialized.
void watch_allocations();

/// Bytes in live allocations whose label starts with `prefix`.
std::int64_t live_bytes(const std::string& prefix = "theca::");

}  // namespace theca::test
