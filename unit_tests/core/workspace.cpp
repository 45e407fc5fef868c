#include <theca/core/workspace.hpp>

#include "support/test.hpp"

namespace theca::test::workspaces {

TEST(Workspace, LendsOnlyIdleArraysAndDropsOutgrownOnes) {
  Workspace workspace;
  const auto take = [&](std::size_t size) {
    return workspace.take<int, DefaultDevice>({}, "theca::test", size);
  };
  const auto held = take(100);
  const int* const released = take(100).data();
  EXPECT_NE(released, held.data());
  EXPECT_EQ(take(90).data(), released);
  EXPECT_EQ(take(300).size(), 300U);
  EXPECT_EQ(workspace.bytes(), 400 * sizeof(int));
  workspace.clear();
  EXPECT_EQ(workspace.bytes(), 0U);
}

}  // namespace theca::test::workspaces
