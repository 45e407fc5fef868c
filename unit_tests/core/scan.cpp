#include <theca/core/scan.hpp>

#include "support/test.hpp"

namespace theca::test::scans {

const auto instance = [] { return Kokkos::DefaultExecutionSpace(); };

KERNEL_TEST(Scan, SumsSizesInPlaceAtEveryTileEdge) {
  for (const std::size_t count :
       {0, 1, 256, 257, 1792, 1793, 2049, 70'000, 1792 * 300, 1792 * 600 + 1}) {
    std::vector<std::uint32_t> sizes(count + 1, 99), expected(count + 1, 0);
    for (std::size_t i = 0; i < count; ++i) {
      sizes[i + 1] = i * i % 7;
      expected[i + 1] = expected[i] + sizes[i + 1];
    }
    const auto offsets = to_view(sizes);
    const auto size_of = KOKKOS_LAMBDA(std::size_t i) { return offsets(i + 1); };
    EXPECT_EQ(detail::scan(instance(), count, size_of, offsets.data()), expected.back());
    EXPECT_TRUE(to_vector(offsets) == expected) << count;
  }
}

KERNEL_TEST(Scan, BoundsTheLargestSize) {
  const Kokkos::View<std::size_t*> offsets("test::offsets", 5001);
  for (const auto& [size, bound] : {std::pair{0U, 1U}, {2, 2}, {3, 4}, {64, 64}, {65, 128}}) {
    detail::Mailbox box;
    auto* const bounds = reinterpret_cast<detail::SizeBounds*>(box.for_kernels());
    const std::size_t largest = size;
    const auto size_of = KOKKOS_LAMBDA(std::size_t i) { return i == 4321 ? largest : 1; };
    detail::queue_scan(instance(), 5000, size_of, offsets.data(), nullptr, bounds);
    box.wait(instance());
    EXPECT_EQ(bounds->bound(), bound);
  }
}

KERNEL_TEST(Scan, NeverWrapsAround) {
  const Kokkos::View<std::size_t*> offsets("test::offsets", 4097);
  for (const std::size_t size : {std::size_t{1} << 52, std::size_t{1} << 63}) {
    const auto size_of = KOKKOS_LAMBDA(std::size_t) { return size; };
    for (const std::size_t count : {2, 4096})
      EXPECT_GE(detail::scan(instance(), count, size_of, offsets.data()), detail::scan_ceiling);
  }
}

}  // namespace theca::test::scans
