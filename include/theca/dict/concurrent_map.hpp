#pragma once

#include <theca/core/builder.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/lease.hpp>
#include <theca/core/team.hpp>
#include <theca/dict/backoff.hpp>
#include <theca/dict/concurrent_container.hpp>
#include <theca/dict/enumerable.hpp>
#include <theca/dict/key.hpp>
#include <theca/dict/open_table.hpp>
#include <theca/dict/rules.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <string>
#include <type_traits>

namespace theca {

/// What an insert did. Of all the threads that insert a key, one is `first`.
template <class V>
struct Inserted {
  V* value;  // in the map; null if it is full
  bool first;
};

/// What a kernel captures to use a ConcurrentMap. `V` is const in a read-only view. Any thread
/// can call it at any time, whatever other threads do through other views.
///
///     const auto counts = map.modify_device();
///     Kokkos::parallel_for(n, KOKKOS_LAMBDA(int i) {
///       counts.insert_or_update(words(i), 1, theca::Plus());
///     });
template <class K, class V>
class ConcurrentMapView : public detail::Enumerable<ConcurrentMapView<K, V>> {
  using Value = std::remove_const_t<V>;
  using Table = detail::OpenTable<K, Value>;
  using Word = detail::WordFor<Value>;
  static constexpr bool writable = !std::is_const_v<V>;
  static constexpr bool reads_cache = THECA_GPU_PASS && !writable && detail::NarrowEntry<K, Value>;

 public:
  using key_type = K;
  using mapped_type = V;

  ConcurrentMapView() = default;
  KOKKOS_FUNCTION ConcurrentMapView(const Table& table, detail::Lease lease)
      : table_(table), lease_(static_cast<detail::Lease&&>(lease)) {}

  /// The key's value, or null.
  KOKKOS_FUNCTION V* find(const K& key) const {
    const std::size_t slot = slot_of(key);
    return slot == Table::none ? nullptr : table_.value_at(slot);
  }
  KOKKOS_FUNCTION bool contains(const K& key) const { return find(key) != nullptr; }
  /// A copy of the key's value, or `absent`. It is whole, even while other threads update it.
  KOKKOS_FUNCTION Value value_or(const K& key, const Value& absent) const {
    const std::size_t slot = slot_of(key);
    if (slot == Table::none) return absent;
    if constexpr (reads_cache && std::is_scalar_v<Value>) {
      return value_at(slot);
    } else if constexpr (sizeof(Value) <= 8) {
      return table_.room_at(slot).load();
    } else {
      Value copy = absent;
      table_.lock_at(slot).read([&] { copy = table_.room_at(slot).load(); });
      return copy;
    }
  }

  /// Adds the entry, unless the key is there.
  KOKKOS_FUNCTION Inserted<V> insert(const K& key, const Value& value) const
    requires writable
  {
    return report(claim(key, value, false));
  }

  /// Adds the entry, or atomically replaces the key's value with `op(its value, value)`. Threads
  /// apply `op` in any order, and may call it again if another thread came between.
  template <class Op>
  KOKKOS_FUNCTION Inserted<V> insert_or_update(const K& key, const Value& value, const Op& op) const
    requires writable
  {
    // A minimum or maximum soon stops changing, so threads had better share its cache line.
    constexpr bool settles = std::same_as<Op, Min> || std::same_as<Op, Max>;
    const detail::Claim claimed = claim(key, value, !settles);
    // A NaN changes neither, but would hide the values that it is merged with.
    if constexpr (settles && std::is_floating_point_v<Value>)
      if (std::isnan(value)) return report(claimed);
    if (!claimed.first && claimed.slot != Table::none) {
      const void* const place = table_.value_at(claimed.slot);
      const auto apply = [&](const Value& incoming) { update(claimed.slot, incoming, op); };
      // Only these are known to be associative.
      if constexpr (settles || std::same_as<Op, Plus> || std::same_as<Op, Later>)
        detail::merge_in_warp(place, value, op, apply);
      else
        detail::take_turns_in_warp(place, [&] { apply(value); });
    }
    return report(claimed);
  }

  /// Adds the entry, or atomically replaces the key's value.
  KOKKOS_FUNCTION Inserted<V> insert_or_assign(const K& key, const Value& value) const
    requires writable
  {
    return insert_or_update(key, value, Later());
  }

  /// Whether the key was there. Of all the threads that erase it, one gets true.
  KOKKOS_FUNCTION bool erase(const K& key) const
    requires writable
  {
    return table_.erase(key);
  }

  /// On a CPU, starts to fetch the memory that a lookup of the key will read.
  KOKKOS_FUNCTION void prefetch(const K& key) const { table_.prefetch(key); }

  /// To enumerate in parallel, visit the slots below this that are occupied.
  KOKKOS_FUNCTION std::size_t slots() const { return table_.slots(); }
  KOKKOS_FUNCTION bool occupied(std::size_t slot) const { return table_.occupied(slot); }
  KOKKOS_FUNCTION K key_at(std::size_t slot) const { return table_.key_at(slot); }
  KOKKOS_FUNCTION V& value_at(std::size_t slot) const { return *table_.value_at(slot); }

