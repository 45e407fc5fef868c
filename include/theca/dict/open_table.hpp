#pragma once
// A table that threads fill at once, by probing buckets of four slots.
//
// A slot's code goes from `vacant` to `busy` to its key's code, and only the thread that made it
// busy writes the slot. Erasing sets a bit and leaves the slot to its key, so a key has one slot at
// most, however inserts and erases interleave.

#include <theca/core/bits.hpp>
#include <theca/core/error_slot.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/dict/key.hpp>
#include <theca/dict/memory_access.hpp>
#include <theca/dict/packed_table.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace theca::detail {

/// A value of at most 64 bits has a word to itself, which atomics can update.
template <class V>
using ValueRoom = std::conditional_t<sizeof(V) <= 8, WordFor<V>, V>;

template <class K, class V>
struct OpenSlot {
  K key;
  ValueRoom<V> value;
};

template <NumberKey K, class V>
struct OpenSlot<K, V> {
  ValueRoom<V> value;
};

/// Each code lies close to its slot, so that an insert dirties little memory.
template <class K, class V>
struct OpenBucket {
  using Codes = Vector16<Code<K>>;
  struct {
    Codes codes;
    OpenSlot<K, V> slots[Codes::size];
  } groups[bucket_slots / Codes::size];

  KOKKOS_FUNCTION Codes& codes(unsigned group) { return groups[group].codes; }
  KOKKOS_FUNCTION OpenSlot<K, V>& slot(unsigned k) {
    return groups[k / Codes::size].slots[k % Codes::size];
  }
};

/// Why an insert was refused.
enum class Shortage : std::uint8_t { slots, values };

struct Claim {
  std::size_t slot;
  bool first;
};

template <class K, class V>
struct OpenTable {
  using Word = Code<K>;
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
  std::uint64_t* flags = nullptr;  // whether a search has failed; then a bit for each erased slot
  std::uint32_t homes = 0;         // the buckets at which searches start
  std::uint64_t seed = 0;
  FaultRecorder faults;

