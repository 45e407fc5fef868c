#pragma once

#include <theca/core/builder.hpp>
#include <theca/core/error.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/lease.hpp>
#include <theca/core/span.hpp>
#include <theca/dict/backoff.hpp>
#include <theca/dict/concurrent_container.hpp>
#include <theca/dict/enumerable.hpp>
#include <theca/dict/key.hpp>
#include <theca/dict/open_table.hpp>
#include <theca/dict/row_link.hpp>
#include <theca/dict/row_pool.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

namespace theca {
namespace detail {

template <class K, class V>
struct ConcurrentDictLayout {
  OpenTable<K, RowLink> table;
  RowPool<V> pool;
};

}  // namespace detail

/// What an insert did. Of all the threads that insert a key, one is `first`.
template <class V>
struct InsertedRow {
  Span<V> row;  // in the dictionary
  bool first;
  bool refused;  // for lack of room
};

/// What a kernel captures to use a ConcurrentDict. `V` is const in a read-only view. Any thread
/// can call it at any time, whatever other threads do through other views.
///
///     const auto powers = dict.modify_device();
///     Kokkos::parallel_for(n, KOKKOS_LAMBDA(int i) {
///       powers.insert(bases(i), 4, [&](std::size_t j) { return pow(bases(i), j); });
///     });
template <class K, class V>
class ConcurrentDictView : public detail::Enumerable<ConcurrentDictView<K, V>> {
  using Value = std::remove_const_t<V>;
  using Table = detail::OpenTable<K, detail::RowLink>;
  static constexpr bool writable = !std::is_const_v<V>;

 public:
  using key_type = K;

  ConcurrentDictView() = default;
  KOKKOS_FUNCTION ConcurrentDictView(const detail::ConcurrentDictLayout<K, Value>& layout,
                                     detail::Lease lease)
      : layout_(layout), lease_(static_cast<detail::Lease&&>(lease)) {}

  /// True also for a key whose row is empty.
  KOKKOS_FUNCTION bool contains(const K& key) const { return look_up(key).is_present(); }

  /// The key's row, always whole; empty if the key is absent.
  KOKKOS_FUNCTION Span<V> operator[](const K& key) const {
    const Seen seen = look_up(key);
    return seen.is_present() ? row_of(seen) : Span<V>();
  }

  /// Adds the key with the row `value_of(0)` to `value_of(size - 1)`, unless the key is there. Only
  /// the first thread calls `value_of`, which must not use this dictionary: the others wait for it.
  template <class ValueOf>
  KOKKOS_FUNCTION InsertedRow<V> insert(const K& key, std::size_t size,
                                        const ValueOf& value_of) const
    requires writable
  {
    const detail::Claim claimed = layout_.table.claim(key, detail::LeaveZero());
    InsertedRow<V> result{{}, false, true};
    if (claimed.slot == Table::none) return result;
    detail::RowLink& link = link_at(claimed.slot);
    detail::repeat_until([&] {
      const Seen seen = claimed.first ? Seen() : link.load();
      if (seen.is_present())
        result = {row_of(seen), false, false};
      else if (claimed.first || link.try_take(seen))
        result = write_row(link, seen, size, value_of);
      else
        return false;
      return true;
    });
    return result;
  }

  /// Adds the key with a copy of `row`, unless the key is there.
  KOKKOS_FUNCTION InsertedRow<V> insert(const K& key, Span<const Value> row) const
    requires writable
  {
    return insert(key, row.size(), [&](std::size_t j) { return row[j]; });
  }

  /// Whether the key was there. Of all the threads that erase it, one gets true.
  KOKKOS_FUNCTION bool erase(const K& key) const
    requires writable
  {
    const std::size_t slot = layout_.table.find(key);
    if (slot == Table::none || !link_at(slot).erase()) return false;
    layout_.table.marks.count_keys(-1);
    return true;
  }

  /// On a CPU, starts to fetch the memory that a lookup of the key will read.
  KOKKOS_FUNCTION void prefetch(const K& key) const { layout_.table.prefetch(key); }

  /// To enumerate in parallel, visit the slots below this that are occupied.
  KOKKOS_FUNCTION std::size_t slots() const { return layout_.table.slots(); }
  KOKKOS_FUNCTION bool occupied(std::size_t slot) const {
    return layout_.table.occupied(slot) && link_at(slot).load().is_present();
  }
  KOKKOS_FUNCTION K key_at(std::size_t slot) const { return layout_.table.key_at(slot); }
  KOKKOS_FUNCTION Span<V> value_at(std::size_t slot) const { return row_of(link_at(slot).load()); }

 private:
  using Seen = detail::RowLink::Seen;

  KOKKOS_FUNCTION detail::RowLink& link_at(std::size_t slot) const {
    return *layout_.table.value_at(slot);
  }
  KOKKOS_FORCEINLINE_FUNCTION Seen look_up(const K& key) const {
    const std::size_t slot = layout_.table.find(key);
    return slot == Table::none ? Seen() : link_at(slot).load();
  }
  KOKKOS_FUNCTION Span<V> row_of(Seen seen) const { return layout_.pool.row(seen.first()); }

