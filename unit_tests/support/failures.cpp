#include "support/failures.hpp"

#include <theca/core/error.hpp>
#include <theca/core/kokkos.hpp>

#include <atomic>
#include <cstdint>
#include <new>

#include "support/tools.hpp"

namespace theca::test {
namespace {

/// The allocation that takes this from 1 to 0 fails.
std::atomic<std::int64_t> countdown = 0;
thread_local int sparing = 0;

std::int64_t bytes_outside_pools() { return live_bytes() - live_bytes("theca::pool"); }

/// Whether `attempt` threw when its n-th allocation failed.
bool throws_at(std::int64_t n, const std::function<void()>& attempt) {
  struct Disarm {
    ~Disarm() { countdown = 0; }
  } const disarm;
  try {
    countdown = n;
    attempt();
    return false;
  } catch (const Error&) {
    if (countdown > 0) throw;
  } catch (const std::bad_alloc&) {
  }
  return true;
}

}  // namespace

bool allocation_must_fail() { return sparing == 0 && countdown > 0 && countdown.fetch_sub(1) == 1; }

SpareAllocations::SpareAllocations() { ++sparing; }

SpareAllocations::~SpareAllocations() { --sparing; }

testing::AssertionResult survives_failed_allocations(const std::function<void()>& attempt,
                                                     const std::function<void()>& check) {
  // Arrays from the pool would neither fail nor show as leaks.
  const WithoutPool without_pool;
  for (std::int64_t n = 1;; ++n) {
    SCOPED_TRACE(detail::text("allocation ", n, " failed"));
    const std::int64_t before = bytes_outside_pools();
    if (!throws_at(n, attempt))
      return n > 1 || !detail::host_accessible<DefaultDevice>
                 ? testing::AssertionSuccess()
                 : testing::AssertionFailure() << "nothing failed";
    if (const std::int64_t leaked = bytes_outside_pools() - before; leaked > 0)
      return testing::AssertionFailure()
             << leaked << " bytes leaked when allocation " << n << " failed";
    check();
    if (testing::Test::HasFailure()) return testing::AssertionFailure() << "a check failed";
  }
}

}  // namespace theca::test
