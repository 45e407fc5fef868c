#pragma once
// The arithmetic between two points, which every kind of lookup shares.
//
// A table's points are stored between two more, at -infinity and +infinity. So every x lies in a
// segment a.x <= x < b.x, and clamping and zeroing need no code of their own.

#include <theca/core/bits.hpp>
#include <theca/core/kokkos.hpp>

#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace theca {

/// The numbers that tables hold.
template <class T>
concept TableNumber = std::same_as<T, float> || std::same_as<T, double>;

/// What a lookup gives: a number, or an array with one for each channel.
template <TableNumber T, int Channels>
using TableValue = std::conditional_t<Channels == 1, T, Kokkos::Array<T, Channels>>;

namespace detail {

template <TableNumber T>
inline constexpr T infinity = std::numeric_limits<T>::infinity();
template <TableNumber T>
inline constexpr T not_a_number = std::numeric_limits<T>::quiet_NaN();
template <TableNumber T>
inline constexpr T least_normal = std::numeric_limits<T>::min();

/// Tables hold smaller magnitudes than this, so that no difference overflows.
template <TableNumber T>
inline constexpr T magnitude_limit = std::numeric_limits<T>::max() / 2;

/// An unsigned integer of the size of T.
template <TableNumber T>
using BitsOf = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

/// A number for each channel.
template <TableNumber T, int Channels>
struct Values {
  T channel[Channels];

  KOKKOS_FORCEINLINE_FUNCTION static Values undefined() {
    Values values;
    for (T& value : values.channel) value = not_a_number<T>;
    return values;
  }
  KOKKOS_FORCEINLINE_FUNCTION void operator+=(const Values& other) {
    for (int c = 0; c < Channels; ++c) channel[c] += other.channel[c];
  }
  KOKKOS_FORCEINLINE_FUNCTION void add(T weight, const Values& other) {
    for (int c = 0; c < Channels; ++c) channel[c] += weight * other.channel[c];
  }
  KOKKOS_FORCEINLINE_FUNCTION TableValue<T, Channels> result() const {
    if constexpr (Channels == 1) {
      return channel[0];
    } else {
      Kokkos::Array<T, Channels> array;
      for (int c = 0; c < Channels; ++c) array[c] = channel[c];
      return array;
    }
  }
};

/// The widest load, up to 16 bytes, that divides `bytes`.
constexpr std::size_t widest_load(std::size_t bytes) {
  return bytes % 16 == 0 ? 16 : bytes % 8 == 0 ? 8 : 4;
}

template <TableNumber T, int Channels>
struct alignas(widest_load(sizeof(T) * (Channels + 1))) Point {
  T x;
  Values<T, Channels> y;
};

/// `distance / width`, for a positive width that is infinite beyond a table's ends.
template <TableNumber T>
KOKKOS_FORCEINLINE_FUNCTION T fraction(T distance, T width) {
#if THECA_GPU_PASS
  // A GPU's own division calls a subroutine for infinities and zeros, which are common here, and
  // sets registers aside for it. Newton's method needs only a width well inside the normal range.
  const T scale = width < 1 ? T(0x1p60) : T(0x1p-4);
  const T d = distance * scale, w = width * scale;
  T inverse;
  if constexpr (std::same_as<T, double>) {
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(w));
    const T error = fma(-w, inverse, T{1});
    inverse = fma(inverse, fma(error, error, error), inverse);
  } else {
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(w));
  }
  const T rough = d * inverse;
  return width == infinity<T> ? d * 0 : fma(fma(-w, rough, d), inverse, rough);
#else
  return distance / width;
#endif
}

/// The line through the two `ends`. Starting from the nearer one makes it exact at both and where
/// they are level, and avoids cancellation where it is steep.
template <TableNumber T, int Channels>
KOKKOS_FORCEINLINE_FUNCTION Values<T, Channels> on_line(const Point<T, Channels>* ends, T x) {
  const Point<T, Channels>&a = ends[0], &b = ends[1];
  const bool from_a = x - a.x <= b.x - x;
#if THECA_GPU_PASS
  const Point<T, Channels> near = from_a ? Point<T, Channels>(a) : Point<T, Channels>(b);
#else
  const Point<T, Channels>& near = *(&b - from_a);
#endif
  const T step = fraction(x - near.x, b.x - a.x);
  Values<T, Channels> values;
  for (int c = 0; c < Channels; ++c)
    values.channel[c] = near.y.channel[c] + step * (b.y.channel[c] - a.y.channel[c]);
  return values;
}

/// Adds `weight` times the line through the two `ends`. It takes half the arithmetic of `on_line`,
/// and is as accurate, but not exact where the line is level.
template <TableNumber T, int Channels>
KOKKOS_FORCEINLINE_FUNCTION void add_on_line(Values<T, Channels>& sum, T weight,
                                             const Point<T, Channels>* ends, T x) {
  const Point<T, Channels>&a = ends[0], &b = ends[1];
  const bool from_a = x - a.x <= b.x - x;
#if THECA_GPU_PASS
  const T far = weight * fraction(from_a ? x - a.x : b.x - x, b.x - a.x), near = weight - far;
  sum.add(from_a ? near : far, a.y);
  sum.add(from_a ? far : near, b.y);
#else
  const T far = weight * fraction(min_of(x - a.x, b.x - x), b.x - a.x);
  sum.add(weight - far, (&b - from_a)->y);
  sum.add(far, ends[from_a].y);
#endif
}

}  // namespace detail
}  // namespace theca
