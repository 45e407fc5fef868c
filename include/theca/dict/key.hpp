#pragma once
// What can be a key, and how a key becomes the well-mixed code that every table stores.

#include <theca/core/bits.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/word.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace theca {

/// How a struct key is hashed and compared. A struct with `hash()` and `==` needs nothing more.
/// For any other, specialize this. Keys that are equal must have the same hash.
///
///     template <>
///     struct theca::KeyTraits<Edge> {
///       KOKKOS_FUNCTION static std::uint64_t hash(const Edge& e) { return hash_of(e.from, e.to); }
///       KOKKOS_FUNCTION static bool equal(const Edge& a, const Edge& b) {
///         return a.from == b.from && a.to == b.to;
///       }
///     };
template <class K>
struct KeyTraits {};

namespace detail {

/// A key of at most 64 bits, which its code stands for in full.
template <class K>
concept NumberKey = (std::is_arithmetic_v<K> || std::is_enum_v<K>)&&(sizeof(K) <= 8);

template <class K>
concept StructKey = !NumberKey<K> && std::is_trivially_copyable_v<K> && requires(const K& key) {
  { KeyTraits<K>::hash(key) } -> std::convertible_to<std::uint64_t>;
  { KeyTraits<K>::equal(key, key) } -> std::convertible_to<bool>;
};

}  // namespace detail

/// An integer, enum, `float` or `double`, or a trivially copyable struct with `KeyTraits`.
template <class K>
concept Key = detail::NumberKey<K> || detail::StructKey<K>;

namespace detail {

template <class K, class V>
constexpr bool check_entry_types() {
  static_assert(Key<K>,
                "theca: a key is an integer, an enum, float, double, or a trivially copyable "
                "struct. Give a struct hash() and ==, or specialize theca::KeyTraits for it.");
  static_assert(std::is_trivially_copyable_v<V>,
                "theca: a value must be trivially copyable. For an array under each key, use a "
                "theca::Dict.");
  static_assert(std::is_copy_assignable_v<K> && std::is_copy_assignable_v<V>,
                "theca: keys and values must be assignable, so they have no const members.");
  return true;
}

/// An entry that is one word of code and one of value.
template <class K, class V>
concept NarrowEntry = NumberKey<K> && (sizeof(V) <= 8);

template <class K>
using Code = std::conditional_t<NumberKey<K>, WordFor<K>, std::uint64_t>;

template <class Word>
inline constexpr unsigned bits_in = 8 * sizeof(Word);

/// A code in a word of another width. Its high bits, which decide where it goes, stay on top.
template <std::unsigned_integral To, std::unsigned_integral From>
KOKKOS_FORCEINLINE_FUNCTION To resize_code(From code) {
  return static_cast<To>(std::uint64_t{code} << (64 - bits_in<From>) >> (64 - bits_in<To>));
}

/// A permutation of words in which each bit of the input changes about half of the output.
template <std::unsigned_integral Word>
class Mixer {
  static constexpr Word factor = sizeof(Word) == 8 ? Word(0xd6e8feb86659fd93) : Word(0x7feb352d);
  static constexpr int rounds = sizeof(Word) == 8 ? 2 : 3;

  KOKKOS_FORCEINLINE_FUNCTION static Word stir(Word x, Word multiplier) {
    constexpr unsigned half = bits_in<Word> / 2;
    for (int round = 0; round < rounds; ++round) x = (x ^ x >> half) * multiplier;
    return x ^ x >> half;
  }

