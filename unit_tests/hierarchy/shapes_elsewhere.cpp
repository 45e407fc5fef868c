#include "hierarchy/shapes.hpp"

namespace theca::test::shapes {

double area_elsewhere(const Handle<const Scene>& scene, int index) {
  double area = 0;
  Kokkos::parallel_reduce(
      "test::area", 1,
      KOKKOS_LAMBDA(int, double& sum) {
        const Shape* shape = index < 0 ? scene->chosen : get(span(scene->owned)[index]);
        sum += THECA_CALL(*shape, area);
      },
      area);
  return area;
}

}  // namespace theca::test::shapes
