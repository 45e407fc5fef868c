#include <theca/core/span.hpp>

#include "support/test.hpp"

namespace theca::test::spans {

KERNEL_TEST(Span, ReadsDeviceMemoryInAKernel) {
  const auto values = to_view<int>({1, 2, 4, 8});
  const Span<const int> all = Span(values.data(), values.size());
  const auto read = KOKKOS_LAMBDA {
    int sum = 0;
    for (const int value : all.subspan(1, 2)) sum += value;
    return sum + 10 * all.front() + 100 * all.back();
  };
  EXPECT_EQ(kernel_value(read), 816);
  EXPECT_EQ(all.size(), 4U);
  EXPECT_TRUE(Span<int>().empty());
}

}  // namespace theca::test::spans
