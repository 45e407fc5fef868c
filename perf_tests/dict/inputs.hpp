#pragma once
// Keys for the Map and Dict benchmarks, made on the device.

#include <theca/dict/key.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <random>

#include "support/harness.hpp"
#include "support/views.hpp"

namespace theca::perf::keyed {

using U32 = std::uint32_t;
using U64 = std::uint64_t;
using Range = Kokkos::RangePolicy<Kokkos::IndexType<std::size_t>>;
inline constexpr bool on_gpu = !detail::host_accessible<DefaultDevice>;

/// The size at which the figures are quoted.
inline std::size_t full_size() { return scaled(on_gpu ? 100'000'000 : 20'000'000); }

/// The largest size of a sweep that at 10^8 would take one thread over 30 s a turn, or over 8 GB.
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_OPENMP)
inline constexpr std::size_t largest_heavy = 100'000'000;
#else
inline constexpr std::size_t largest_heavy = 10'000'000;
#endif

/// Up to this size, a call is repeated for its result. Beyond it, that takes too long.
inline constexpr std::size_t most_repeated = on_gpu ? 10'000'000 : 1'000'000;

/// The median of as many runs as take 0.2 s. For some milliseconds after gigabytes have been freed,
/// a GPU's kernels run slower, which a few short runs would not outlast.
inline double steady_ms(
    const Call& call, const Call& prepare = [] {}) {
  prepare();
  return median_ms(call, static_cast<int>(std::clamp(200 / once_ms(call), 3.0, 31.0)), prepare);
}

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

template <class F>
void for_each(std::size_t size, const F& f) {
  Kokkos::parallel_for(Range(0, size), f);
}

template <class T, class F>
Kokkos::View<T*> tabulate(std::size_t size, const F& element) {
  auto view = uninitialized<T>(size);
  for_each(
      size, KOKKOS_LAMBDA(std::size_t i) { view(i) = element(i); });
  return view;
}

template <class F>
bool all_of(std::size_t size, const F& holds) {
  std::size_t wrong = 0;
  Kokkos::parallel_reduce(
      Range(0, size), KOKKOS_LAMBDA(std::size_t i, std::size_t & sum) { sum += !holds(i); }, wrong);
  return wrong == 0;
}

template <class A, class B>
bool are_equal(const A& a, const B& b) {
  const auto same = KOKKOS_LAMBDA(std::size_t i) { return a(i) == b(i); };
  return a.size() == b.size() && all_of(a.size(), same);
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

/// A number in [0, 1) for each i.
KOKKOS_INLINE_FUNCTION double fraction(std::size_t i) {
  return static_cast<double>(scramble(i + 1) >> 11) / (U64{1} << 53);
}

/// Keys from 1 to `size`, of which key k is drawn in proportion to 1 / k.
template <class K>
Kokkos::View<K*> zipf_keys(std::size_t size) {
  const double ranks = std::log(static_cast<double>(size));
  return tabulate<K>(
      size,
      KOKKOS_LAMBDA(std::size_t i) { return static_cast<K>(floor(exp(fraction(i) * ranks))); });
}

inline constexpr std::size_t most_shuffled = 100'000;

/// A call that puts the keys in a new order. Given the same short input again and again, a CPU
/// learns every branch of a search, which it cannot do in a program.
template <class K>
Call shuffler(const Kokkos::View<K*>& keys) {
  const std::size_t size = keys.size();
  if (size > most_shuffled) return [] {};
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), keys);
  return [=, random = std::mt19937_64()]() mutable {
    std::shuffle(host.data(), host.data() + size, random);
    Kokkos::deep_copy(keys, host);
  };
}

/// Races two lookups of `keys`, and leaves the results of both for the same order.
template <class K>
void race_lookups(Comparison& comparison, const Kokkos::View<K*>& keys, const Call& theca_call,
                  const Call& plain_call) {
  comparison.race(theca_call, plain_call, shuffler(keys));
  if (keys.size() > most_shuffled) return;
  theca_call();
  plain_call();
}

/// A thread for each key calls the view's `insert`.
template <class MapView, class K, class V>
void insert_each(const MapView& map, const Kokkos::View<K*>& keys, const Kokkos::View<V*>& values) {
  for_each(
      keys.size(), KOKKOS_LAMBDA(std::size_t i) { map.insert(keys(i), values(i)); });
}

/// A thread for each key calls the view's `find`, and reads through the pointer.
template <class MapView, class K, class V>
void find_each(const MapView& map, const Kokkos::View<K*>& keys, const Kokkos::View<V*>& found,
               V absent) {
  for_each(
      keys.size(), KOKKOS_LAMBDA(std::size_t i) {
        const V* const value = map.find(keys(i));
        found(i) = value ? *value : absent;
      });
}

}  // namespace theca::perf::keyed
