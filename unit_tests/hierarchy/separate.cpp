#include "hierarchy/separate.hpp"

#include "support/test.hpp"

namespace theca::test::separate {

KERNEL_TEST(SeparateSources, MethodsAreCalledFromAKernel) {
  const auto material = make_mirror<Material>().view_device();
  EXPECT_EQ(kernel_value(KOKKOS_LAMBDA { return material->conductivity(10); }), 123);
}

}  // namespace theca::test::separate
