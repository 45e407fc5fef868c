#include <theca/core/bisect.hpp>

#include "support/test.hpp"

namespace theca::test::bisections {

struct Before {
  int boundary, last;
  int* strays;
  KOKKOS_FUNCTION bool operator()(int i) const {
    *strays += i < 3 || i >= last;
    return i < boundary;
  }
};

TEST(Bisect, FindsEveryBoundaryAndAsksOnlyInsideTheRange) {
  int strays = 0;
  for (int last = 3; last < 20; ++last)
    for (int boundary = 3; boundary <= last; ++boundary)
      EXPECT_EQ(detail::bisect(3, last, Before{boundary, last, &strays}), boundary);
  EXPECT_EQ(strays, 0);
}

}  // namespace theca::test::bisections
