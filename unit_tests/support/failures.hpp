#pragma once
// Running out of memory, on purpose.

#include <gtest/gtest.h>

#include <atomic>
#include <functional>

namespace theca::test {

/// Calls `attempt` again and again, failing its first allocation, then its second, and so on, until
/// it runs through. `check` follows each attempt that threw, to assert that the old state is whole.
/// The result is a failure if such an attempt leaked a `theca::` View that is no `theca::pool`, or
/// threw anything but an Error or a `std::bad_alloc`, or if `attempt` allocates nothing on a CPU.
/// An attempt that gets past a failure is the last.
///
///     EXPECT_TRUE(survives_failed_allocations([&] { sort_rows(rows); },
///                                             [&] { EXPECT_EQ(contents(rows), before); }));
///
/// Views in every memory space fail, and so does `operator new` on every thread, but for the sizes
/// that Kokkos asks for where it cannot recover.
testing::AssertionResult survives_failed_allocations(
    const std::function<void()>& attempt, const std::function<void()>& check = [] {});

/// Whether the allocation now being made is the one to fail.
bool allocation_must_fail();

/// Whether any View has had a label of so many bytes.
inline std::atomic<bool> is_label_size[256];

/// None of this thread's allocations fails while one of these lives.
struct SpareAllocations {
  SpareAllocations();
  SpareAllocations(const SpareAllocations&) = delete;
  SpareAllocations& operator=(const SpareAllocations&) = delete;
  ~SpareAllocations();
};

}  // namespace theca::test