  KOKKOS_FUNCTION std::size_t slots() const {
    return homes == 0 ? 0 : (std::size_t{homes} + reserved_codes) * bucket_slots;
  }
  KOKKOS_FUNCTION bool occupied(std::size_t slot) const {
    return load_live(code_at(slot)) != vacant && !is_erased(slot);
  }
  KOKKOS_FUNCTION K key_at(std::size_t slot) const {
    if constexpr (NumberKey<K>) {
      const std::size_t bucket = slot / bucket_slots;
      Word code = bucket < homes ? load_live(code_at(slot)) : static_cast<Word>(bucket - homes);
      while (bucket < homes && code == busy) code = load_live(code_at(slot));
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
  KOKKOS_FORCEINLINE_FUNCTION std::size_t find(const K& key) const {
    Search search = start(key);
    const Sight sight = advance(search, key, false);
    if (sight.what != Sight::key || is_erased(sight.slot)) return none;
    order_accesses();
    return sight.slot;
  }

  /// Gives the key's slot. If the key is new, `fill(V*)` writes its value first, or returns false
  /// to leave it out. Without room, the slot is `none` and the host is told.
  template <class Fill>
  KOKKOS_FORCEINLINE_FUNCTION Claim claim(const K& key, const Fill& fill) const {
    for (Search search = start(key);;) {
      const Sight sight = advance(search, key, true);
      if (sight.what == Sight::nothing) return refuse();
      const bool is_new = sight.what == Sight::vacancy;
      if (!is_new && !is_erased(sight.slot)) {
        order_accesses();
        return {sight.slot, false};
      }
      const Word before = is_new ? Word{vacant} : search.code;
      if (!try_lock(sight.slot, before)) continue;
      if (!is_new) order_accesses();
      const bool is_first = is_new || is_erased(sight.slot);
      const bool is_stored = !is_first || fill(value_at(sight.slot));
      if constexpr (StructKey<K>)
        if (is_new) slot_at(sight.slot).key = key;
      if (!is_new && is_first && is_stored) {
        order_accesses();
        Kokkos::atomic_fetch_and(&erased_word(sight.slot), ~erased_bit(sight.slot));
      }
      publish(code_at(sight.slot), is_stored ? search.code : before);
      return is_stored ? Claim{sight.slot, is_first} : Claim{none, false};
    }
  }

  /// Whether this call was the one that erased the key.
  KOKKOS_FUNCTION bool erase(const K& key) const {
    const std::size_t slot = find(key);
    return slot != none &&
           (Kokkos::atomic_fetch_or(&erased_word(slot), erased_bit(slot)) & erased_bit(slot)) == 0;
  }

  /// Calls `f()` while no other thread can claim, find or lock an occupied slot.
  template <class F>
  KOKKOS_FUNCTION void with_lock(std::size_t slot, const F& f) const {
    for (;;) {
      const Word code = load_live(code_at(slot));
      if (code == busy || !try_lock(slot, code)) continue;
      order_accesses();
      f();
      return publish(code_at(slot), code);
    }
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
  KOKKOS_FUNCTION std::uint64_t& erased_word(std::size_t slot) const {
    return flags[1 + slot / 64];
  }
  KOKKOS_FUNCTION static std::uint64_t erased_bit(std::size_t slot) {
    return std::uint64_t{1} << slot % 64;
  }
  KOKKOS_FUNCTION bool is_erased(std::size_t slot) const {
    return (load_live(erased_word(slot)) & erased_bit(slot)) != 0;
  }
  KOKKOS_FUNCTION bool try_lock(std::size_t slot, Word code) const {
    return Kokkos::atomic_compare_exchange(&code_at(slot), code, Word{busy}) == code;
  }

  KOKKOS_FUNCTION Claim refuse() const {
    if (load_live(flags[0]) == 0) store_live(flags[0], 1);
    faults.record(Shortage::slots);
    return {none, false};
  }

  KOKKOS_FORCEINLINE_FUNCTION Search start(const K& key) const {
    const Word code = encode(key, seed);
    if (code >= reserved_codes) return {code, Share(code, homes).part, 0};
    return {reserved_codes, NumberKey<K> ? homes + static_cast<std::uint32_t>(code) : 0, 0};
  }

  /// Goes on to the key or to the first vacancy, and waits for the busy slots on the way.
  KOKKOS_FORCEINLINE_FUNCTION Sight advance(Search& search, const K& key, bool may_give_up) const {
    while (search.steps < min_of(homes, +longest_search) + jumps && homes != 0) {
      OpenBucket<K, V>& bucket = buckets[search.bucket];
      Codes codes[bucket_slots / Codes::size];
      for (unsigned group = 0; group < bucket_slots / Codes::size; ++group)
        codes[group] = load_live(bucket.codes(group));
      unsigned at = bucket_slots;
      Word seen = vacant;
      for (unsigned k = bucket_slots; k-- > 0;) {
        const Word code = codes[k / Codes::size].at[k % Codes::size];
        const bool stops =
            (code < reserved_codes) | (code == search.code && holds(bucket.slot(k), key));
        at = stops ? k : at;
        seen = stops ? code : seen;
      }
      if (seen == busy) continue;
      if (at < bucket_slots)
        return {seen == vacant ? Sight::vacancy : Sight::key,
                std::size_t{search.bucket} * bucket_slots + at};
      if (search.steps < jumps)
        search.bucket = Share(mix(std::uint64_t{search.code} + search.steps), homes).part;
      else if (++search.bucket == homes)
        search.bucket = 0;
      if (++search.steps % crowded_search == 0 && may_give_up && load_live(flags[0]) != 0) break;
    }
    return {Sight::nothing, none};
  }

  /// Whether a slot with the key's code has the key.
  KOKKOS_FORCEINLINE_FUNCTION static bool holds([[maybe_unused]] const OpenSlot<K, V>& slot,
                                                [[maybe_unused]] const K& key) {
    if constexpr (NumberKey<K>) {
      return true;
    } else {
      order_accesses();
      return same_key(slot.key, key);
    }
  }
};

}  // namespace theca::detail
