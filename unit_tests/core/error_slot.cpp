#include <theca/core/error_slot.hpp>

#include "support/test.hpp"

namespace theca::test::error_slots {

KERNEL_TEST(ErrorSlot, KeepsOneWholeFaultOfMany) {
  const Kokkos::DefaultExecutionSpace exec;
  detail::ErrorSlot slot;
  const detail::FaultRecorder faults = slot.recorder();
  EXPECT_FALSE(slot.take(exec));
  Kokkos::parallel_for(
      "test::fail", 10'000, KOKKOS_LAMBDA(int i) { faults.record(7, i, 2 * i, 3 * i); });
  const detail::Fault fault = slot.take(exec).value();
  EXPECT_EQ(fault.code, 7U);
  EXPECT_EQ(fault.second, 2 * fault.first);
  EXPECT_EQ(fault.third, 3 * fault.first);
  EXPECT_FALSE(slot.take(exec));
}

}  // namespace theca::test::error_slots
