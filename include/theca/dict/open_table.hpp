#pragma once
// A table that threads fill at once, by probing buckets of four slots.
//
// A slot's code goes from `vacant` to `busy` to its key's code, and only the thread that made it
// busy writes the slot. Erasing sets a bit and leaves the slot to its key, so a key has one slot at
// most, however inserts and erases interleave.

#include <theca/core/bits.hpp>
#include <theca/core/error_slot.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/dict/backoff.hpp>
#include <theca/dict/key.hpp>
#include <theca/dict/memory_access.hpp>
#include <theca/dict/open_bucket.hpp>
#include <theca/dict/open_marks.hpp>
#include <theca/dict/packed_table.hpp>

#include <cstddef>
#include <cstdint>

namespace theca::detail {

/// Why an insert was refused.
enum class Shortage : std::uint8_t { slots, values };

struct Claim {
  std::size_t slot;
  bool first;
};

template <class K, class V>
struct OpenTable {
  using Word = OpenCode<K, V>;
  static constexpr Word vacant = 0, busy = 1;
  /// The number keys with those two codes have a bucket each after the others, and a stand-in code.
  static constexpr unsigned reserved_codes = 2;
  /// A search first jumps about, which keeps clusters from growing, and then goes straight on,
  /// which reaches every bucket of a small table.
  static constexpr unsigned jumps = 8;
  static constexpr std::size_t none = ~std::size_t{0};
  /// Within its capacity, the odds of a longer search are below e^-80. Once one has failed, inserts
  /// give up much sooner.
  static constexpr unsigned longest_search = 1024, crowded_search = 16;

  OpenBucket<K, V>* buckets = nullptr;
  OpenMarks marks;
  std::uint32_t homes = 0;  // the buckets at which searches start
  std::uint64_t seed = 0;
  FaultRecorder faults;

  KOKKOS_FUNCTION std::size_t slots() const {
    return homes == 0 ? 0 : (std::size_t{homes} + reserved_codes) * bucket_slots;
  }
  /// Waits for an insert into the slot, so that the entry can be read whole.
  template <Sharing sharing>
  KOKKOS_FUNCTION bool occupied(std::size_t slot) const {
    const Word code = sharing == Sharing::with_writers ? settled_code(slot) : code_at(slot);
    return code != vacant && is_visible<sharing>(slot);
  }
  KOKKOS_FUNCTION K key_at(std::size_t slot) const {
    if constexpr (NumberKey<K>) {
      const std::size_t bucket = slot / bucket_slots;
      const Word code = bucket < homes ? settled_code(slot) : static_cast<Word>(bucket - homes);
      return decode<K>(code, seed);
    } else {
      return slot_at(slot).key;
    }
  }
  KOKKOS_FUNCTION V* value_at(std::size_t slot) const {
    return reinterpret_cast<V*>(&slot_at(slot).value);
  }

  KOKKOS_FUNCTION void prefetch(const K& key) const {
    detail::prefetch(buckets + start(key).bucket);
  }

  /// The key's slot, or `none`.
  template <Sharing sharing>
  KOKKOS_FORCEINLINE_FUNCTION std::size_t find(const K& key) const {
    Search search = start(key);
    const Sight sight = advance<sharing>(search, key, false);
    return sight.what == Sight::key && is_visible<sharing>(sight.slot) ? sight.slot : none;
  }

  /// Gives the key's slot. If the key is new, `fill(V*, whether the slot is unused)` writes its
  /// value first, or returns false to leave it out. Without room, the slot is `none` and the host
  /// is told.
  template <class Fill>
  KOKKOS_FORCEINLINE_FUNCTION Claim claim(const K& key, const Fill& fill) const {
    Search search = start(key);
    Claim claimed{none, false};
    repeat_until([&] {
      const Sight sight = advance<Sharing::with_writers>(search, key, true);
      if (sight.what == Sight::nothing) {
        marks.set_crowded();
        faults.record(Shortage::slots);
        return true;
      }
      const bool is_new = sight.what == Sight::vacancy;
      if (!is_new && is_visible<Sharing::with_writers>(sight.slot)) {
        claimed.slot = sight.slot;
        return true;
      }
      const Word before = is_new ? Word{vacant} : search.code;
      if (!try_lock(sight.slot, before)) return false;
      if (!is_new) acquire_writes();
      const bool is_first = is_new || marks.is_erased<Sharing::with_writers>(sight.slot);
      const bool is_stored = !is_first || fill(value_at(sight.slot), is_new);
      if constexpr (StructKey<K>)
        if (is_new) slot_at(sight.slot).key = key;
      if (!is_new && is_first && is_stored) marks.restore(sight.slot);
      publish(code_at(sight.slot), is_stored ? search.code : before);
      if (is_stored) claimed = {sight.slot, is_first};
      return true;
    });
    if (claimed.first) marks.count_keys(1);
    return claimed;
  }

