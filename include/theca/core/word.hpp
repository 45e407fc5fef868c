#pragma once
// Carries a small value of any type in an unsigned integer.

#include <theca/core/bits.hpp>
#include <theca/core/kokkos.hpp>

#include <concepts>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace theca::detail {

/// The unsigned type of 32 or 64 bits that holds a T.
template <class T>
using WordFor = std::conditional_t<sizeof(T) <= 4, std::uint32_t, std::uint64_t>;

/// A value of at most a word, in the word's first bytes.
template <std::unsigned_integral Word, class V>
KOKKOS_FORCEINLINE_FUNCTION Word to_word(const V& value) {
  if constexpr (sizeof(V) == sizeof(Word)) {
    return bit_cast<Word>(value);
  } else {
    const V aligned = value;
    Word word = 0;
    std::memcpy(&word, &aligned, sizeof(V));
    return word;
  }
}

template <class V, std::unsigned_integral Word>
KOKKOS_FORCEINLINE_FUNCTION V from_word(Word word) {
  struct {
    unsigned char bytes[sizeof(V)];
  } head;
  std::memcpy(&head, &word, sizeof(V));
  return bit_cast<V>(head);
}

/// `first ? a : b`, without the branch that a CPU would mispredict.
template <class T>
  requires(sizeof(T) == sizeof(WordFor<T>))
KOKKOS_FORCEINLINE_FUNCTION T select(bool first, T a, std::type_identity_t<T> b) {
#if THECA_GPU_PASS
  return first ? a : b;
#else
  const auto p = bit_cast<WordFor<T> >(a), q = bit_cast<WordFor<T> >(b);
  return bit_cast<T>(q ^ ((p ^ q) & (WordFor<T>{0} - first)));
#endif
}

}  // namespace theca::detail
