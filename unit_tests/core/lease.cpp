#include <theca/core/lease.hpp>

#include "support/test.hpp"

namespace theca::test::leases {

KERNEL_TEST(Lease, TellsItsOwnerOfLaunchesAndOfItsEnd) {
  const auto loan = std::make_shared<detail::Loan>(nullptr);
  {
    const detail::Lease lease(loan);
    const auto kernel = KOKKOS_LAMBDA(int) { static_cast<void>(lease); };
    loan->copied = false;
    Kokkos::parallel_for("test::launch", 1, kernel);
    EXPECT_TRUE(loan->copied);
    EXPECT_TRUE(detail::has_holders(loan));
  }
  EXPECT_FALSE(detail::has_holders(loan));
}

}  // namespace theca::test::leases
