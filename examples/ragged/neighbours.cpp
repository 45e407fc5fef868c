// The neighbours of each node of a mesh, found on the device from the corners of its cells.
#include <theca/theca.hpp>

#include <cstddef>
#include <cstdio>
#include <vector>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);

  // 0---1---2
  // |   | \ |    a square and two triangles
  // 3---4---5
  const std::size_t node_count = 6;
  const std::vector<std::vector<int>> mesh{{0, 1, 4, 3}, {1, 5, 4}, {1, 2, 5}};
  const theca::Ragged<int> corners = theca::make_ragged("corners", mesh);

  // Turn it around: each (node, cell) pair goes to the row of its node.
  const auto cell_of_corner = theca::transform_values(
      "cell_of_corner", corners,
      KOKKOS_LAMBDA(std::size_t cell, std::size_t, int) { return static_cast<int>(cell); });
  const auto cells =
      theca::make_ragged_from_pairs("cells", node_count, corners.values(), cell_of_corner.values());

  // Each node emits the other corners of its cells. No size is needed in advance.
  const auto cells_of = cells.view_device();
  const auto corners_of = corners.view_device();
  auto neighbours = theca::make_ragged<int>(
      "neighbours", node_count, KOKKOS_LAMBDA(std::size_t node, theca::Emitter<int> & emit) {
        for (const int cell : cells_of[node])
          for (const int other : corners_of[cell])
            if (other != static_cast<int>(node)) emit(other);
      });
  theca::sort_rows(neighbours);
  theca::unique_rows(neighbours);

  neighbours.sync_host();
  const auto rows = neighbours.view_host();
  for (std::size_t node = 0; node < rows.size(); ++node) {
    std::printf("node %zu:", node);
    for (const int other : rows[node]) std::printf(" %d", other);
    std::printf("\n");
  }
  const std::vector<std::vector<int>> expected{{1, 3, 4}, {0, 2, 3, 4, 5}, {1, 5},
                                               {0, 1, 4}, {0, 1, 3, 5},    {1, 2, 4}};
  return theca::to_vectors(neighbours) == expected ? 0 : 1;
}
