// The code in docs/ragged.md and docs/workspace.md.
#include <algorithm>

#include "ragged/shapes.hpp"
#include "support/tools.hpp"

namespace theca::test::ragged_manual {

KOKKOS_INLINE_FUNCTION int distance(std::size_t i, int j) {
  const int apart = static_cast<int>(i) - j;
  return apart < 0 ? -apart : apart;
}
KOKKOS_INLINE_FUNCTION int pull(int i, int j) { return j - i; }

KERNEL_TEST(RaggedManual, FindsNeighbours) {
  const int n = 4, cutoff = 2;
  const Kokkos::View<int*> force("test::force", n);
#include "manual/ragged/first.inc"
  EXPECT_EQ(count, 2U);
  EXPECT_EQ(to_vector(force), (std::vector{1, 0, 0, -1}));
}

KERNEL_TEST(RaggedManual, Appends) {
  const int cell_count = 3, particles = 3;
  const auto cell_of = to_view(std::vector{2, 0, 2});
#include "manual/ragged/appending.inc"
  sort_rows(members);
  EXPECT_EQ(to_vectors(members), (Vectors<int>{{1}, {}, {0, 2}}));
}

KOKKOS_INLINE_FUNCTION int face_count(std::size_t cell) { return static_cast<int>(cell) + 1; }
KOKKOS_INLINE_FUNCTION int corner_count(std::size_t, int face) { return 2 - face; }
KOKKOS_INLINE_FUNCTION int node(std::size_t cell, int face, int k) {
  return 100 * static_cast<int>(cell) + 10 * face + k;
}

KERNEL_TEST(RaggedManual, EmitsLevels) {
  const std::size_t cells = 2;
#include "manual/ragged/levels.inc"
  EXPECT_EQ(to_vectors(faces), (std::vector<Vectors<int>>{{{0, 1}}, {{100, 101}, {110}}}));
}

TEST(RaggedManual, LoopsWithAWorkspace) {
  const int steps = 3, cell_count = 2;
  const auto cell_of = to_view(std::vector{1, 0, 1}), particles = to_view(std::vector{9, 8, 7});
  const Activity activity;
  std::vector<std::ptrdiff_t> allocated;
  const auto collide = [&](const Ragged<int>& cells) {
    allocated.push_back(
        std::count_if(activity.allocations.begin(), activity.allocations.end(),
                      [](const std::string& label) { return label.starts_with("theca::cells"); }));
    EXPECT_EQ(to_vectors(cells), (Vectors<int>{{8}, {7, 9}}));
  };
#include "manual/workspace/time_loop.inc"
  EXPECT_EQ(allocated, std::vector<std::ptrdiff_t>(steps, 2));
}

}  // namespace theca::test::ragged_manual
