#pragma once
// The memory layout of an OpenTable.

#include <theca/core/kokkos.hpp>
#include <theca/dict/key.hpp>
#include <theca/dict/memory_access.hpp>
#include <theca/dict/packed_table.hpp>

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

/// Beside a value of 64 bits a code is as wide, so that a bucket fills one cache line.
template <class K, class V>
using OpenCode = std::conditional_t<sizeof(ValueRoom<V>) == 8, std::uint64_t, Code<K>>;

/// Each code lies close to its slot, so that an insert dirties little memory.
template <class K, class V>
struct OpenBucket {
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
