#pragma once
// The kernels of a Route. Each is local to a rank.

#include <theca/core/bisect.hpp>
#include <theca/core/builder.hpp>
#include <theca/core/dual_array.hpp>
#include <theca/core/input.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/radix_sort.hpp>
#include <theca/core/span.hpp>
#include <theca/dict/build/records.hpp>
#include <theca/dict/gather_rows.hpp>
#include <theca/mpi/owner.hpp>
#include <theca/mpi/ranks.hpp>
#include <theca/ragged/ragged.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>

namespace theca::detail {

template <class T, class Exec>
using ArrayOn = DualArray<T, typename Exec::device_type>;

template <class T, class Device>
Kokkos::View<T*, Device, Unmanaged> unmanaged_view(const DualArray<T, Device>& array) {
  return Kokkos::View<T*, Device, Unmanaged>(array.data(), array.size());
}

/// `value_of(i)` for each i below `count`.
template <class T, class Exec, class F>
ArrayOn<T, Exec> tabulate(const Builder<Exec>& builder, std::size_t count, const F& value_of) {
  auto values = builder.template array<T>("theca::route", count);
  T* const out = values.data();
  builder.for_each(
      "theca::route", count, KOKKOS_LAMBDA(std::size_t i) { out[i] = value_of(i); });
  return values;
}

/// The steps from `start(rank)` to `start(rank + 1)`, which a kernel works out.
template <class Exec, class Start>
Counts counts_between(const Builder<Exec>& builder, int ranks, const Start& start) {
  const auto steps = tabulate<std::uint64_t>(
      builder, ranks, KOKKOS_LAMBDA(std::size_t rank) { return start(rank + 1) - start(rank); });
  Counts counts(ranks);
  copy_bytes<Kokkos::HostSpace, typename Exec::memory_space>(
      builder.exec, counts.data(), steps.data(), counts.size() * sizeof counts[0]);
  fence(builder.exec, "theca::route");
  return counts;
}

/// Gives the positions of the keys, by owner and then in order, and counts those of each owner.
template <class Exec, class K>
ArrayOn<std::uint32_t, Exec> order_by_owner(const Builder<Exec>& builder, Span<const K> keys,
                                            int ranks, Counts& counts) {
  const auto words = [&] {
    return builder.template array<std::uint32_t>("theca::route", keys.size());
  };
  const ArrayOn<std::uint32_t, Exec> owners[] = {words(), words()}, order[] = {words(), words()};
  const Pairs<std::uint32_t, std::uint32_t> pairs{owners[0].data(), order[0].data()};
  builder.for_each(
      "theca::route::owners", keys.size(), KOKKOS_LAMBDA(std::size_t i) {
        pairs.keys[i] = owner_of(keys[i], ranks);
        pairs.values[i] = static_cast<std::uint32_t>(i);
      });
  RadixSorter<typename Exec::device_type> sorter;
  const BitRange bits{0, static_cast<int>(std::bit_width(static_cast<unsigned>(ranks - 1)))};
  const auto sorted =
      sorter.sort(builder.exec, pairs, {owners[1].data(), order[1].data()}, keys.size(), bits);
  counts = counts_between(
      builder, ranks, KOKKOS_LAMBDA(std::size_t rank) {
        return bisect(std::size_t{0}, keys.size(),
                      [&](std::size_t i) { return sorted.keys[i] < rank; });
      });
  return order[sorted.values == order[0].data() ? 0 : 1];
}

/// Element i is `values[from[i]]`.
template <class Exec, class T>
ArrayOn<T, Exec> permuted(const Builder<Exec>& builder, const T* values,
                          Span<const std::uint32_t> from) {
  return tabulate<T>(
      builder, from.size(), KOKKOS_LAMBDA(std::size_t i) { return values[from[i]]; });
}

template <class Exec, class V>
RaggedOn<V, Exec> permuted(const Builder<Exec>& builder, const RaggedOn<V, Exec>& rows,
                           Span<const std::uint32_t> from) {
  const auto& contents = Internals::read(rows);
  const std::size_t* const offsets = contents.last_level().offsets;
  const V* const values = contents.values.data();
  return gather_rows<V>(
      builder, rows.label(), from.size(), KOKKOS_LAMBDA(std::size_t i) {
        return Span<const V>(values + offsets[from[i]], offsets[from[i] + 1] - offsets[from[i]]);
      });
}

/// Element `to[i]` is `value_of(i)`.
template <class T, class Exec, class F>
ArrayOn<T, Exec> scattered(const Builder<Exec>& builder, Span<const std::uint32_t> to,
                           const F& value_of) {
  auto values = builder.template array<T>("theca::route", to.size());
  T* const out = values.data();
  builder.for_each(
      "theca::route::restore", to.size(),
      KOKKOS_LAMBDA(std::size_t i) { out[to[i]] = value_of(i); });
  return values;
}

/// Undoes `permuted`.
template <class Exec, class T>
ArrayOn<T, Exec> restored(const Builder<Exec>& builder, const T* values,
                          Span<const std::uint32_t> order) {
  return scattered<T>(builder, order, ValuesAt<T>{values});
}

template <class Exec, class V>
RaggedOn<V, Exec> restored(const Builder<Exec>& builder, const RaggedOn<V, Exec>& rows,
                           Span<const std::uint32_t> order) {
  const auto places = scattered<std::uint32_t>(builder, order, Positions<std::uint32_t>());
  return permuted(builder, rows, {places.data(), places.size()});
}

template <class Exec>
ArrayOn<std::size_t, Exec> lengths_of(const Builder<Exec>& builder, RowIndex index) {
  return tabulate<std::size_t>(
      builder, index.rows, KOKKOS_LAMBDA(std::size_t i) { return index.length(i); });
}

/// How many values each rank's rows have.
template <class Exec>
Counts value_counts(const Builder<Exec>& builder, RowIndex index, const Counts& rows) {
  if (index.rows == 0) return Counts(rows.size());
  Counts first_rows(rows.size() + 1);
  std::partial_sum(rows.begin(), rows.end(), first_rows.begin() + 1);
  const auto input = input_of(builder, first_rows);
  const std::uint64_t* const first = input.data;
  return counts_between(
      builder, static_cast<int>(rows.size()),
      KOKKOS_LAMBDA(std::size_t rank) { return index.offsets[first[rank]]; });
}

}  // namespace theca::detail
