// Map and ConcurrentMap on distinct keys, against Kokkos::UnorderedMap and the memory's limit.

#include <Kokkos_UnorderedMap.hpp>
#include <theca/dict/concurrent_map.hpp>
#include <theca/dict/lookup.hpp>
#include <theca/dict/make_map.hpp>

#include <algorithm>
#include <limits>

#include "dict/inputs.hpp"
#include "dict/plain.hpp"

namespace theca::perf::keyed {

template <class K, class V>
struct Pairs {
  explicit Pairs(std::size_t count)
      : size(count), keys(distinct_keys<K>(count)), values(positions<V>(count)) {}
  std::size_t size;
  Kokkos::View<K*> keys;
  Kokkos::View<V*> values;
};

/// The better of `time(an empty UnorderedMap)` with a tight and a roomy capacity.
template <class K, class V, class Time>
double best_unordered_map_ms(std::size_t size, const Time& time) {
  double best = std::numeric_limits<double>::max();
  for (const std::size_t capacity : {size, 2 * size}) {
    Kokkos::UnorderedMap<K, V> map(capacity);
    best = std::min(best, time(map));
  }
  return best;
}

/// UnorderedMap takes too long, or too much memory, beyond this.
constexpr std::size_t most_for_baseline = 400'000'000;

template <class K, class V>
void compare_inserts(Comparison& comparison, const Pairs<K, V>& pairs) {
  if (pairs.size > most_for_baseline) return;
  comparison.baseline(
      "UnorderedMap", best_unordered_map_ms<K, V>(pairs.size, [&](auto& map) {
        const double ms =
            steady_ms([&] { plain::insert(map, pairs.keys, pairs.values); }, [&] { map.clear(); });
        // At the tight capacity it may refuse a few. Retries are not timed.
        comparison.require(map.size() == pairs.size || map.failed_insert(), "UnorderedMap's size");
        return ms;
      }));
}

template <class Container, class K, class V>
bool holds_all(const Container& map, const Pairs<K, V>& pairs) {
  const auto view = map.view_device();
  const auto is_held = KOKKOS_LAMBDA(std::size_t i) {
    const V* const value = view.find(pairs.keys(i));
    return value && *value == pairs.values(i);
  };
  return map.size() == pairs.size && all_of(pairs.size, is_held);
}

template <class K, class V>
void build(Comparison& comparison, std::size_t size) {
  const Pairs<K, V> pairs(size);
  const auto per_entry = [&](std::size_t bytes) { return static_cast<double>(bytes) / size; };
  Map<K, V> map;
  const auto time = [&](Workspace* workspace) {
    return steady_ms([&] { map = make_map("map", pairs.keys, pairs.values, {}, workspace); },
                     [&] { map = {}; });
  };
  {
    Workspace workspace;
    record(comparison, size, time(&workspace));
    comparison.figure("peak_bytes_per_entry", per_entry(workspace.bytes()));
  }
  comparison.figure("with_allocation_ms", time(nullptr));
  comparison.require(holds_all(map, pairs), "the map's contents");
  const auto& arrays = detail::Internals::contents(map).packed;
  comparison.figure("bytes_per_entry",
                    per_entry(arrays.words.size() * sizeof(V) +
                              arrays.directory.size() * sizeof(detail::DirectoryLine)));
  map = {};
  compare_inserts(comparison, pairs);
}

template <class K, class V>
void insert(Comparison& comparison, std::size_t size) {
  const Pairs<K, V> pairs(size);
  {
    ConcurrentMap<K, V> map("map", size);
    record(comparison, size,
           steady_ms([&] { insert_each(map.modify_device(), pairs.keys, pairs.values); },
                     [&] { map.clear(); }));
    comparison.require(holds_all(map, pairs), "the map's contents");
    comparison.figure("find_ms", steady_ms([&] { find(map, pairs.keys, pairs.values, 0); }));
  }
  compare_inserts(comparison, pairs);
}

template <class V>
struct alignas(2 * sizeof(V)) Slot {
  V key, value;
};

/// One read of a random entry for each query, in an array as large as a half-full table.
template <class K, class V>
double random_read_ms(const Kokkos::View<K*>& queries, const Kokkos::View<V*>& found) {
  const std::size_t count = 2 * queries.size();
  const detail::Builder<Kokkos::DefaultExecutionSpace> builder;  // gives the same kind of pages
  const auto slots = builder.zeros<Slot<V>>("slots", count).view();
  const auto read = KOKKOS_LAMBDA(std::size_t i) {
    const Slot<V> slot = slots((scramble(detail::canonical_bits(queries(i))) >> 32) * count >> 32);
    found(i) = slot.key + slot.value;
  };
  return steady_ms([&] { for_each(queries.size(), read); });
}

/// As many lookups as there are entries, each by one thread of a kernel.
template <class K, class V>
void look_up(Comparison& comparison, std::size_t size, bool hits) {
  const Pairs<K, V> pairs(size);
  Map<K, V> map = make_map("map", pairs.keys, pairs.values);
  const auto queries = hits ? drawn_keys<K>(size, size) : distinct_keys<K>(size, size);
  const Kokkos::View<V*> found("found", size);
  const auto is_right = KOKKOS_LAMBDA(std::size_t i) {
    return found(i) == (hits ? static_cast<V>(drawn(i, size)) : ~V{0});
  };
  const V absent = ~V{0};
  record(comparison, size, steady_ms([&] { find(map, queries, found, absent); }));
  comparison.require(all_of(size, is_right), "the values found");
  comparison.figure("by_pointer_ms",
                    steady_ms([&] { find_each(map.view_device(), queries, found, absent); }));
  comparison.require(all_of(size, is_right), "the values found by pointer");
  map = {};
  comparison.baseline("random_read", random_read_ms(queries, found));
  if (size > most_for_baseline) return;
  comparison.baseline("UnorderedMap", best_unordered_map_ms<K, V>(size, [&](auto& other) {
                        plain::insert(other, pairs.keys, pairs.values);
                        return steady_ms([&] { plain::find(other, queries, found, absent); });
                      }));
  comparison.require(all_of(size, is_right), "UnorderedMap's values");
}

template <class K, class V>
void add_for_size(const std::string& name, const std::function<std::size_t()>& size) {
  add("map/build/" + name, [=](Comparison& c) { build<K, V>(c, size()); });
  add("map/hit/" + name, [=](Comparison& c) { look_up<K, V>(c, size(), true); });
  add("map/miss/" + name, [=](Comparison& c) { look_up<K, V>(c, size(), false); });
  add("map/insert/" + name, [=](Comparison& c) { insert<K, V>(c, size()); });
}

const bool maps_registered = [] {
  add_for_size<U64, U64>("u64", full_size);
  add_for_size<U32, U32>("u32", full_size);
  for (std::size_t power = 3, size = 1000; power <= (on_gpu ? 9 : 7); power += 2, size *= 100)
    add_for_size<U64, U64>("1e" + std::to_string(power), [=] { return scaled(size); });
  return true;
}();

}  // namespace theca::perf::keyed
