// Views inside a hierarchy, with no View of Views; and a hierarchy's array as a View.
#include <theca/theca.hpp>

#include <vector>

struct Patch {
  Kokkos::View<double*> field{"field", 3};
  THECA_MEMBERS(field);
};

struct Grid {
  theca::Vector<Patch> patches = std::vector<Patch>(2);
  std::vector<double> initial{1, 2, 3, 4, 5, 6};  // a row for each patch
  THECA_MEMBERS(patches, initial);
};

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  Grid host;
  const auto mirror = theca::mirror(host);
  const auto grid = mirror.view_device();

  const auto initial = grid.array(host.initial, 2, 3);
  for (int i = 0; i < 2; ++i)
    Kokkos::deep_copy(host.patches[i].field, Kokkos::subview(initial, i, Kokkos::ALL));

  double total = 0;
  Kokkos::parallel_reduce(
      "total", 2, KOKKOS_LAMBDA(int i, double& sum) { sum += grid->patches[i].field(2); }, total);
  return total == 9 ? 0 : 1;
}
