#pragma once

#include <theca/core/kokkos.hpp>
#include <theca/core/span.hpp>
#include <theca/dict/enumerable.hpp>
#include <theca/dict/key.hpp>
#include <theca/dict/map.hpp>
#include <theca/ragged/ragged.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

namespace theca {
namespace detail {

/// Keys of 32 bits cannot have more rows than 32 bits can number.
template <class K>
using RowNumber = Code<K>;

template <class K>
inline constexpr RowNumber<K> no_row = ~RowNumber<K>{0};

}  // namespace detail

/// What a kernel captures to use a Dict. `V` is const in a read-only view. Any thread can call it
/// at any time, and it keeps the Dict's storage alive.
///
///     const auto members = dict.view_device();
///     Kokkos::parallel_for(n, KOKKOS_LAMBDA(int i) {
///       for (const int particle : members[cells(i)]) ...
///     });
template <class K, class V>
class DictView : public detail::Enumerable<DictView<K, V>> {
  using Index = MapView<K, const detail::RowNumber<K>>;

 public:
  using key_type = K;

  DictView() = default;
  KOKKOS_FUNCTION DictView(const Index& index, const RaggedView<V>& rows)
      : index_(index), rows_(rows) {}

  KOKKOS_FUNCTION std::size_t size() const { return index_.size(); }
  /// True also for a key whose row is empty.
  KOKKOS_FUNCTION bool contains(const K& key) const { return index_.contains(key); }

  /// The key's row; empty if the key is absent.
  KOKKOS_FORCEINLINE_FUNCTION Span<V> operator[](const K& key) const {
    const auto row = index_.value_or(key, +detail::no_row<K>);
    return row != detail::no_row<K> ? rows_[row] : Span<V>();
  }

  /// On a CPU, starts to fetch the memory that a lookup of the key will read.
  KOKKOS_FUNCTION void prefetch(const K& key) const { index_.prefetch(key); }
  KOKKOS_FUNCTION void prefetch(const K& key, detail::DirectoryOnly only) const {
    index_.prefetch(key, only);
  }

  /// To enumerate in parallel, visit the slots below this that are occupied.
  KOKKOS_FUNCTION std::size_t slots() const { return index_.slots(); }
  KOKKOS_FUNCTION bool occupied(std::size_t slot) const { return index_.occupied(slot); }
  KOKKOS_FUNCTION K key_at(std::size_t slot) const { return index_.key_at(slot); }
  KOKKOS_FUNCTION Span<V> value_at(std::size_t slot) const { return rows_[index_.value_at(slot)]; }

 private:
  Index index_;
  RaggedView<V> rows_;
};

/// A contiguous row of values under each key: a Map from keys to the rows of a Ragged. Its keys and
/// row lengths are fixed and its values can change; `ConcurrentDict` takes new keys in kernels.
/// Copies share, and the two halves sync as a DualView's do.
///
///     theca::Dict<int, long> members = theca::group_by_key("members", cell_of, particle_ids);
///     members.sync_host();
///     const std::size_t in_cell_7 = members.view_host()[7].size();
template <class K, class V, KokkosDevice Device = DefaultDevice>
class Dict {
  static_assert(detail::check_entry_types<K, V>());

 public:
  using key_type = K;
  using value_type = V;
  using device_type = typename Device::device_type;
  using execution_space = typename Device::execution_space;
  using memory_space = typename Device::memory_space;
  using const_view_type = DictView<K, const V>;
  using view_type = DictView<K, V>;
  using Index = Map<K, detail::RowNumber<K>, device_type>;

  Dict() = default;
  /// For the builders: `index` maps its keys one to one to the rows, and neither is used elsewhere.
  Dict(const Index& index, const Ragged<V, device_type>& rows, detail::Internals)
      : index_(index), rows_(rows) {}

  const std::string& label() const { return rows_.label(); }
  KOKKOS_FUNCTION std::size_t size() const { return index_.size(); }
  /// The number of values in all rows together.
  KOKKOS_FUNCTION std::size_t value_count() const { return rows_.value_count(); }

  /// The rows, in the order of `keys_of`. They are shared with the Dict, so that `sort_rows` and
  /// the other algorithms change it.
  Ragged<V, device_type> rows() const { return rows_; }

  KOKKOS_FUNCTION const_view_type view_device() const {
    return {index_.view_device(), rows_.view_device()};
  }
  KOKKOS_FUNCTION view_type modify_device() {
    return {index_.view_device(), rows_.modify_device()};
  }
  KOKKOS_FUNCTION const_view_type view_here() const {
    return {index_.view_here(), rows_.view_here()};
  }
  const_view_type view_host() const { return {index_.view_host(), rows_.view_host()}; }
  view_type modify_host() { return {index_.view_host(), rows_.modify_host()}; }

  bool need_sync_host() const { return index_.need_sync_host() || rows_.need_sync_host(); }
  bool need_sync_device() const { return rows_.need_sync_device(); }
  void sync_host(const execution_space& exec = {}) {
    detail::sync_host_and_check([&] {
      index_.sync_host(exec);
      rows_.sync_host(exec);
    });
  }
  void sync_device(const execution_space& exec = {}) { rows_.sync_device(exec); }

  /// See `detail::Container`.
  Dict kernel_copy() const { return {index_.kernel_copy(), rows_.kernel_copy(), {}}; }
  std::uint64_t storage_version() const { return rows_.storage_version(); }

  /// A device view of the number that each key's row has in `rows()`.
  MapView<K, const detail::RowNumber<K>> row_numbers() const { return index_.view_device(); }

  const Index& index(detail::Internals /*for the library only*/) const { return index_; }

 private:
  Index index_;
  Ragged<V, device_type> rows_;
};

}  // namespace theca