  /// Whether this call was the one that erased the key.
  KOKKOS_FUNCTION bool erase(const K& key) const {
    const std::size_t slot = find<Sharing::with_writers>(key);
    return slot != none && marks.erase(slot);
  }

  /// Calls `f()` while no other thread can claim, find or lock an occupied slot.
  template <class F>
  KOKKOS_FUNCTION void with_lock(std::size_t slot, const F& f) const {
    repeat_until([&] {
      const Word code = load_live(code_at(slot));
      if (code == busy || !try_lock(slot, code)) {
        Backoff::lost();
        return false;
      }
      acquire_writes();
      f();
      publish(code_at(slot), code);
      return true;
    });
    Backoff::won(&code_at(slot));
  }

 private:
  using Codes = typename OpenBucket<K, V>::Codes;

  struct Search {
    Word code;
    std::uint32_t bucket;
    unsigned steps;
  };
  struct Sight {
    enum What { nothing, vacancy, key } what;
    std::size_t slot;
  };

  KOKKOS_FUNCTION Word& code_at(std::size_t slot) const {
    return buckets[slot / bucket_slots]
        .codes(slot % bucket_slots / Codes::size)
        .at[slot % Codes::size];
  }
  KOKKOS_FUNCTION OpenSlot<K, V>& slot_at(std::size_t slot) const {
    return buckets[slot / bucket_slots].slot(slot % bucket_slots);
  }
  KOKKOS_FUNCTION Word settled_code(std::size_t slot) const {
    Word code = busy;
    while (code == busy) code = load_live(code_at(slot));
    return code;
  }
  /// Whether a slot that has a code is not erased. If so, its entry can be read.
  template <Sharing sharing>
  KOKKOS_FORCEINLINE_FUNCTION bool is_visible(std::size_t slot) const {
    if (marks.is_erased<sharing>(slot)) return false;
    if constexpr (sharing == Sharing::with_writers) acquire_writes();
    return true;
  }
  KOKKOS_FUNCTION bool try_lock(std::size_t slot, Word code) const {
    return Kokkos::atomic_compare_exchange(&code_at(slot), code, Word{busy}) == code;
  }

  KOKKOS_FORCEINLINE_FUNCTION Search start(const K& key) const {
    const Word code = resize_code<Word>(encode(key, seed));
    if (code >= reserved_codes) return {code, Share(code, homes).part, 0};
    return {reserved_codes, NumberKey<K> ? homes + static_cast<std::uint32_t>(code) : 0, 0};
  }

  /// Goes on to the key or to the first vacancy, and waits for the busy slots on the way.
  template <Sharing sharing>
  KOKKOS_FORCEINLINE_FUNCTION Sight advance(Search& search, const K& key, bool may_give_up) const {
    while (search.steps < min_of(homes, +longest_search) + jumps && homes != 0) {
      OpenBucket<K, V>& bucket = buckets[search.bucket];
      Codes codes[bucket_slots / Codes::size];
      for (unsigned group = 0; group < bucket_slots / Codes::size; ++group)
        codes[group] =
            sharing == Sharing::with_writers ? load_live(bucket.codes(group)) : bucket.codes(group);
      // A bit for each slot with some code, since a CPU would mispredict a branch for each.
      const auto slots_with = [&](Word code) {
        unsigned bits = 0;
        THECA_UNROLL
        for (unsigned k = bucket_slots; k-- > 0;)
          bits = 2 * bits + (codes[k / Codes::size].at[k % Codes::size] == code);
        return bits;
      };
      const std::size_t first = std::size_t{search.bucket} * bucket_slots;
      for (unsigned same = slots_with(search.code); same != 0; same &= same - 1)
        if (const std::size_t slot = first + countr_zero(same); holds<sharing>(slot, key))
          return {Sight::key, slot};
      if (sharing == Sharing::with_writers && slots_with(busy) != 0) continue;
      if (const unsigned vacancies = slots_with(vacant); vacancies != 0)
        return {Sight::vacancy, first + countr_zero(vacancies)};
      if (search.steps < jumps)
        search.bucket = Share(mix(std::uint64_t{search.code} + search.steps), homes).part;
      else if (++search.bucket == homes)
        search.bucket = 0;
      if (++search.steps % crowded_search == 0 && may_give_up && marks.is_crowded()) break;
    }
    return {Sight::nothing, none};
  }

  /// Whether a slot with the key's code has the key.
  template <Sharing sharing>
  KOKKOS_FORCEINLINE_FUNCTION bool holds([[maybe_unused]] std::size_t slot,
                                         [[maybe_unused]] const K& key) const {
    if constexpr (NumberKey<K>) {
      return true;
    } else {
      if constexpr (sharing == Sharing::with_writers) acquire_writes();
      return same_key(slot_at(slot).key, key);
    }
  }
};

}  // namespace theca::detail
