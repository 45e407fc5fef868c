#include <cstdio>

#include "model.hpp"

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const auto model = theca::make_mirror<Model>(Model{{{1, 2}, {}, {39}}});
  const int sum = total(model.view_device(), 3);
  std::printf("The sum on %s is %d\n", Kokkos::DefaultExecutionSpace::name(), sum);
  return sum == 42 ? 0 : 1;
}
