// The C++ of docs/tables.md, and of the end of docs/tutorial.md.

#include <theca/hierarchy/mirror.hpp>
#include <theca/table/batch.hpp>
#include <theca/table/make_mixtures.hpp>
#include <theca/table/presum.hpp>

#include "support/test.hpp"

namespace theca::test::tables::manual {

struct Nuclide {
  Table<double> total;
};
struct Component {
  int nuclide;
  double density;
};
struct Model {
  Vector<Vector<Component>> materials;
  THECA_MEMBERS(materials);
};

/// At energy 1 they give 10, 20 and 4.
std::vector<Nuclide> three_nuclides() {
  return {{{{0, 2}, {0, 20}}}, {{{0, 2}, {30, 10}}}, {{{0}, {4}}}};
}

TEST(TablesManual, Tables) {
  std::vector<double> energies, barns;
  for (int i = 1; i <= 100; ++i) {
    energies.push_back(i);
    barns.push_back(i * i);
  }
#include "manual/tables/tables.inc"
  EXPECT_EQ(line(1.5), 15);
  EXPECT_EQ(line(2), 40);
  EXPECT_EQ(pair(1.5F)[1], 15);
  EXPECT_EQ(fission(0.5), 0);
  EXPECT_DOUBLE_EQ(fission(2.5), 6.25);
  EXPECT_DOUBLE_EQ(fission(50.5), 2550.5);
}

KERNEL_TEST(TablesManual, MixturesBatchesAndSums) {
  const std::vector<Nuclide> library = three_nuclides();
  const int n = 2;
  const auto material = to_view<int>({0, 1});
  const auto energy = to_view<double>({1, 1}), path = to_view<double>({0, 0});
#include "manual/tables/mixtures.inc"
  EXPECT_DOUBLE_EQ(to_vector(path)[0], 1 / 13.0);
#include "manual/tables/batch.inc"
  EXPECT_EQ(to_vector(results), (std::vector<double>{14, 4}));
  const std::vector<double> new_weights{1, 2, 3};
#include "manual/tables/presum.inc"
  EXPECT_EQ(kernel_value(KOKKOS_LAMBDA { return summed(0, 1.0); }), 50);
}

KERNEL_TEST(TablesManual, MixturesFromAHierarchy) {
  const auto set = make_table_set("nuclides", three_nuclides(), &Nuclide::total);
  const Model host{{{{0, 2}, {2, 3}}, {{1, 5}}}};
  const auto mirror = theca::mirror(host);
#include "manual/tables/from_hierarchy.inc"
  const auto total = materials.view_device();
  EXPECT_EQ(kernel_value(KOKKOS_LAMBDA { return total(0, 1.0); }), 32);
}

KERNEL_TEST(TablesManual, TheTutorialsMixtures) {
  const std::vector<Nuclide> nuclides = three_nuclides();
#include "manual/tutorial/mixtures.inc"
  EXPECT_DOUBLE_EQ(kernel_value(KOKKOS_LAMBDA { return total(0, 1.0); }), 9.2);
}

}  // namespace theca::test::tables::manual