 public:
  KOKKOS_FORCEINLINE_FUNCTION static Word mix(Word x) { return stir(x, factor); }
  KOKKOS_FORCEINLINE_FUNCTION static Word unmix(Word x) {
    Word inverse = factor;  // each step of Newton's method doubles the number of right bits
    for (int step = 0; step < 5; ++step) inverse *= 2 - factor * inverse;
    return stir(x, inverse);
  }
};

KOKKOS_FORCEINLINE_FUNCTION std::uint64_t mix(std::uint64_t x) {
  return Mixer<std::uint64_t>::mix(x);
}

/// The same bits for all keys that count as one: both zeros, and every NaN. It does no
/// floating-point arithmetic, so fast-math flags cannot change it.
template <NumberKey K>
KOKKOS_FORCEINLINE_FUNCTION Code<K> canonical_bits(K key) {
  if constexpr (std::is_floating_point_v<K>) {
    using Bits = Code<K>;
    constexpr Bits magnitude_mask = ~Bits{0} >> 1;
    constexpr unsigned mantissa_bits = sizeof(K) == 4 ? 23 : 52;
    constexpr Bits infinity = magnitude_mask >> mantissa_bits << mantissa_bits;
    constexpr Bits quiet_nan = infinity | Bits{1} << (mantissa_bits - 1);
    const auto bits = bit_cast<Bits>(key);
    const Bits magnitude = bits & magnitude_mask;
    return magnitude > infinity ? quiet_nan : magnitude == 0 ? 0 : bits;
  } else {
    return static_cast<Code<K>>(key);  // NOLINT(bugprone-signed-char-misuse): it casts back
  }
}

template <Key K>
KOKKOS_FORCEINLINE_FUNCTION std::uint64_t raw_hash(const K& key) {
  if constexpr (NumberKey<K>)
    return canonical_bits(key);
  else
    return KeyTraits<K>::hash(key);
}

template <Key K>
KOKKOS_FORCEINLINE_FUNCTION bool same_key(const K& a, const K& b) {
  if constexpr (NumberKey<K>)
    return canonical_bits(a) == canonical_bits(b);
  else
    return KeyTraits<K>::equal(a, b);
}

/// Tables of different sizes get unrelated codes. Otherwise, keys taken from one table in its
/// order would crowd into one end of the next.
inline std::uint64_t seed_for(std::size_t size, unsigned attempt = 0) {
  return mix(mix(size) + attempt + 1);
}

template <Key K>
KOKKOS_FORCEINLINE_FUNCTION Code<K> encode(const K& key, std::uint64_t seed) {
  return Mixer<Code<K>>::mix(static_cast<Code<K>>(raw_hash(key) ^ seed));
}

/// Struct keys that differ but share a code move on to the next generation's code, one after
/// another, until each has its own. This limits the keys with one hash.
inline constexpr unsigned most_generations = 256;

KOKKOS_FORCEINLINE_FUNCTION std::uint64_t generation_seed(std::uint64_t seed, unsigned generation) {
  return seed + generation * 0x9e3779b97f4a7c15;
}

template <NumberKey K, std::unsigned_integral Word>
KOKKOS_FORCEINLINE_FUNCTION K decode(Word code, std::uint64_t seed) {
  const auto bits = static_cast<Code<K>>(Mixer<Code<K>>::unmix(resize_code<Code<K>>(code)) ^ seed);
  if constexpr (std::is_floating_point_v<K>)
    return bit_cast<K>(bits);
  else
    return static_cast<K>(bits);
}

}  // namespace detail

/// A hash of several keys, for the `hash()` of a struct. It is the same on every backend.
template <Key... Parts>
KOKKOS_FUNCTION std::uint64_t hash_of(const Parts&... parts) {
  std::uint64_t hash = 0;
  ((hash = detail::mix(hash + 0x9e3779b97f4a7c15) ^ detail::raw_hash(parts)), ...);
  return hash;
}

template <class K>
  requires requires(const K& key) {
    key.hash();
    key == key;
  }
struct KeyTraits<K> {
  KOKKOS_FUNCTION static std::uint64_t hash(const K& key) { return key.hash(); }
  KOKKOS_FUNCTION static bool equal(const K& a, const K& b) { return a == b; }
};

template <Key A, Key B>
struct KeyTraits<Kokkos::pair<A, B>> {
  KOKKOS_FUNCTION static std::uint64_t hash(const Kokkos::pair<A, B>& key) {
    return hash_of(key.first, key.second);
  }
  KOKKOS_FUNCTION static bool equal(const Kokkos::pair<A, B>& a, const Kokkos::pair<A, B>& b) {
    return detail::same_key(a.first, b.first) && detail::same_key(a.second, b.second);
  }
};

template <Key T, std::size_t N>
struct KeyTraits<Kokkos::Array<T, N>> {
  using Array = Kokkos::Array<T, N>;
  KOKKOS_FUNCTION static std::uint64_t hash(const Array& key) {
    std::uint64_t sum = 0;
    for (std::size_t i = 0; i < N; ++i) sum = hash_of(sum, key[i]);
    return sum;
  }
  KOKKOS_FUNCTION static bool equal(const Array& a, const Array& b) {
    for (std::size_t i = 0; i < N; ++i)
      if (!detail::same_key(a[i], b[i])) return false;
    return true;
  }
};

#ifdef __SIZEOF_INT128__
template <class K>
  requires std::same_as<K, __int128_t> || std::same_as<K, __uint128_t>
struct KeyTraits<K> {
  KOKKOS_FUNCTION static std::uint64_t hash(K key) {
    return hash_of(static_cast<std::uint64_t>(key >> 64), static_cast<std::uint64_t>(key));
  }
  KOKKOS_FUNCTION static bool equal(K a, K b) { return a == b; }
};
#endif

}  // namespace theca
