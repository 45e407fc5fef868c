#include <algorithm>

#include "hierarchy/models.hpp"

namespace theca::test::vectors {

TEST(Vector, IsAStdVectorOnTheHost) {
  Vector<int> values{3, 1, 2};
  std::sort(values.begin(), values.end());
  values.insert(values.begin() + 1, 2, 7);
  values.insert(values.end(), {8, 9});
  EXPECT_EQ(*values.insert(values.begin(), 0), 0);
  EXPECT_EQ(*values.erase(values.begin() + 1), 7);
  values.erase(std::remove(values.begin(), values.end(), 7), values.end());
  values.push_back(10);
  const std::vector<int>& standard = values;
  EXPECT_EQ(standard, (std::vector<int>{0, 2, 3, 8, 9, 10}));
  EXPECT_EQ(Vector<int>(standard), values);
  EXPECT_EQ(Vector<int>(4, 5).back(), 5);
  EXPECT_THROW(values.at(6), std::out_of_range);
}

KERNEL_TEST(Vector, IsReadAndWrittenInKernels) {
  Vector<Vector<int>> host{{1, 2}, {}, {4}};
  auto mirror = theca::mirror(host);
  const auto rows = mirror.modify_device();
  const auto kernel = KOKKOS_LAMBDA {
    int sum = 0;
    for (const Vector<int>& row : *rows)
      for (const int value : row) sum += value;
    rows->back().front() = rows->at(0)[1] + static_cast<int>(rows->size()) + (*rows)[1].empty();
    return sum;
  };
  EXPECT_EQ(kernel_value(kernel), 7);
  mirror.sync_host();
  EXPECT_EQ(host[2][0], 6);
}

}  // namespace theca::test::vectors
