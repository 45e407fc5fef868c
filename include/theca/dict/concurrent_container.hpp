#pragma once
// What ConcurrentMap and ConcurrentDict share on the host.

#include <theca/core/bits.hpp>
#include <theca/core/builder.hpp>
#include <theca/core/dual_container.hpp>
#include <theca/core/error.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/dict/enumerable.hpp>
#include <theca/dict/limits.hpp>
#include <theca/dict/open_table.hpp>
#include <theca/dict/refusals.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

namespace theca::detail {

template <class K, class V, class Device>
struct OpenArrays {
  using Exec = typename Device::execution_space;
  static constexpr std::size_t percent_full = 81;

  /// `values` is for the error message alone.
  OpenArrays(const Exec& exec, const std::string& label, std::size_t keys, std::size_t values = 0)
      : capacity(keys), refusals(std::make_shared<Refusals>(label, keys, values)) {
    if (keys > most_keys)
      fail("\"", label, "\" would have room for ", keys, " keys, which is over the limit of 2^33. ",
           "Split them among several containers.");
    const std::size_t count =
        keys * 100 / (percent_full * bucket_slots) + 1 + OpenTable<K, V>::reserved_codes;
    buckets = {exec, "theca::concurrent::buckets", count};
    flags = {exec, "theca::concurrent::flags", 1 + ceil_div(count * bucket_slots, 64)};
    clear(exec);
    fence(exec, "theca::concurrent::ready");
  }

  OpenTable<K, V> table(Side side) const {
    refusals->check();
    const std::size_t homes = buckets.size() - OpenTable<K, V>::reserved_codes;
    return {buckets.data(side), flags.data(side), static_cast<std::uint32_t>(homes),
            seed_for(homes), refusals->recorder()};
  }

  void clear(const Exec& exec) const {
    const Builder<Exec> builder{exec};
    builder.clear(buckets);
    builder.clear(flags);
  }

  template <class F>
  void for_each_array(const F& f) {
    f(buckets, ArrayRole::writable);
    f(flags, ArrayRole::writable);
  }

  std::size_t capacity = 0;
  std::shared_ptr<Refusals> refusals;
  DualArray<OpenBucket<K, V>, Device> buckets;
  DualArray<std::uint64_t, Device> flags;
};

/// Inserts every entry of one view into another.
template <ExecutionSpace Exec, class From, class To>
void copy_entries(const Exec& exec, const From& from, const To& to) {
  Builder<Exec>{exec}.for_each(
      "theca::concurrent::copy", from.slots(), KOKKOS_LAMBDA(std::size_t slot) {
        if (from.occupied(slot)) to.insert(from.key_at(slot), from.value_at(slot));
      });
  fence(exec, "theca::concurrent::copied");
}

/// `Contents` keeps its OpenArrays as `index`, and can `clear(exec)`.
template <class Derived, class Contents>
class ConcurrentContainer : public DualContainer<Derived, Contents> {
  using Base = DualContainer<Derived, Contents>;

 public:
  using Base::Base;
  using typename Base::execution_space;

  /// Counts the keys, once the work on `exec` is done.
  std::size_t size(const execution_space& exec = {}) const {
    return sum_over_slots<IsOccupied>(exec);
  }

  /// The keys that are sure to fit. One that is erased keeps its room until the next `reserve`.
  std::size_t capacity() const { return this->contents().index.capacity; }

  /// Waits for the work on `exec`, and tells whether an insert has been refused since the last
  /// report. This counts as the report, so nothing is thrown for it later.
  bool overflowed(const execution_space& exec = {}) const {
    fence(exec, "theca::concurrent::overflowed");
    return !refusals().take().empty();
  }

  /// Drops all entries and keeps the storage.
  void clear(const execution_space& exec = {}) { Internals::write(*this).clear(exec); }

  void sync_host(const execution_space& exec = {}) {
    Base::sync_host(exec);
    refusals().check();
  }

 protected:
  template <template <class> class Term>
  std::size_t sum_over_slots(const execution_space& exec) const {
    const auto view = this->view_device();
    const std::size_t sum = Builder<execution_space>{exec}.sum(
        "theca::concurrent::count", view.slots(), Term<typename Base::const_view_type>{view});
    refusals().check();
    return sum;
  }

  /// Copies the entries into empty storage and takes that. If it fails, nothing has changed.
  void move_to(const execution_space& exec, const Contents& next) {
    copy_entries(exec, this->view_device(),
                 typename Base::view_type(next.layout(Side::device), {}));
    next.index.refusals->check();
    this->replace(next);
  }

 private:
  Refusals& refusals() const { return *this->contents().index.refusals; }
};

}  // namespace theca::detail
