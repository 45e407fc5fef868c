// Finds close pairs of particles on an unbounded line, with a Dict from each cell to its particles.
// It counts the particles of each cell in a ConcurrentMap too, as a kernel might on the way.
#include <theca/theca.hpp>

#include <cstdio>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  constexpr int particles = 10'000;
  constexpr double reach = 1;

  // Clusters of ten particles 0.3 apart, with wide gaps between the clusters.
  const Kokkos::View<double*> x("x", particles);
  const Kokkos::View<long*> cell_of("cell_of", particles);
  const Kokkos::View<int*> ids("ids", particles);
  theca::ConcurrentMap<long, int> counts("counts", particles);
  const auto tally = counts.modify_device();
  Kokkos::parallel_for(
      "place", particles, KOKKOS_LAMBDA(int i) {
        const int cluster = i % 1000, place = i / 1000;
        x(i) = 1e6 * cluster + 0.3 * place;
        cell_of(i) = static_cast<long>(x(i) / reach);
        ids(i) = i;
        tally.insert_or_update(cell_of(i), 1, theca::Plus());
      });

  theca::Dict<long, int> cells = theca::group_by_key("cells", cell_of, ids);

  const auto members = cells.view_device();
  int pairs = 0;
  Kokkos::parallel_reduce(
      "pairs", particles,
      KOKKOS_LAMBDA(int i, int& found) {
        for (long cell = cell_of(i); cell <= cell_of(i) + 1; ++cell)
          for (const int j : members[cell]) found += x(j) > x(i) && x(j) - x(i) < reach;
      },
      pairs);

  // A Map is smaller than a ConcurrentMap and faster to read.
  theca::Map<long, int> fixed = theca::make_map("fixed", counts);
  fixed.sync_host();
  cells.sync_host();
  const auto count_of = fixed.view_host();
  bool agree = fixed.size() == cells.size();
  for (const auto [cell, row] : cells.view_host())
    agree = agree && count_of.value_or(cell, 0) == static_cast<int>(row.size());

  std::printf("%d close pairs in %zu cells\n", pairs, cells.size());
  return agree && pairs == 24'000 ? 0 : 1;
}
