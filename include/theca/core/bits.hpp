#pragma once
// Bit operations for host and device code, which Kokkos 3.4 lacks.

#include <theca/core/kokkos.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>

namespace theca::detail {

/// The number of set bits.
template <std::unsigned_integral T>
KOKKOS_FORCEINLINE_FUNCTION unsigned popcount(T x) {
#if THECA_GPU_PASS
  return sizeof(T) <= 4 ? __popc(static_cast<unsigned>(x)) : __popcll(x);
#elif defined(__x86_64__) && !defined(__POPCNT__)
  // Unless the build targets the instruction, the builtin is a call into a shared library.
  std::uint64_t count = x;
  if (__builtin_expect(!__builtin_cpu_supports("popcnt"), 0)) return __builtin_popcountll(x);
  asm volatile("popcnt %0, %0" : "+r"(count) : : "cc");
  return count;
#else
  return __builtin_popcountll(x);
#endif
}

/// The number of zeros above the highest set bit; 64 for 0.
KOKKOS_FORCEINLINE_FUNCTION unsigned countl_zero(std::uint64_t x) {
#if THECA_GPU_PASS
  return __clzll(static_cast<long long>(x));
#else
  return x == 0 ? 64 : __builtin_clzll(x);
#endif
}

/// The number of zeros below the lowest set bit, of which there is one.
KOKKOS_FORCEINLINE_FUNCTION unsigned countr_zero(std::uint64_t x) {
#if THECA_GPU_PASS
  return __ffsll(static_cast<long long>(x)) - 1;
#else
  return __builtin_ctzll(x);
#endif
}

/// The bytes of `from`, read as a `To`.
template <class To, class From>
  requires(sizeof(To) == sizeof(From) && std::is_trivially_copyable_v<From> &&
           std::is_trivially_copyable_v<To>)
KOKKOS_FORCEINLINE_FUNCTION To bit_cast(const From& from) {
  return __builtin_bit_cast(To, from);
}

/// Has a CPU start to fetch the memory `bytes` past `from`, which need not exist.
KOKKOS_FORCEINLINE_FUNCTION void prefetch([[maybe_unused]] const void* from,
                                          [[maybe_unused]] std::size_t bytes = 0) {
#if !THECA_GPU_PASS
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer past its array would be undefined
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(from) + bytes));
#endif
}

/// `dividend / divisor`, rounded up.
KOKKOS_FORCEINLINE_FUNCTION constexpr std::size_t ceil_div(std::size_t dividend,
                                                           std::size_t divisor) {
  return (dividend + divisor - 1) / divisor;
}

/// `std::min` and `std::max`, which cannot run on a GPU.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T min_of(T a, T b) {
  return b < a ? b : a;
}
template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T max_of(T a, T b) {
  return a < b ? b : a;
}

}  // namespace theca::detail
