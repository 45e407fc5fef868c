#pragma once
// The two ways to a Map: straight from distinct keys, and through groups of equal ones.

#include <theca/core/builder.hpp>
#include <theca/core/error.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/span.hpp>
#include <theca/dict/build/apply_rule.hpp>
#include <theca/dict/build/group_keys.hpp>
#include <theca/dict/build/table.hpp>
#include <theca/dict/map.hpp>
#include <theca/dict/rules.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>

namespace theca::detail {

/// A Source of one record for each group.
template <class Word, class Values>
struct GroupRecords {
  const std::uint64_t* codes;
  Values values;

  KOKKOS_FUNCTION Record<Word> operator()(std::size_t i) const {
    return {resize_code<Word>(codes[i]), to_word<Word>(values(i))};
  }
};

template <class K, class V, class Keys, class Values>
struct StoreEntries {
  MapEntry<K, V>* entries;
  Keys keys;
  Values values;

  KOKKOS_FUNCTION void operator()(std::size_t i) const {
    if constexpr (NumberKey<K>)  // stores the zero and the NaN that stand for all
      entries[i] = {decode<K>(encode(keys(i), 0), 0), values(i)};
    else
      entries[i] = {keys(i), values(i)};
  }
};

/// Builds maps whose values come from a `Values`.
template <ExecutionSpace Exec, class K, class Values>
class MapBuilder {
 public:
  using V = typename Values::value_type;
  using Device = typename Exec::device_type;
  using Result = Map<K, V, Device>;

  MapBuilder(const Builder<Exec>& builder, const std::string& label, const Values& values)
      : builder_(builder), label_(label), values_(values) {}

  /// Gives nothing if a code is repeated, or if the codes spread unevenly.
  std::optional<Result> from_distinct(Span<const K> keys) const {
    const std::uint64_t seed = seed_for(keys.size());
    const KeyRecords<Word, K, Payloads> records{keys.data(), payloads(), seed};
    return finish(TableBuilder<Exec, Word>(builder_, keys.size()).from_unordered(records),
                  ValuesAt<K>{keys.data()}, keys.size(), seed);
  }

  /// Takes one value for each group. Gives nothing if the codes spread unevenly.
  std::optional<Result> from_groups(const GroupKeys<K>& keys, std::size_t groups) const {
    const GroupRecords<Word, Payloads> records{keys.codes, payloads()};
    return finish(TableBuilder<Exec, Word>(builder_, groups).from_sorted(records), keys, groups,
                  keys.seed);
  }

 private:
  using Word = TableWord<K, V>;
  static constexpr bool narrow = NarrowEntry<K, V>;
  using Payloads = std::conditional_t<narrow, Values, Positions<std::size_t>>;

  Payloads payloads() const {
    if constexpr (narrow)
      return values_;
    else
      return {};
  }

  template <class Keys>
  std::optional<Result> finish(const std::optional<PackedArrays<Word, Device>>& packed,
                               [[maybe_unused]] const Keys& keys, std::size_t size,
                               std::uint64_t seed) const {
    if (!packed) return std::nullopt;
    MapContents<K, V, Device> contents{*packed, {}, size, seed};
    if constexpr (!narrow) {
      contents.entries = builder_.template array<MapEntry<K, V>>("theca::map::entries", size);
      if constexpr (sizeof(MapEntry<K, V>) > sizeof(K) + sizeof(V) ||
                    (StructKey<K> && !std::has_unique_object_representations_v<K>))  // padding
        initialize_on_gpu(builder_.exec, contents.entries.data(), size * sizeof(MapEntry<K, V>));
      builder_.for_each_light(
          "theca::map::store_entries", size,
          StoreEntries<K, V, Keys, Values>{contents.entries.data(), keys, values_});
      fence(builder_.exec, "theca::map::built");
    }
    return Result(label_, contents);
  }

  const Builder<Exec>& builder_;
  const std::string& label_;
  Values values_;
};

/// Calls `build(seed)` until it gives something. Only keys chosen against the hash fail at all.
template <class Build>
auto try_seeds(const std::string& label, std::size_t size, const Build& build) {
  constexpr unsigned attempts = 8;
  for (unsigned attempt = 1; attempt <= attempts; ++attempt)
    if (auto result = build(seed_for(size, attempt))) return *result;
  fail("the ", size, " keys of \"", label, "\" crowd together under each of ", attempts,
       " hash seeds. Use a theca::ConcurrentMap, or add or drop a key to get other seeds.");
}

template <ExecutionSpace Exec, class K, class Values, MapRule Rule>
auto build_map(const Builder<Exec>& builder, const std::string& label, Span<const K> keys,
               const Values& values, const Rule& rule) {
  using V = typename Values::value_type;
  if (keys.empty()) return Map<K, V, typename Exec::device_type>(label, {});
  if constexpr (std::same_as<Rule, UniqueKeys>) {
    if (auto map = MapBuilder<Exec, K, Values>(builder, label, values).from_distinct(keys))
      return *map;
  }
  return try_seeds(label, keys.size(), [&](std::uint64_t seed) {
    const auto grouped = group_values(builder, label, keys, values, seed);
    const GroupEnds<V> kept = apply_rule(builder, label, grouped, rule);
    return MapBuilder<Exec, K, GroupEnds<V>>(builder, label, kept)
        .from_groups(grouped.keys(), grouped.groups.size());
  });
}

}  // namespace theca::detail
