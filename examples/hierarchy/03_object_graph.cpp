// Shared objects stay shared, and pointers to parents and into arrays keep their places.
#include <theca/theca.hpp>

#include <memory>
#include <vector>

struct Material {
  double density = 1;
  THECA_MEMBERS(density);
};

struct Mesh;

struct Cell {
  std::shared_ptr<Material> material;
  const Mesh* mesh;
  double* corners;  // two of the mesh's coordinates
  THECA_MEMBERS(material, theca::link(mesh), theca::array(corners, 2));
};

struct Mesh {
  double scale = 10;
  std::vector<double> coordinates{0, 1, 3, 7};
  theca::Vector<Cell> cells;
  THECA_MEMBERS(scale, coordinates, cells);
};

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const auto water = std::make_shared<Material>();
  Mesh host;
  for (int i = 0; i < 3; ++i) host.cells.push_back({water, &host, &host.coordinates[i]});
  auto mirror = theca::mirror(host);

  water->density = 2;  // one mark serves all the cells
  mirror.modify_host(*water);
  mirror.sync_device();

  const auto mesh = mirror.view_device();
  double mass = 0;
  Kokkos::parallel_reduce(
      "mass", 3,
      KOKKOS_LAMBDA(int i, double& sum) {
        const Cell& cell = mesh->cells[i];
        sum += theca::get(cell.material)->density * cell.mesh->scale *
               (cell.corners[1] - cell.corners[0]);
      },
      mass);
  return mass == 140 ? 0 : 1;
}