  /// For the thread that has taken the link.
  template <class ValueOf>
  KOKKOS_FORCEINLINE_FUNCTION InsertedRow<V> write_row(detail::RowLink& link, Seen before,
                                                       std::size_t size,
                                                       const ValueOf& value_of) const {
    const std::size_t first = layout_.pool.add(size);
    if (first == 0) {
      layout_.table.faults.record(detail::Shortage::values, size);
      link.give_up(before);
      return {{}, false, true};
    }
    const auto fill = [&] {
      for (std::size_t j = 0; j < size; ++j) layout_.pool.elements[first + j] = value_of(j);
    };
    detail::unlock_if_thrown(fill, [&] { link.give_up(before); });
    link.show(first);
    layout_.table.marks.count_keys(1);
    return {{layout_.pool.elements + first, size}, true, false};
  }

  detail::ConcurrentDictLayout<K, Value> layout_;
  detail::Lease lease_;
};

namespace detail {

template <class K, class V, class Device>
struct ConcurrentDictContents {
  using device_type = typename Device::device_type;
  using Exec = typename Device::execution_space;
  using Layout = ConcurrentDictLayout<K, V>;
  using ConstView = ConcurrentDictView<K, const V>;
  using View = ConcurrentDictView<K, V>;

  ConcurrentDictContents(const Exec& exec, const std::string& label, std::size_t keys,
                         std::size_t values, std::uint64_t seed)
      : index(exec, label, keys, values, seed), value_capacity(values) {
    const Builder<Exec> builder{exec};
    pool = builder.template array<V>("theca::concurrent::values",
                                     room_for(keys * RowPool<V>::header, values));
    used = builder.template zeros<std::size_t>("theca::concurrent::pool_used", 1);
    initialize_on_gpu(exec, pool.data(), pool.size() * sizeof(V));
    fence(exec, "theca::concurrent::ready");
  }

  Layout layout(Side side) const {
    return {index.table(side), {pool.data(side), pool.size(), used.data(side)}};
  }
  void clear(const Exec& exec) const {
    index.clear(exec);
    Builder<Exec>{exec}.clear(used);
  }
  template <class F>
  void for_each_array(const F& f) {
    index.for_each_array(f);
    f(pool, ArrayRole::writable);
    f(used, ArrayRole::writable);
  }

  OpenArrays<K, RowLink, device_type> index;
  std::size_t value_capacity;
  DualArray<V, device_type> pool;
  DualArray<std::size_t, device_type> used;
};

template <class View>
struct LiveRowSize {
  View view;
  KOKKOS_FUNCTION std::size_t operator()(std::size_t slot) const {
    return view.occupied(slot) ? view.value_at(slot).size() : 0;
  }
};

}  // namespace detail

/// A dictionary to which the threads of a kernel add keys, each with its whole row. It grows
/// between kernels, with `reserve`. If a kernel finds it full, the next call on the host throws.
/// Copies share.
///
///     theca::ConcurrentDict<int, double> powers("powers", n, 4 * n);
///     ...  // kernels insert through powers.modify_device()
///     const theca::Dict<int, double> fixed = theca::make_dict("fixed", powers);
template <class K, class V, KokkosDevice Device = DefaultDevice>
class ConcurrentDict
    : public detail::ConcurrentContainer<ConcurrentDict<K, V, Device>,
                                         detail::ConcurrentDictContents<K, V, Device>> {
  static_assert(detail::check_entry_types<K, V>());
  using Contents = detail::ConcurrentDictContents<K, V, Device>;
  using Base = detail::ConcurrentContainer<ConcurrentDict, Contents>;

 public:
  using key_type = K;
  using value_type = V;
  using Base::Base;
  using typename Base::execution_space;

  /// Empty, with room for `keys` rows that have `values` values together.
  ConcurrentDict(const execution_space& exec, const std::string& label, std::size_t keys,
                 std::size_t values)
      : Base(label, Contents(exec, label, keys, values, detail::seed_for(keys))) {}
  ConcurrentDict(const std::string& label, std::size_t keys, std::size_t values)
      : ConcurrentDict(execution_space(), label, keys, values) {}
  ConcurrentDict() : ConcurrentDict("", 0, 0) {}

  /// Counts the values in all rows together, once the work on `exec` is done.
  std::size_t value_count(const execution_space& exec = {}) const {
    const auto view = this->view_device();
    return this->checked_sum(exec, view.slots(), detail::LiveRowSize<decltype(view)>{view});
  }
  /// The values that are sure to fit. An erased row keeps its room until the next `reserve`.
  std::size_t value_capacity() const { return this->contents().value_capacity; }

  /// Moves the rows to storage with room for `keys` rows of `values` values together, or for what
  /// it holds if that is more. Views taken earlier keep the old storage.
  void reserve(const execution_space& exec, std::size_t keys, std::size_t values) {
    this->move_to(exec, Contents(exec, this->label(), std::max(keys, this->size(exec)),
                                 std::max(values, value_count(exec)), this->seed()));
  }
  void reserve(std::size_t keys, std::size_t values) { reserve(execution_space(), keys, values); }
};

}  // namespace theca
