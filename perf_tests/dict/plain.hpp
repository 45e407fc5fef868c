#pragma once
// The jobs of Map and Dict, done with Kokkos::UnorderedMap, atomics and scans.

#include <Kokkos_UnorderedMap.hpp>

#include <cstddef>

#include "dict/inputs.hpp"

namespace theca::perf::keyed::plain {

using Kokkos::UnorderedMap;
using Kokkos::View;

/// A capacity at which no insert fails, so nothing has to be checked or repeated.
inline std::size_t room_for(std::size_t keys) { return keys + keys / 2; }

template <class K, class V>
void insert(const UnorderedMap<K, V>& map, const View<K*>& keys, const View<V*>& values) {
  for_each(
      keys.size(), KOKKOS_LAMBDA(std::size_t i) { map.insert(keys(i), values(i)); });
}

template <class K, class V>
UnorderedMap<K, V> make_map(const View<K*>& keys, const View<V*>& values) {
  UnorderedMap<K, V> map(room_for(keys.size()));
  insert(map, keys, values);
  return map;
}

template <class K, class V>
void add(const UnorderedMap<K, V>& sums, const View<K*>& keys, const View<V*>& values) {
  for_each(
      keys.size(), KOKKOS_LAMBDA(std::size_t i) {
        const auto entry = sums.insert(keys(i), values(i));
        if (entry.existing()) Kokkos::atomic_add(&sums.value_at(entry.index()), values(i));
      });
}

/// The last position of each key, and then the value there.
template <class K>
UnorderedMap<K, U64> keep_last(const View<K*>& keys, const View<U64*>& values) {
  UnorderedMap<K, U64> map(room_for(keys.size()));
  for_each(
      keys.size(), KOKKOS_LAMBDA(U64 i) {
        const auto entry = map.insert(keys(i), i);
        if (entry.existing()) Kokkos::atomic_fetch_max(&map.value_at(entry.index()), i);
      });
  for_each(
      map.capacity(), KOKKOS_LAMBDA(std::size_t slot) {
        if (map.valid_at(slot)) map.value_at(slot) = values(map.value_at(slot));
      });
  return map;
}

template <class K, class V>
void find(const UnorderedMap<K, V>& map, const View<K*>& keys, const View<V*>& found, V absent) {
  for_each(
      keys.size(), KOKKOS_LAMBDA(std::size_t i) {
        const auto slot = map.find(keys(i));
        found(i) = slot < map.capacity() ? map.value_at(slot) : absent;
      });
}

template <class K, class V>
void erase_every_other(UnorderedMap<K, V>& map, const View<K*>& keys) {
  map.begin_erase();
  for_each(
      keys.size() / 2, KOKKOS_LAMBDA(std::size_t i) { map.erase(keys(2 * i)); });
  map.end_erase();
}

/// Calls `store(i, the sum of size_of(j) over j < i)` for each i below `count`, and gives the sum.
template <class SizeOf, class Store>
std::size_t scan(std::size_t count, const SizeOf& size_of, const Store& store) {
  std::size_t total = 0;
  Kokkos::parallel_scan(
      Range(0, count),
      KOKKOS_LAMBDA(std::size_t i, std::size_t & sum, bool is_final) {
        const std::size_t size = size_of(i);
        if (is_final) store(i, sum);
        sum += size;
      },
      total);
  return total;
}

template <class K, class V>
View<K*> keys_of(const UnorderedMap<K, V>& map) {
  auto keys = uninitialized<K>(map.size());
  scan(
      map.capacity(), KOKKOS_LAMBDA(std::size_t slot) { return map.valid_at(slot); },
      KOKKOS_LAMBDA(std::size_t slot, std::size_t i) {
        if (map.valid_at(slot)) keys(i) = map.key_at(slot);
      });
  return keys;
}

/// Rows of values, one after another.
template <class V>
struct Rows {
  View<std::size_t*> offsets;
  View<V*> values;
};

template <class SizeOf>
View<std::size_t*> offsets_from(std::size_t rows, const SizeOf& size_of, std::size_t& total) {
  auto offsets = uninitialized<std::size_t>(rows + 1);
  total = scan(
      rows + 1, KOKKOS_LAMBDA(std::size_t row) { return row < rows ? size_of(row) : 0; },
      KOKKOS_LAMBDA(std::size_t row, std::size_t sum) { offsets(row) = sum; });
  return offsets;
}

template <class K, class V>
struct Dict {
  UnorderedMap<K, U32> row_of;
  Rows<V> rows;

  /// Where the key's row starts and ends.
  KOKKOS_FUNCTION Kokkos::pair<std::size_t, std::size_t> bounds(const K& key) const {
    const auto slot = row_of.find(key);
    if (slot >= row_of.capacity()) return {0, 0};
    return {rows.offsets(row_of.value_at(slot)), rows.offsets(row_of.value_at(slot) + 1)};
  }
};

template <class K, class V>
Dict<K, V> make_dict(const View<K*>& keys, const View<const std::size_t*>& offsets,
                     const View<const V*>& values) {
  Dict<K, V> dict{UnorderedMap<K, U32>(room_for(keys.size())),
                  {uninitialized<std::size_t>(offsets.size()), uninitialized<V>(values.size())}};
  for_each(
      keys.size(), KOKKOS_LAMBDA(std::size_t i) { dict.row_of.insert(keys(i), i); });
  Kokkos::deep_copy(dict.rows.offsets, offsets);
  Kokkos::deep_copy(dict.rows.values, values);
  return dict;
}

/// Counts each key's values, scans the counts and places the values. With several threads, a row is
/// in no particular order.
template <class K, class V>
Dict<K, V> group_by_key(const View<K*>& keys, const View<V*>& values) {
  const UnorderedMap<K, U32> map(room_for(keys.size()));
  const auto places = uninitialized<Kokkos::pair<U32, U32>>(keys.size());
  for_each(
      keys.size(), KOKKOS_LAMBDA(std::size_t i) {
        const U32 slot = map.insert(keys(i), 0).index();
        places(i) = {slot, Kokkos::atomic_fetch_add(&map.value_at(slot), 1U)};
      });
  std::size_t total = 0;
  const auto offsets = offsets_from(
      map.capacity(),
      KOKKOS_LAMBDA(std::size_t slot) { return map.valid_at(slot) ? map.value_at(slot) : 0; },
      total);
  const auto placed = uninitialized<V>(total);
  for_each(
      keys.size(), KOKKOS_LAMBDA(std::size_t i) {
        const auto [slot, rank] = places(i);
        placed(offsets(slot) + rank) = values(i);
        if (rank == 0) map.value_at(slot) = slot;
      });
  return {map, {offsets, placed}};
}

template <class K, class V>
Rows<V> find(const Dict<K, V>& dict, const View<K*>& keys) {
  const auto bounds = tabulate<Kokkos::pair<std::size_t, std::size_t>>(
      keys.size(), KOKKOS_LAMBDA(std::size_t i) { return dict.bounds(keys(i)); });
  std::size_t total = 0;
  const auto offsets = offsets_from(
      keys.size(), KOKKOS_LAMBDA(std::size_t i) { return bounds(i).second - bounds(i).first; },
      total);
  const auto values = uninitialized<V>(total);
  for_each(
      keys.size(), KOKKOS_LAMBDA(std::size_t i) {
        const auto [first, end] = bounds(i);
        for (std::size_t j = first; j < end; ++j)
          values(offsets(i) + j - first) = dict.rows.values(j);
      });
  return {offsets, values};
}

}  // namespace theca::perf::keyed::plain
