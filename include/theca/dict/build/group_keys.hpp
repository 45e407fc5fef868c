#pragma once
// Turns keys and values into records, and groups the values by key.

#include <theca/core/bisect.hpp>
#include <theca/core/builder.hpp>
#include <theca/core/error.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/span.hpp>
#include <theca/dict/build/group_codes.hpp>
#include <theca/dict/build/records.hpp>
#include <theca/dict/key.hpp>
#include <theca/dict/map.hpp>

#include <cstddef>
#include <cstdint>
#include <string>

namespace theca::detail {

/// A Source of records whose payloads are values of at most a word.
template <class Word, class K, class Values>
struct KeyRecords {
  const K* keys;
  Values values;
  std::uint64_t seed;
  const std::uint8_t* generations = nullptr;

  KOKKOS_FUNCTION Record<Word> operator()(std::size_t i) const {
    const unsigned generation = StructKey<K> && generations ? generations[i] : 0;
    return {resize_code<Word>(encode(keys[i], generation_seed(seed, generation))),
            to_word<Word>(values(i))};
  }
};

template <class V>
struct StoreValues {
  V* values;
  template <class Word>
  KOKKOS_FUNCTION void operator()(std::size_t i, Word payload) const {
    values[i] = from_word<V>(payload);
  }
};

/// The group that holds a sorted position.
KOKKOS_INLINE_FUNCTION std::size_t group_at(const std::size_t* offsets, std::size_t groups,
                                            std::size_t position) {
  return bisect(std::size_t{0}, groups, [&](std::size_t g) { return offsets[g + 1] <= position; });
}

/// The key of each group: the first of its equal keys in the input.
template <class K>
struct GroupKeys {
  const std::uint64_t* codes;
  std::uint64_t seed;
  const K* input;
  const std::size_t *offsets, *order;

  KOKKOS_FUNCTION K operator()(std::size_t group) const {
    if constexpr (NumberKey<K>)
      return decode<K>(codes[group], seed);
    else
      return input[order[offsets[group]]];
  }
};

/// Values in groups by key, in input order within each.
template <class K, class V, class Device>
struct Grouped {
  Groups<Device> groups;
  DualArray<V, Device> values;
  DualArray<std::size_t, Device> order;  // each value's input position; only for wide entries
  const K* input = nullptr;
  std::uint64_t seed = 0;

  GroupKeys<K> keys() const {
    return {groups.codes.data(), seed, input, groups.offsets.data(), order.data()};
  }
};

/// Moves each struct key that differs from the first of its group on by a generation. Tells whether
/// there was one.
template <ExecutionSpace Exec, class K>
bool separate_collisions(const Builder<Exec>& builder, const GroupKeys<K>& keys, std::size_t groups,
                         std::size_t size, std::uint8_t* generations) {
  const auto collides = KOKKOS_LAMBDA(std::size_t i) {
    return !same_key(keys.input[keys.order[i]], keys(group_at(keys.offsets, groups, i)));
  };
  if (groups == size || builder.first_where("theca::group::compare", size, collides) == size)
    return false;
  builder.for_each(
      "theca::group::separate", size, KOKKOS_LAMBDA(std::size_t i) {
        if (collides(i)) ++generations[keys.order[i]];
      });
  return true;
}

/// Sets the groups and the order, by sorting positions instead of values.
template <ExecutionSpace Exec, class K, class V>
void group_positions(const Builder<Exec>& builder, const std::string& label, Span<const K> keys,
                     Grouped<K, V, typename Exec::device_type>& grouped) {
  const std::size_t size = keys.size();
  grouped.order = builder.template temporary<std::size_t>("theca::group::order", size);
  const auto words = builder.template zeros<std::uint64_t>(
      "theca::group::generations", StructKey<K> ? ceil_div(size, sizeof(std::uint64_t)) : 0);
  auto* const generations = reinterpret_cast<std::uint8_t*>(words.data());
  const KeyRecords<std::uint64_t, K, Positions<std::size_t>> records{
      keys.data(), {}, grouped.seed, generations};
  for (unsigned round = 0; round < most_generations; ++round) {
    grouped.groups = {};
    grouped.groups = group_codes<std::uint64_t>(builder, size, records,
                                                StoreValues<std::size_t>{grouped.order.data()});
    if (NumberKey<K> ||
        !separate_collisions(builder, grouped.keys(), grouped.groups.size(), size, generations))
      return;
  }
  fail("more than ", most_generations, " different keys of \"", label, "\" have the same hash, or ",
       "a key is not equal to itself. Hash every member that equality compares, with ",
       "theca::hash_of(a, b, ...).");
}

template <ExecutionSpace Exec, class Values, class V>
void gather_values(const Builder<Exec>& builder, const Values& values, const std::size_t* order,
                   Span<V> to) {
  builder.for_each_light(
      "theca::group::gather_values", to.size(),
      KOKKOS_LAMBDA(std::size_t i) { to[i] = values(order[i]); });
}

/// Groups at least one value.
template <ExecutionSpace Exec, class K, class Values, class V = typename Values::value_type>
Grouped<K, V, typename Exec::device_type> group_values(const Builder<Exec>& builder,
                                                       const std::string& label, Span<const K> keys,
                                                       const Values& values, std::uint64_t seed) {
  Grouped<K, V, typename Exec::device_type> grouped{{}, {}, {}, keys.data(), seed};
  grouped.values = builder.template array<V>("theca::group::values", keys.size());
  if constexpr (NarrowEntry<K, V>) {
    using Word = TableWord<K, V>;
    grouped.groups = group_codes<Word>(builder, keys.size(),
                                       KeyRecords<Word, K, Values>{keys.data(), values, seed},
                                       StoreValues<V>{grouped.values.data()});
  } else {
    group_positions(builder, label, keys, grouped);
    gather_values(builder, values, grouped.order.data(), Span(grouped.values.data(), keys.size()));
  }
  return grouped;
}

}  // namespace theca::detail
