#pragma once
// Watches Kokkos through its Tools interface.

#include <theca/core/pool.hpp>

#include <cstddef>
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

/// Turns the pool off while it lives, so that each array is an allocation with its own label.
class WithoutPool {
 public:
  WithoutPool() { set_pool_limit(0); }
  WithoutPool(const WithoutPool&) = delete;
  WithoutPool& operator=(const WithoutPool&) = delete;
  ~WithoutPool() { set_pool_limit(limit_); }

 private:
  std::size_t limit_ = pool_limit();
};

}  // namespace theca::test
