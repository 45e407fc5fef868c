#pragma once
// What ConcurrentMap and ConcurrentDict share on the host.

#include <theca/core/bits.hpp>
#include <theca/core/builder.hpp>
#include <theca/core/dual_container.hpp>
#include <theca/core/error.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/dict/limits.hpp>
#include <theca/dict/open_table.hpp>
#include <theca/dict/refusals.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

namespace theca::detail {

template <class K, class V, class Device>
struct OpenArrays {
  using Exec = typename Device::execution_space;
  /// A large table is filled to two thirds. A small one has more room, which shortens its searches.
  static constexpr std::size_t most_extra_slots = 1 << 17;

  /// `values` is for the error message alone.
  OpenArrays(const Exec& exec, const std::string& label, std::size_t keys, std::size_t values,
             std::uint64_t hash_seed)
      : capacity(keys), seed(hash_seed), refusals(std::make_shared<Refusals>(label, keys, values)) {
    if (keys > most_keys)
      fail("\"", label, "\" would have room for ", keys, " keys, which is over the limit of 2^33. ",
           "Split them among several containers.");
    const std::size_t slots = keys + keys / 2 + std::min(keys, most_extra_slots);
    const std::size_t count = slots / bucket_slots + 1 + OpenTable<K, V>::reserved_codes;
    const Builder<Exec> builder{exec};
    buckets = builder.template array<OpenBucket<K, V>>("theca::concurrent::buckets", count);
    marks = builder.template array<std::uint64_t>("theca::concurrent::marks",
                                                  OpenMarks::words_for(count * bucket_slots));
    clear(exec);
    fence(exec, "theca::concurrent::ready");
  }

  OpenTable<K, V> table(Side side) const {
    refusals->check();
    const std::size_t homes = buckets.size() - OpenTable<K, V>::reserved_codes;
    return {buckets.data(side), OpenMarks(marks.data(side)), static_cast<std::uint32_t>(homes),
            seed, refusals->recorder()};
  }

  void clear(const Exec& exec) const {
    const Builder<Exec> builder{exec};
    builder.clear(buckets);
    builder.clear(marks);
  }

  template <class F>
  void for_each_array(const F& f) {
    f(buckets, ArrayRole::writable);
    f(marks, ArrayRole::writable);
  }

  std::size_t capacity = 0;
  std::uint64_t seed = 0;
  std::shared_ptr<Refusals> refusals;
  DualArray<OpenBucket<K, V>, Device> buckets;
  DualArray<std::uint64_t, Device> marks;
};

/// Inserts every entry of one view into another. With the same seed in both, it writes in order.
template <ExecutionSpace Exec, class From, class To>
void copy_entries(const Exec& exec, const From& from, const To& to) {
  Builder<Exec>{exec}.for_each_light(
      "theca::concurrent::copy", from.slots(), KOKKOS_LAMBDA(std::size_t slot) {
        if (from.occupied(slot)) to.insert(from.key_at(slot), from.value_at(slot));
      });
  fence(exec, "theca::concurrent::copied");
}

struct Tallies {
  OpenMarks marks;
  KOKKOS_FUNCTION std::size_t operator()(std::size_t i) const { return marks.tally(i); }
};

/// `Contents` keeps its OpenArrays as `index`, and can `clear(exec)`.
template <class Derived, class Contents>
class ConcurrentContainer : public DualContainer<Derived, Contents> {
  using Base = DualContainer<Derived, Contents>;

 public:
  using Base::Base;
  using typename Base::execution_space;

  /// Counts the keys, once the work on `exec` is done.
  std::size_t size(const execution_space& exec = {}) const {
    const auto& marks = Internals::read(*this).index.marks;
    return checked_sum(exec, OpenMarks::tallies, Tallies{OpenMarks(marks.data())});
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
  std::uint64_t seed() const { return this->contents().index.seed; }

  template <class Term>
  std::size_t checked_sum(const execution_space& exec, std::size_t count, const Term& term) const {
    const std::size_t sum =
        Builder<execution_space>{exec}.sum("theca::concurrent::count", count, term);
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
