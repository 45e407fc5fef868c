#pragma once
// Makes Presummed mixtures.

#include <theca/table/presummed.hpp>

#include <cstddef>
#include <utility>
#include <vector>

namespace theca {
namespace detail {

template <ExecutionSpace Exec, class T>
std::vector<T> downloaded(const Exec& exec, const T* array, std::size_t size) {
  std::vector<T> values(size);
  copy_bytes<Kokkos::HostSpace, typename Exec::memory_space>(exec, values.data(), array,
                                                             size * sizeof(T));
  if (size > 0) fence(exec, "theca::download");
  return values;
}

template <ExecutionSpace Exec, class T, int Channels, class Device>
MixtureOutline<T> outline_of(const Exec& exec,
                             const MixtureContents<T, Channels, Device>& mixtures) {
  const SetContents<T, Channels, Device>& set = mixtures.tables;
  const Builder<Exec> builder{exec};
  const auto grid = builder.template temporary<T>("theca::presum::x", set.points.size());
  const Point<T, Channels>* const points = set.points.data();
  T* const x = grid.data();
  builder.for_each_light(
      "theca::presum::read_x", grid.size(), KOKKOS_LAMBDA(std::size_t i) { x[i] = points[i].x; });
  return {downloaded(exec, x, grid.size()), downloaded(exec, set.rules.data(), set.rules.size()),
          downloaded(exec, set.index.data() + set.shape.levels * set.shape.bins, set.count),
          downloaded(exec, mixtures.offsets.data(), mixtures.offsets.size()),
          downloaded(exec, mixtures.terms.data(), mixtures.terms.size())};
}

template <int Channels, ExecutionSpace Exec, class T, class Device>
DualArray<Point<T, Channels>, Device> points_at(const Exec& exec,
                                                const DualArray<T, Device>& grid) {
  const Builder<Exec> builder{exec};
  auto array = builder.template array<Point<T, Channels>>("theca::presummed::points", grid.size());
  Point<T, Channels>* const points = array.data();
  const T* const x = grid.data();
  builder.for_each_light(
      "theca::presum::write_x", grid.size(), KOKKOS_LAMBDA(std::size_t i) {
        points[i] = {x[i], {}};
      });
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
  const detail::UnionGrids<T> grids(mixtures.label(), detail::outline_of(exec, source),
                                    sizeof(detail::Point<T, Channels>), most_bytes);
  detail::PresummedContents<T, Channels, Device> sums;
  sums.entries =
      grids.entries.template upload<detail::IndexEntry>(exec, "theca::presummed::entries");
  sums.indices = uploaded(exec, "theca::presummed::shapes", grids.indices);
  sums.starts = uploaded(exec, "theca::presummed::starts", grids.starts);
  sums.split.count = source.count;
  if (grids.offsets[source.count] > 0) {
    const detail::Builder<typename Device::execution_space> builder{exec};
    sums.sources = uploaded(exec, "theca::presummed::sources", grids.sources);
    sums.split.tables = source.tables;
    sums.split.offsets = uploaded(exec, "theca::presummed::offsets", grids.offsets);
    sums.split.terms =
        builder.template array<Term<T>>("theca::presummed::curved", source.terms.size());
  }
  const auto x = grids.x.template upload<T>(exec, "theca::presum::x");
  sums.points = detail::points_at<Channels>(exec, x);
  sums.origin = mixtures.storage_version();
  sums.most_terms = grids.most_terms;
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
