#pragma once

#include <theca/core/dual_array.hpp>
#include <theca/core/dual_container.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/lease.hpp>
#include <theca/dict/enumerable.hpp>
#include <theca/dict/key.hpp>
#include <theca/dict/packed_table.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace theca {
namespace detail {

/// A narrow entry is a code and a payload in the table. For any other, the payload is an index
/// into an array of entries.
template <class K, class V>
using TableWord = std::conditional_t<NumberKey<K> && (sizeof(K) <= 4), WordFor<V>, std::uint64_t>;

template <class K, class V>
struct MapEntry {
  K key;
  V value;
};

template <class K, class V>
struct MapLayout {
  PackedTable<TableWord<K, V>> table;
  MapEntry<K, V>* entries = nullptr;
  std::size_t size = 0;
  std::uint64_t seed = 0;
};

}  // namespace detail

/// What a kernel captures to use a Map. `V` is const in a read-only view. Any thread can call it at
/// any time, and it keeps the Map's storage alive.
///
///     const auto masses = map.view_device();
///     Kokkos::parallel_for(n, KOKKOS_LAMBDA(int i) {
///       if (const double* mass = masses.find(ids(i))) total(i) += *mass;
///     });
template <class K, class V>
class MapView : public detail::Enumerable<MapView<K, V>> {
  using Value = std::remove_const_t<V>;
  using Word = detail::TableWord<K, Value>;
  static constexpr bool narrow = detail::NarrowEntry<K, Value>;

 public:
  using key_type = K;
  using mapped_type = V;

  MapView() = default;
  KOKKOS_FUNCTION MapView(const detail::MapLayout<K, Value>& layout, detail::Lease lease)
      : layout_(layout), lease_(static_cast<detail::Lease&&>(lease)) {}

  KOKKOS_FUNCTION std::size_t size() const { return layout_.size; }
  KOKKOS_FUNCTION bool contains(const K& key) const {
    return detail::NumberKey<K> ? layout_.table.find(code_of(key, 0), true).is_there
                                : find(key) != nullptr;
  }

  /// A copy of the key's value, or `absent`. In a large map on a GPU, it is faster than `find`.
  KOKKOS_FORCEINLINE_FUNCTION Value value_or(const K& key, const Value& absent) const {
    if constexpr (narrow) {
      const auto found = layout_.table.find(code_of(key, 0), true);
      return detail::from_word<Value>(
          detail::select(found.is_there, found.payload, detail::to_word<Word>(absent)));
    } else {
      const V* const value = find(key);
      return value ? *value : absent;
    }
  }

  /// The key's value, or null.
  KOKKOS_FORCEINLINE_FUNCTION V* find(const K& key) const {
    if constexpr (narrow) {
      const auto found = layout_.table.find(code_of(key, 0), false);
      return found.is_there ? reinterpret_cast<V*>(found.place) : nullptr;
    } else {
      for (unsigned generation = 0; generation < detail::most_generations; ++generation) {
        const auto found = layout_.table.find(code_of(key, generation), true);
        if (!found.is_there) break;
        auto& entry = layout_.entries[found.payload];
        if (detail::NumberKey<K> || detail::same_key(entry.key, key)) return &entry.value;
      }
      return nullptr;
    }
  }

  /// On a CPU, starts to fetch the memory that a lookup of the key will read.
  KOKKOS_FORCEINLINE_FUNCTION void prefetch(const K& key) const {
    if (size() > 0) detail::prefetch(layout_.table.home_of(code_of(key, 0)));
  }
  KOKKOS_FORCEINLINE_FUNCTION void prefetch(const K& key, detail::DirectoryOnly) const {
    detail::prefetch(layout_.table.line_of(code_of(key, 0)));
  }

  /// To enumerate in parallel, visit the slots below this that are occupied.
  KOKKOS_FUNCTION std::size_t slots() const { return narrow ? layout_.table.slots() : size(); }
  KOKKOS_FUNCTION bool occupied(std::size_t slot) const {
    return !narrow || layout_.table.occupied(slot);
  }
  KOKKOS_FUNCTION K key_at(std::size_t slot) const {
    if constexpr (narrow)
      return detail::decode<K>(layout_.table.code_at(slot), layout_.seed);
    else
      return layout_.entries[slot].key;
  }
  KOKKOS_FUNCTION V& value_at(std::size_t slot) const {
    if constexpr (narrow)
      return *reinterpret_cast<V*>(layout_.table.payload_at(slot));
    else
      return layout_.entries[slot].value;
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION Word code_of(const K& key, unsigned generation) const {
    return detail::resize_code<Word>(
        detail::encode(key, detail::generation_seed(layout_.seed, generation)));
  }

  detail::MapLayout<K, Value> layout_;
  detail::Lease lease_;
};

namespace detail {

template <class K, class V, class Device>
struct MapContents {
  using device_type = typename Device::device_type;
  using Layout = MapLayout<K, V>;
  using ConstView = MapView<K, const V>;
  using View = MapView<K, V>;

  PackedArrays<TableWord<K, V>, device_type> packed;
  DualArray<MapEntry<K, V>, device_type> entries;
  std::size_t size = 0;
  std::uint64_t seed = 0;

  Layout layout(Side side) const { return {packed.table(side), entries.data(side), size, seed}; }
  template <class F>
  void for_each_array(const F& f) {
    f(packed.directory, ArrayRole::fixed);
    f(packed.words, NarrowEntry<K, V> ? ArrayRole::writable : ArrayRole::fixed);
    f(entries, ArrayRole::writable);
  }
  template <class F>
  void for_each_number(const F& f) {
    f(size);
    f(seed);
  }
};

}  // namespace detail

/// A hash map that is built in bulk and read with one access to main memory. Its keys are fixed and
/// its values can change; `ConcurrentMap` takes new keys in kernels. Copies share.
///
///     theca::Map<long, double> mass = theca::make_map("mass", ids, masses);
///     mass.sync_host();
///     for (const auto [id, value] : mass.view_host()) std::cout << id << ' ' << value << '\n';
template <class K, class V, KokkosDevice Device = DefaultDevice>
class Map : public detail::DualContainer<Map<K, V, Device>, detail::MapContents<K, V, Device>> {
  static_assert(detail::check_entry_types<K, V>());
  using Base = detail::DualContainer<Map, detail::MapContents<K, V, Device>>;

 public:
  using key_type = K;
  using mapped_type = V;
  using Base::Base;

  KOKKOS_FUNCTION std::size_t size() const { return this->layout().size; }
};

}  // namespace theca
