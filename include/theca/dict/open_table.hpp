#pragma once
// A table that threads fill at once, by probing buckets of four slots.
//
// A slot's code goes from `vacant` to `busy` to its key's code, and only the thread that made it
// busy writes the slot. With nothing else to write, it skips `busy`. Erasing sets a bit and leaves
// the slot to its key, so a key has one slot at most, however inserts and erases interleave.

#include <theca/core/bits.hpp>
#include <theca/core/error_slot.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/dict/backoff.hpp>
#include <theca/dict/key.hpp>
#include <theca/dict/memory_access.hpp>
#include <theca/dict/open_bucket.hpp>
#include <theca/dict/open_marks.hpp>
#include <theca/dict/packed_table.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>

namespace theca::detail {

/// Why an insert was refused.
enum class Shortage : std::uint8_t { slots, values, hashes };

struct Claim {
  std::size_t slot;
  bool first;
};

/// In place of a claim's `fill`: the caller keeps the state of an entry in its value, which starts
/// as zero, and erases nothing here.
struct LeaveZero {
  KOKKOS_FUNCTION void operator()(std::size_t, bool) const {}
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
  /// give up much sooner, unless the marks say that their key may lie farther on.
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
  KOKKOS_FORCEINLINE_FUNCTION bool occupied(std::size_t slot) const {
    const bool has_erasures = marks.has_erasures(), has_code = settled_code(slot) != vacant;
    return has_code & is_visible(slot, has_erasures);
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

  KOKKOS_FUNCTION ValueRoom<V>& room_at(std::size_t slot) const { return slot_at(slot).value; }
  /// For values of several words.
  KOKKOS_FUNCTION VersionLock& lock_at(std::size_t slot) const {
    return buckets[slot / bucket_slots];
  }

  KOKKOS_FUNCTION void prefetch(const K& key) const {
    detail::prefetch(buckets + start(key).bucket);
  }

  /// The key's slot, or `none`.
  KOKKOS_FORCEINLINE_FUNCTION std::size_t find(const K& key) const {
    if (homes == 0) return none;
    Search search = start(key);
    const Sight sight = advance(search, key, false);
    return sight.what == Sight::key && is_visible(sight.slot, sight.has_erasures) ? sight.slot
                                                                                  : none;
  }

  /// The same through a GPU's L1 cache, which may be behind other threads' changes. Without
  /// erasures a slot keeps its code, and a busy one has no entry yet. Only the value could be older
  /// than the entry, and then it is still zero.
  KOKKOS_FORCEINLINE_FUNCTION std::size_t find_in_cache(const K& key) const
    requires NarrowEntry<K, V>
  {
    if (homes == 0) return none;
    if (marks.has_cached_erasures()) return find(key);
    Search search = start(key);
    const Sight sight = advance<false>(search, key, false);
    if (sight.what != Sight::key) return none;
    if (room_at(sight.slot).words[0] == 0) {
      settled_code(sight.slot);
      acquire_writes();
    }
    return sight.slot;
  }

  /// Gives the key's slot. If the key is new, `fill(slot, whether it is unused)` writes its value
  /// first. Without room, the slot is `none` and the host is told. `will_update` is a hint.
  template <class Fill>
  KOKKOS_FORCEINLINE_FUNCTION Claim claim(const K& key, const Fill& fill,
                                          bool will_update = false) const {
    constexpr bool leaves_zero = std::same_as<Fill, LeaveZero>;
    Search search = start(key);
    if (will_update) prefetch_to_write(buckets + search.bucket);
    Claim claimed{none, false};
    repeat_until([&]() __attribute__((always_inline)) {
      const Sight sight = advance(search, key, true);
      if (sight.what == Sight::nothing) {
        refuse(search);
        claimed = {none, false};
        return true;
      }
      const bool is_new = sight.what == Sight::vacancy;
      claimed = {sight.slot, is_new};
      if (!is_new && (leaves_zero || is_visible(sight.slot, sight.has_erasures))) return true;
      if (search.steps >= crowded_search) marks.set_far(far_bit(search.code));
      if (leaves_zero && NumberKey<K>) return take_at_once(claimed, search.code);
      const Word before = is_new ? Word{vacant} : search.code;
      if (change_live(code_at(sight.slot), before, busy) != before) return false;
      if (is_new) {
        fill(sight.slot, true);
        if constexpr (StructKey<K>) slot_at(sight.slot).key = key;
      } else {
        claimed.first = revive(sight.slot, fill);
      }
      publish(code_at(sight.slot), search.code);
      if (NarrowEntry<K, V>) acquire_writes();  // for this thread's own `find_in_cache`
      return true;
    });
    return claimed;
  }

  /// Whether this call was the one that erased the key.
  KOKKOS_FUNCTION bool erase(const K& key) const {
    const std::size_t slot = find(key);
    const bool has_erased = slot != none && marks.erase(slot);
    acquire_writes();  // for this thread's own `find_in_cache`
    return has_erased;
  }

 private:
  using Codes = typename OpenBucket<K, V>::Codes;

  struct Search {
    Word code;
    std::uint32_t bucket;
    unsigned steps;
    unsigned twins = 0;  // the other keys with this code that it has passed
  };
  struct Sight {
    enum What { nothing, vacancy, key } what;
    std::size_t slot;
    bool has_erasures = false;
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
    for (;; give_way())
      if (const Word code = load_live(code_at(slot)); code != busy) return code;
  }
  /// Whether a slot that has a code is not erased. If so, its entry can be read. `has_erasures` is
  /// read along with the code, so that a GPU waits for both at once. If the first erasure came
  /// between the two, the key was still there during the call.
  KOKKOS_FORCEINLINE_FUNCTION bool is_visible(std::size_t slot, bool has_erasures) const {
    if (has_erasures && marks.is_erased(slot)) return false;
    acquire_writes();
    return true;
  }
  /// For an entry that is only its code. Tries the bucket's slots from `claimed.slot` on.
  KOKKOS_FORCEINLINE_FUNCTION bool take_at_once(Claim& claimed, Word code) const {
    do {
      const Word seen = change_live(code_at(claimed.slot), vacant, code);
      claimed.first = seen == vacant;
      if (claimed.first || seen == code) return true;
    } while (++claimed.slot % bucket_slots != 0);
    return false;
  }
  /// Fills a slot that this thread has made busy, if it is still erased.
  template <class Fill>
  KOKKOS_FORCEINLINE_FUNCTION bool revive(std::size_t slot, const Fill& fill) const {
    acquire_writes();
    if (!marks.is_erased(slot)) return false;
    fill(slot, false);
    marks.restore(slot);
    return true;
  }

  KOKKOS_FORCEINLINE_FUNCTION Search start(const K& key) const {
    const Word code = resize_code<Word>(encode(key, seed));
    if (code >= reserved_codes) return {code, Share(code, homes).part, 0};
    return {reserved_codes, NumberKey<K> ? homes + static_cast<std::uint32_t>(code) : 0, 0};
  }

  KOKKOS_FUNCTION std::size_t far_bit(Word code) const {
    const std::uint64_t hash = mix(code);
    return slots() + std::size_t{Share(hash, homes).part} * bucket_slots + hash % bucket_slots;
  }

  /// Goes on to the key or to the first vacancy, and if `live` waits for the busy slots on the way.
  template <bool live = true>
  KOKKOS_FORCEINLINE_FUNCTION Sight advance(Search& search, const K& key, bool may_give_up) const {
    while (search.steps < min_of(homes, +longest_search) + jumps) {
      OpenBucket<K, V>& bucket = buckets[search.bucket];
      const auto load = [&](unsigned group) {
        return live ? load_live(bucket.codes(group)) : bucket.codes(group);
      };
      Codes codes[bucket_slots / Codes::size] = {load(0)};
      const bool has_erasures = live && marks.has_erasures();
      if constexpr (Codes::size < bucket_slots) {
        // Slots fill in order. On a GPU, each live read of a hot key waits among its updates.
        const auto [first, second] = codes[0].at;
        const bool has_key = NumberKey<K> && (first == search.code || second == search.code);
        if (!THECA_GPU_PASS || !live || !(has_key || second == vacant)) codes[1] = load(1);
      }
      // A bit for each slot with some code, since a CPU would mispredict a branch for each.
      const auto slots_with = [&](Word code) {
        unsigned bits = 0;
        THECA_UNROLL
        for (unsigned k = bucket_slots; k-- > 0;)
          bits = 2 * bits + (codes[k / Codes::size].at[k % Codes::size] == code);
        return bits;
      };
      const std::size_t first = std::size_t{search.bucket} * bucket_slots;
      for (unsigned same = slots_with(search.code); same != 0; same &= same - 1) {
        if (const std::size_t slot = first + countr_zero(same); holds(slot, key))
          return {Sight::key, slot, has_erasures};
        ++search.twins;
      }
      if (live && slots_with(busy) != 0) {
        give_way();
        continue;
      }
      if (const unsigned vacancies = slots_with(vacant); vacancies != 0)
        return {Sight::vacancy, first + countr_zero(vacancies)};
      if (search.steps < jumps)
        search.bucket = Share(mix(std::uint64_t{search.code} + search.steps), homes).part;
      else if (++search.bucket == homes)
        search.bucket = 0;
      if (++search.steps % crowded_search == 0 && may_give_up && marks.is_crowded() &&
          !marks.is_far(far_bit(search.code)))
        break;
    }
    return {Sight::nothing, none};
  }

  /// Tells the host why a search has found no room. That of a small table has seen all of it.
  KOKKOS_FORCEINLINE_FUNCTION void refuse(const Search& search) const {
    constexpr unsigned many_twins = 16;
    const bool blames_hash = homes > longest_search && search.twins >= many_twins;
    if (!blames_hash) marks.set_crowded();
    faults.record(blames_hash ? Shortage::hashes : Shortage::slots);
  }

  /// Whether a slot with the key's code has the key.
  KOKKOS_FORCEINLINE_FUNCTION bool holds([[maybe_unused]] std::size_t slot,
                                         [[maybe_unused]] const K& key) const {
    if constexpr (NumberKey<K>) {
      return true;
    } else {
      acquire_writes();
      return same_key(slot_at(slot).key, key);
    }
  }
};

}  // namespace theca::detail
