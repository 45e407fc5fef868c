#pragma once

#include <theca/table/grid_sums.hpp>
#include <theca/table/mixtures.hpp>
#include <theca/table/union_grids.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace theca {
namespace detail {

template <TableNumber T, int Channels>
struct PresummedArrays {
  const Point<T, Channels>* points;
  const IndexEntry* entries;
  const GridIndex<T>* indices;
  /// The terms that cannot be summed in advance. Its `count` is that of the mixtures.
  MixtureArrays<T, Channels> curved;
};

}  // namespace detail

/// Looks up Presummed mixtures, and keeps them alive. A lambda captures it by value.
/// A lookup that fails throws on the host; for kernels see `check_lookups`.
template <TableNumber T, int Channels>
class PresummedView {
  using Sum = detail::Values<T, Channels>;

 public:
  PresummedView() = default;
  KOKKOS_FUNCTION PresummedView(const detail::PresummedArrays<T, Channels>& arrays,
                                detail::Lease lease)
      : arrays_(arrays), lease_(static_cast<detail::Lease&&>(lease)) {}

  /// The number of mixtures.
  KOKKOS_FUNCTION std::size_t size() const { return arrays_.curved.count; }

  /// The weighted sum of the mixture's tables at `x`.
  KOKKOS_FORCEINLINE_FUNCTION TableValue<T, Channels> operator()(std::int64_t mixture, T x) const {
    const detail::MixtureArrays<T, Channels>& curved = arrays_.curved;
    if (!detail::check_mixture(mixture, curved.count, detail::unnumbered, curved.tables.faults))
      return Sum::undefined().result();
    const detail::GridIndex<T> index = arrays_.indices[mixture];
    const detail::Cursor<T> at(index.shape, arrays_.entries + index.first_entry, 1,
                               index.shape.clamp(x));
    const auto segment = at.find(arrays_.points);
    Sum total = detail::on_line(segment.ends, at.x());
    if (curved.tables.ruled > 0 && !std::isnan(x)) add_curved(total, mixture, x);
    return total.result();
  }

 private:
  /// A plainer loop than that of Mixtures, whose registers would slow every lookup here.
  KOKKOS_FORCEINLINE_FUNCTION void add_curved(Sum& total, std::uint32_t mixture, T x) const {
    const detail::MixtureArrays<T, Channels>& curved = arrays_.curved;
    const auto at = curved.tables.cursor(x);
    for (std::uint32_t k = curved.first_term(mixture); k < curved.first_term(mixture + 1); ++k) {
      const Term<T> term = curved.terms[k];
      const std::uint32_t position = at.find(curved.tables.points, term.table).position;
      curved.tables.add_by_rule(total, term.weight, position, x, term.table);
    }
  }

  detail::PresummedArrays<T, Channels> arrays_{};
  detail::Lease lease_;
};

namespace detail {

template <TableNumber T, int Channels, KokkosDevice Device>
struct PresummedContents {
  using device_type = Device;
  using Layout = PresummedArrays<T, Channels>;
  using ConstView = PresummedView<T, Channels>;
  using View = ConstView;

  Layout layout(Side side) const {
    return {points.data(side), entries.data(side), indices.data(side), split.layout(side)};
  }
  template <class F>
  void for_each_array(const F& f) {
    f(points, ArrayRole::writable);
    f(entries, ArrayRole::fixed);
    f(indices, ArrayRole::fixed);
    f(starts, ArrayRole::fixed);
    f(sources, ArrayRole::fixed);
    split.for_each_array(f);
  }
  /// `update` is not for another process, so what only it needs stays behind.
  template <class F>
  void for_each_number(const F& f) {
    split.for_each_number(f);
  }

  // See UnionGrids.
  DualArray<Point<T, Channels>, Device> points;
  DualArray<IndexEntry, Device> entries;
  DualArray<GridIndex<T>, Device> indices;
  DualArray<std::uint32_t, Device> starts, sources;
  /// Has only the count of the mixtures, and `sources` is empty, unless a term is curved.
  MixtureContents<T, Channels, Device> split;
  /// The `storage_version` of the mixtures that these are the sums of.
  std::uint64_t origin = 0;
  std::size_t most_terms = 0;  ///< that are straight, in one mixture
};

/// Sorts the terms of `mixtures` into the curved and the straight, and gives the straight ones.
template <ExecutionSpace Exec, class T, int Channels, class Device>
MixtureArrays<T, Channels> straight_terms(const Exec& exec,
                                          const MixtureContents<T, Channels, Device>& mixtures,
                                          const PresummedContents<T, Channels, Device>& sums) {
  if (sums.sources.size() == 0) return mixtures.layout(Side::device);
  const Term<T>* const from = mixtures.terms.data();
  const std::uint32_t* const sources = sums.sources.data();
  Term<T>* const to = sums.split.terms.data();
  Builder<Exec>{exec}.for_each_light(
      "theca::presum::terms", sums.sources.size(),
      KOKKOS_LAMBDA(std::size_t i) { to[i] = from[sources[i]]; });
  return {mixtures.tables.layout(Side::device), sums.split.offsets.data() + mixtures.count, to,
          mixtures.count};
}

/// Writes the sums of `mixtures` at every point of `sums`, and waits for that.
template <ExecutionSpace Exec, class T, int Channels, class Device>
void fill_sums(const Exec& exec, const MixtureContents<T, Channels, Device>& mixtures,
               const PresummedContents<T, Channels, Device>& sums) {
  const GridQueries<T, Channels> grids{sums.points.data(), sums.starts.data(), mixtures.count};
  sum_on_grids(exec, straight_terms(exec, mixtures, sums), sums.most_terms, grids,
               static_cast<std::uint32_t>(sums.points.size()));
  fence(exec, "theca::presum");
}

}  // namespace detail

/// Mixtures summed in advance, each into one table, so that a lookup costs the same however many
/// terms it has. It keeps the weights that it was last given. Copies share.
///
///     auto sums = theca::presum(materials);
///     const auto lookup = sums.view_device();  // in a kernel: lookup(material, energy)
template <TableNumber T, int Channels = 1, KokkosDevice Device = DefaultDevice>
class Presummed : public detail::DualContainer<Presummed<T, Channels, Device>,
                                               detail::PresummedContents<T, Channels, Device>> {
  using Base = detail::DualContainer<Presummed, detail::PresummedContents<T, Channels, Device>>;
  using Exec = typename Device::execution_space;

 public:
  using Base::Base;

  /// The number of mixtures.
  std::size_t size() const { return this->contents().split.count; }
  /// The device memory that lookups need.
  std::size_t bytes() const { return detail::device_bytes(this->contents()); }

  /// Sums again, with the present weights of the mixtures that this was made from. The grids stay,
  /// and existing device views see the new sums.
  void update(const Exec& exec, const Mixtures<T, Channels, Device>& mixtures) {
    if (mixtures.storage_version() != this->contents().origin)
      detail::fail("the sums \"", this->label(), "\" were not made from these mixtures, \"",
                   mixtures.label(), "\". Call theca::presum for new mixtures.");
    detail::fill_sums(exec, detail::Internals::read(mixtures), detail::Internals::write(*this));
    detail::throw_shared_lookup_fault();
  }
  void update(const Mixtures<T, Channels, Device>& mixtures) { update(Exec(), mixtures); }
};

}  // namespace theca
