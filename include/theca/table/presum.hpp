#pragma once
// Makes Presummed mixtures.

#include <theca/table/presummed.hpp>

#include <cstddef>
#include <utility>
#include <vector>

namespace theca {
namespace detail {

template <class T, class Device>
std::vector<T> downloaded(const typename Device::execution_space& exec,
                          const DualArray<T, Device>& array) {
  std::vector<T> values(array.size());
  copy_bytes<Kokkos::HostSpace, typename Device::memory_space>(exec, values.data(), array.data(),
                                                               values.size() * sizeof(T));
  fence(exec, "theca::download");
  return values;
}

template <ExecutionSpace Exec, class T, int Channels, class Device>
MixtureOutline<T> outline_of(const Exec& exec,
                             const MixtureContents<T, Channels, Device>& mixtures) {
  const DualArray<T, Device> grid(exec, "theca::presum::x", mixtures.tables.points.size());
  const Point<T, Channels>* const points = mixtures.tables.points.data();
  T* const x = grid.data();
  Kokkos::parallel_for(
      "theca::presum::read_x", Kokkos::RangePolicy<Exec>(exec, 0, grid.size()),
      KOKKOS_LAMBDA(std::size_t i) { x[i] = points[i].x; });
  MixtureOutline<T> outline{downloaded(exec, grid),
                            downloaded(exec, mixtures.tables.rules),
                            downloaded(exec, mixtures.offsets),
                            {}};
  for (const Term<T>& term : downloaded(exec, mixtures.terms)) outline.tables.push_back(term.table);
  return outline;
}

template <int Channels, KokkosDevice Device, class T>
DualArray<Point<T, Channels>, Device> points_at(const typename Device::execution_space& exec,
                                                const std::vector<T>& host_x) {
  DualArray<Point<T, Channels>, Device> array(exec, "theca::presummed::points", host_x.size());
  const DualArray<T, Device> grid = uploaded<Device>(exec, "theca::presum::x", host_x);
  Point<T, Channels>* const points = array.data();
  const T* const x = grid.data();
  Kokkos::parallel_for(
      "theca::presum::write_x",
      Kokkos::RangePolicy<typename Device::execution_space>(exec, 0, grid.size()),
      KOKKOS_LAMBDA(std::size_t i) {
        points[i] = {x[i], {}};
      });
  fence(exec, "theca::presum");
  return array;
}

inline constexpr std::size_t default_presum_bytes = std::size_t{4} << 30;

}  // namespace detail

/// Sums each mixture, with its present weights, on the union of its tables' grids. Tables with a
/// logarithmic law, or an end that extrapolates or is an error, have no exact sum on any grid, so
/// lookups add them one by one. Throws if the summed points would take over `most_bytes`.
template <class T, int Channels, class Device>
[[nodiscard]] Presummed<T, Channels, Device> presum(
    const typename Device::execution_space& exec, const Mixtures<T, Channels, Device>& mixtures,
    std::size_t most_bytes = detail::default_presum_bytes) {
  using detail::uploaded;
  const auto& source = detail::Internals::read(mixtures);
  const detail::UnionGrids<T> grids =
      detail::build_union_grids(mixtures.label(), detail::outline_of(exec, source),
                                sizeof(detail::Point<T, Channels>), most_bytes);
  detail::PresummedContents<T, Channels, Device> sums;
  sums.points = detail::points_at<Channels, Device>(exec, grids.x);
  sums.entries = uploaded<Device>(exec, "theca::presummed::index", grids.entries);
  sums.indices = uploaded<Device>(exec, "theca::presummed::grids", grids.indices);
  sums.starts = uploaded<Device>(exec, "theca::presummed::starts", grids.starts);
  sums.sources = uploaded<Device>(exec, "theca::presummed::sources", grids.sources);
  sums.split.offsets = uploaded<Device>(exec, "theca::presummed::offsets", grids.offsets);
  sums.split.terms = {exec, "theca::presummed::terms", grids.sources.size()};
  sums.split.count = source.count;
  if (grids.offsets[source.count] > 0) sums.split.tables = source.tables;
  sums.origin = mixtures.storage_version();
  detail::fill_sums(exec, source, sums);
  return {mixtures.label(), std::move(sums)};
}

template <class T, int Channels, class Device>
[[nodiscard]] Presummed<T, Channels, Device> presum(
    const Mixtures<T, Channels, Device>& mixtures,
    std::size_t most_bytes = detail::default_presum_bytes) {
  return presum(typename Device::execution_space(), mixtures, most_bytes);
}

}  // namespace theca