 private:
  struct Later {
    KOKKOS_FUNCTION Value operator()(const Value&, const Value& later) const { return later; }
  };

  KOKKOS_FORCEINLINE_FUNCTION std::size_t slot_of(const K& key) const {
    if constexpr (reads_cache)
      return table_.find_in_cache(key);
    else
      return table_.find(key);
  }

  /// It takes a copy, so that no slot is locked while the value comes from memory.
  KOKKOS_FORCEINLINE_FUNCTION detail::Claim claim(const K& key, const Value value,
                                                  bool will_update) const {
    // A slot that was in use before an erase may still have readers.
    const auto fill = [&](std::size_t slot, [[maybe_unused]] bool is_unused) {
      if constexpr (sizeof(Value) <= 8)
        detail::store_live(word_at(slot), detail::to_word<Word>(value));
      else if (is_unused)
        value_at(slot) = value;
      else
        update(slot, value, Later());
    };
    const detail::Claim claimed = table_.claim(key, fill, will_update);
    if (claimed.first) table_.marks.count_keys(1);
    return claimed;
  }

  KOKKOS_FUNCTION Inserted<V> report(const detail::Claim& claimed) const {
    return {claimed.slot == Table::none ? nullptr : table_.value_at(claimed.slot), claimed.first};
  }

  /// The word that holds a value of at most 64 bits.
  KOKKOS_FUNCTION Word& word_at(std::size_t slot) const { return table_.room_at(slot).words[0]; }

  template <class Op>
  KOKKOS_FUNCTION void update(std::size_t slot, const Value& value, const Op& op) const {
    constexpr bool adds_natively =
        THECA_GPU_PASS && std::same_as<Op, Plus> && !std::same_as<V, bool>;
    if constexpr (sizeof(Value) > 8) {
      table_.lock_at(slot).write([&] { value_at(slot) = op(value_at(slot), value); });
    } else if constexpr (adds_natively && std::is_integral_v<V>) {
      Kokkos::atomic_add(&word_at(slot), static_cast<Word>(value));
    } else if constexpr (adds_natively && std::is_floating_point_v<V>) {
      Kokkos::atomic_add(&value_at(slot), value);
    } else if constexpr (THECA_GPU_PASS && std::same_as<Op, Later>) {
      detail::store_live(word_at(slot), detail::to_word<Word>(value));
    } else {
      for (;; detail::Backoff::lost()) {
        const Word seen = detail::load_live(word_at(slot));
        const Word wanted = detail::to_word<Word, Value>(op(detail::from_word<V>(seen), value));
        if (wanted == seen || detail::change_live(word_at(slot), seen, wanted) == seen)
          return detail::Backoff::won(&word_at(slot));
      }
    }
  }

  Table table_;
  detail::Lease lease_;
};

namespace detail {

template <class K, class V, class Device>
struct ConcurrentMapContents {
  using device_type = typename Device::device_type;
  using Layout = OpenTable<K, V>;
  using ConstView = ConcurrentMapView<K, const V>;
  using View = ConcurrentMapView<K, V>;

  OpenArrays<K, V, device_type> index;

  Layout layout(Side side) const { return index.table(side); }
  void clear(const typename Device::execution_space& exec) const { index.clear(exec); }
  template <class F>
  void for_each_array(const F& f) {
    index.for_each_array(f);
  }
};

}  // namespace detail

/// A hash map that the threads of a kernel fill, update and erase from at once. It grows between
/// kernels, with `reserve`. If a kernel finds it full, the next call on the host throws. Copies
/// share.
///
///     theca::ConcurrentMap<long, int> counts("counts", n);
///     ...  // kernels insert through counts.modify_device()
///     const theca::Map<long, int> fixed = theca::make_map("fixed", counts);
template <class K, class V, KokkosDevice Device = DefaultDevice>
class ConcurrentMap
    : public detail::ConcurrentContainer<ConcurrentMap<K, V, Device>,
                                         detail::ConcurrentMapContents<K, V, Device>> {
  static_assert(detail::check_entry_types<K, V>());
  using Contents = detail::ConcurrentMapContents<K, V, Device>;
  using Base = detail::ConcurrentContainer<ConcurrentMap, Contents>;

 public:
  using key_type = K;
  using mapped_type = V;
  using Base::Base;
  using typename Base::execution_space;

  /// Empty, with room for `capacity` keys.
  ConcurrentMap(const execution_space& exec, const std::string& label, std::size_t capacity)
      : Base(label, Contents{{exec, label, capacity, 0, detail::seed_for(capacity)}}) {}
  ConcurrentMap() : ConcurrentMap("", 0) {}
  ConcurrentMap(const std::string& label, std::size_t capacity)
      : ConcurrentMap(execution_space(), label, capacity) {}

  /// Moves the entries to a table with room for `capacity` keys, or for those it holds if they are
  /// more. Views taken earlier keep the old table.
  void reserve(const execution_space& exec, std::size_t capacity) {
    this->move_to(exec,
                  {{exec, this->label(), std::max(capacity, this->size(exec)), 0, this->seed()}});
  }
  void reserve(std::size_t capacity) { reserve(execution_space(), capacity); }
};

}  // namespace theca
