#pragma once
// The memory layout of an OpenTable.

#include <theca/core/bits.hpp>
#include <theca/core/dual_array.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/dict/key.hpp>
#include <theca/dict/memory_access.hpp>
#include <theca/dict/packed_table.hpp>
#include <theca/dict/version_lock.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace theca::detail {

/// A value lies in whole words, which threads can read while others write them.
template <class V>
struct ValueRoom {
  using Word = WordFor<std::conditional_t<(sizeof(V) > 8), Bytes<alignof(V)>, V>>;
  alignas(V) alignas(Word) Word words[ceil_div(sizeof(V), sizeof(Word))];

  KOKKOS_FORCEINLINE_FUNCTION V load() const {
    ValueRoom copy;
    for (std::size_t i = 0; i < sizeof(words) / sizeof(Word); ++i)
      copy.words[i] = load_live(words[i]);
    Bytes<sizeof(V)> head;
    std::memcpy(&head, &copy, sizeof(V));
    return bit_cast<V>(head);
  }
};

template <class K, class V>
struct OpenSlot {
  K key;
  ValueRoom<V> value;
};

template <NumberKey K, class V>
struct OpenSlot<K, V> {
  ValueRoom<V> value;
};

/// Beside a value of 64 bits a code is as wide, so that a bucket fills one cache line.
template <class K, class V>
using OpenCode = std::conditional_t<sizeof(ValueRoom<V>) == 8, std::uint64_t, Code<K>>;

struct NoLock {};

/// Each code lies close to its slot, so that an insert dirties little memory. Values of several
/// words change under their bucket's lock.
template <class K, class V>
struct OpenBucket : std::conditional_t<(sizeof(V) > 8), VersionLock, NoLock> {
  using Codes = Vector16<OpenCode<K, V>>;
  struct {
    Codes codes;
    OpenSlot<K, V> slots[Codes::size];
  } groups[bucket_slots / Codes::size];

  KOKKOS_FUNCTION Codes& codes(unsigned group) { return groups[group].codes; }
  KOKKOS_FUNCTION OpenSlot<K, V>& slot(unsigned k) {
    return groups[k / Codes::size].slots[k % Codes::size];
  }
};

}  // namespace theca::detail
