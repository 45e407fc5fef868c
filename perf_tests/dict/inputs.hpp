#pragma once
// Keys for the Map and Dict benchmarks, made on the device.

#include <theca/dict/key.hpp>

#include <cstddef>
#include <cstdint>

#include "support/harness.hpp"

namespace theca::perf::keyed {

using U32 = std::uint32_t;
using U64 = std::uint64_t;
using Range = Kokkos::RangePolicy<Kokkos::IndexType<std::size_t>>;
inline constexpr bool on_gpu = !detail::host_accessible<DefaultDevice>;

/// The size at which the figures are quoted.
inline std::size_t full_size() { return scaled(on_gpu ? 100'000'000 : 20'000'000); }

/// More runs for a size whose single runs are short.
inline int runs_for(std::size_t size) { return size <= 1'000'000 ? 21 : on_gpu ? 5 : 3; }

inline void record(Comparison& comparison, std::size_t size, double ms) {
  comparison.theca(ms);
  comparison.figure("G_per_s", static_cast<double>(size) / ms / 1e6);
}

/// A generator that has nothing in common with the library's hash.
KOKKOS_INLINE_FUNCTION U64 scramble(U64 x) {
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

/// Random-looking keys, different for each `number` below 2^30.
template <class K>
KOKKOS_FUNCTION K key_number(U64 number) {
  if constexpr (sizeof(K) == 8) {
    return scramble(number + 1);
  } else {
    constexpr U32 mask = (1U << 30) - 1;
    U32 x = static_cast<U32>(number);
    for (int round = 0; round < 3; ++round) x = (x ^ x >> 14) * 0x2c1b3c6d & mask;
    return detail::bit_cast<K>(x + (1U << 23));  // as a float, it is normal
  }
}

template <class T, class F>
Kokkos::View<T*> tabulate(std::size_t size, const F& element) {
  Kokkos::View<T*> view(Kokkos::view_alloc(Kokkos::WithoutInitializing, "input"), size);
  Kokkos::parallel_for(
      Range(0, size), KOKKOS_LAMBDA(std::size_t i) { view(i) = element(i); });
  return view;
}

template <class F>
bool all_of(std::size_t size, const F& holds) {
  std::size_t wrong = 0;
  Kokkos::parallel_reduce(
      Range(0, size), KOKKOS_LAMBDA(std::size_t i, std::size_t & sum) { sum += !holds(i); }, wrong);
  return wrong == 0;
}

template <class V>
Kokkos::View<V*> positions(std::size_t size) {
  return tabulate<V>(
      size, KOKKOS_LAMBDA(std::size_t i) { return static_cast<V>(i); });
}

/// Keys number `first` to `first + size`, each once.
template <class K>
Kokkos::View<K*> distinct_keys(std::size_t size, std::size_t first = 0) {
  return tabulate<K>(
      size, KOKKOS_LAMBDA(std::size_t i) { return key_number<K>(first + i); });
}

/// The key number that draw `i` from `distinct` keys gives.
KOKKOS_INLINE_FUNCTION U64 drawn(std::size_t i, std::size_t distinct) {
  return scramble(~i) % distinct;
}

template <class K>
Kokkos::View<K*> drawn_keys(std::size_t size, std::size_t distinct) {
  return tabulate<K>(
      size, KOKKOS_LAMBDA(std::size_t i) { return key_number<K>(drawn(i, distinct)); });
}

}  // namespace theca::perf::keyed
