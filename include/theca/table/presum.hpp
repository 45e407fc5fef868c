#pragma once
// Makes Presummed mixtures.

#include <theca/table/presummed.hpp>

#include <cstddef>
#include <utility>
#include <vector>

namespace theca {
namespace detail {

/// Lets the host read arrays of `exec` for as long as it lives.
template <ExecutionSpace Exec>
struct HostReader {
  /// The elements are there after a fence.
  template <class T>
  Span<const T> operator()(const T* array, std::size_t size) {
    if constexpr (host_accessible<Exec>) {
      return {array, size};
    } else {
      void* const copy = copies.emplace_back(ceil_div(size * sizeof(T), sizeof(RawBytes))).data();
      copy_bytes<Kokkos::HostSpace, typename Exec::memory_space>(exec, copy, array,
                                                                 size * sizeof(T));
      return {static_cast<const T*>(copy), size};
    }
  }

  Exec exec;
  std::vector<std::vector<RawBytes>> copies;
};

template <ExecutionSpace Exec, class T, int Channels, class Device>
MixtureOutline<T> outline_of(HostReader<Exec>& read, const DualArray<T, Device>& grid,
                             const MixtureContents<T, Channels, Device>& mixtures) {
  const SetContents<T, Channels, Device>& set = mixtures.tables;
  const Point<T, Channels>* const points = set.points.data();
  T* const x = grid.data();
  Builder<Exec>{read.exec}.for_each_light(
      "theca::presum::read_x", grid.size(), KOKKOS_LAMBDA(std::size_t i) { x[i] = points[i].x; });
  const MixtureOutline<T> outline{
      read(x, grid.size()), read(set.rules.data(), set.rules.size()),
      read(set.index.data() + set.shape.levels * set.shape.bins, set.count),
      read(mixtures.offsets.data(), mixtures.offsets.size()),
      read(mixtures.terms.data(), mixtures.terms.size())};
  fence(read.exec, "theca::download");
  return outline;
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
  using Exec = typename Device::execution_space;
  using detail::room_in;
  const detail::Builder<Exec> builder{exec};
  const auto& source = detail::Internals::read(mixtures);
  const auto knots = builder.template temporary<T>("theca::presum::x", source.tables.points.size());
  detail::HostReader<Exec> reader{exec, {}};
  detail::PresummedContents<T, Channels, Device> sums;
  detail::DualArray<T, Device> x;
  sums.most_terms = detail::write_union_grids(
      *detail::open_stream(exec), mixtures.label(), detail::outline_of(reader, knots, source),
      sizeof(detail::Point<T, Channels>), most_bytes,
      {room_in(exec, "theca::presum::x", x), room_in(exec, "theca::presummed::starts", sums.starts),
       room_in(exec, "theca::presummed::entries", sums.entries),
       room_in(exec, "theca::presummed::shapes", sums.indices),
       room_in(exec, "theca::presummed::offsets", sums.split.offsets),
       room_in(exec, "theca::presummed::sources", sums.sources)});
  sums.split.count = source.count;
  if (sums.sources.size() > 0) {
    sums.split.tables = source.tables;
    sums.split.terms =
        builder.template array<Term<T>>("theca::presummed::curved", source.terms.size());
  }
  sums.points = detail::points_at<Channels>(exec, x);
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
