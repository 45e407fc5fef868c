#pragma once
// The arithmetic between two points, which every kind of lookup shares.
//
// A table's points are stored between two more, at -infinity and +infinity. So every x lies in a
// segment a.x <= x < b.x, and clamping and zeroing need no code of their own.

#include <theca/core/bits.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/table/law.hpp>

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

/// Tables hold smaller magnitudes than this, so that no difference overflows.
template <TableNumber T>
inline constexpr T magnitude_limit = std::numeric_limits<T>::max() / 2;

/// An unsigned integer of the size of T.
template <TableNumber T>
using BitsOf = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

/// `first ? p : q`. For that, CPU compilers emit a branch, which here would often be mispredicted.
template <TableNumber T>
KOKKOS_FORCEINLINE_FUNCTION T either(bool first, T p, T q) {
#if THECA_GPU_PASS
  return first ? p : q;
#else
  const BitsOf<T> mask = BitsOf<T>{0} - first;
  return bit_cast<T>((bit_cast<BitsOf<T>>(p) & mask) | (bit_cast<BitsOf<T>>(q) & ~mask));
#endif
}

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

/// What holds on the segment that starts at a point. The first five are the Laws.
enum class Rule : std::uint8_t {
  histogram = 1,
  linear,
  lin_log,
  log_lin,
  log_log,
  extend_next,
  extend_previous,
  refuse
};

/// Whether the values on such a segment lie on one straight line.
KOKKOS_FORCEINLINE_FUNCTION bool is_straight(Rule rule) { return rule <= Rule::linear; }

/// `distance / width`, for a positive width that is infinite beyond a table's ends.
template <TableNumber T>
KOKKOS_FORCEINLINE_FUNCTION T fraction(T distance, T width) {
#if THECA_GPU_PASS
  // A GPU's own division calls a subroutine for infinities and zeros, which are common here, and
  // sets registers aside for it. Newton's method needs only a width well inside the normal range.
  if constexpr (std::same_as<T, double>) {
    const double scale = width < 1 ? 0x1p60 : 0x1p-4;
    const double d = distance * scale, w = width * scale;
    double inverse;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(w));
    const double error = fma(-w, inverse, 1.0);
    inverse = fma(inverse, fma(error, error, error), inverse);
    const double rough = d * inverse;
    return width == infinity<T> ? d * 0 : fma(fma(-w, rough, d), inverse, rough);
  } else
#endif
    return distance / width;
}

/// The line through `a` and `b`. Starting from the nearer point makes it exact at both and where
/// they are level, and avoids cancellation where it is steep.
template <TableNumber T, int Channels>
KOKKOS_FORCEINLINE_FUNCTION Values<T, Channels> on_line(const Point<T, Channels>& a,
                                                        const Point<T, Channels>& b, T x) {
  const bool from_a = x - a.x <= b.x - x;
  const T step = fraction(x - either(from_a, a.x, b.x), b.x - a.x);
  Values<T, Channels> values;
  for (int c = 0; c < Channels; ++c) {
    const T at_a = a.y.channel[c], at_b = b.y.channel[c];
    values.channel[c] = either(from_a, at_a, at_b) + step * (at_b - at_a);
  }
  return values;
}

/// Adds `weight` times the line through `a` and `b`. It takes half the arithmetic of `on_line`,
/// and is as accurate, but not exact where the line is level.
template <TableNumber T, int Channels>
KOKKOS_FORCEINLINE_FUNCTION void add_on_line(Values<T, Channels>& sum, T weight,
                                             const Point<T, Channels>& a,
                                             const Point<T, Channels>& b, T x) {
  const bool from_a = x - a.x <= b.x - x;
  const T far = weight * fraction(either(from_a, x - a.x, b.x - x), b.x - a.x);
  const T near = weight - far;
  sum.add(either(from_a, near, far), a.y);
  sum.add(either(from_a, far, near), b.y);
}

/// log(p / q) to full precision however close or far apart they are.
template <TableNumber T>
KOKKOS_INLINE_FUNCTION T log_ratio(T p, T q) {
  const bool falls = p < q;
  T larger = falls ? q : p, smaller = falls ? p : q;
  if (smaller < 0) return not_a_number<T>;
  constexpr T root = sizeof(T) == 8 ? T(0x1p511) : T(0x1p63);
  constexpr T log_of_square = (sizeof(T) == 8 ? 1022 : 126) * T(0.693147180559945309417);
  const bool overflows = larger * (1 / root) > smaller * root;
  if (overflows) {
    larger *= 1 / root;
    smaller *= root;
  }
  const T size = std::log1p((larger - smaller) / smaller) + (overflows ? log_of_square : 0);
  return falls ? -size : size;
}

/// The value at `x` of the segment that starts at `*start`, under any rule but `refuse`. Where a
/// zero or a change of sign leaves log y undefined, y itself is interpolated.
///
/// A GPU kernel has the registers of its hungriest branch, taken or not, so this one holds few
/// numbers across a logarithm.
template <TableNumber T, int Channels>
KOKKOS_FORCEINLINE_FUNCTION Values<T, Channels> by_rule(const Point<T, Channels>* start,
                                                        const Rule* rule, T x) {
  if (*rule == Rule::histogram) return start->y;
  const int shift = *rule == Rule::extend_next ? 1 : *rule == Rule::extend_previous ? -1 : 0;
  const Point<T, Channels>* const ends = start + shift;
  const bool log_x = rule[shift] == Rule::lin_log || rule[shift] == Rule::log_log;
  const bool log_y = rule[shift] == Rule::log_lin || rule[shift] == Rule::log_log;
  const bool from_b = log_x ? x * x > ends[0].x * ends[1].x : x - ends[0].x > ends[1].x - x;
  T step = log_x ? log_ratio(x, ends[from_b].x) : x - ends[from_b].x;
  step /= log_x ? log_ratio(ends[1].x, ends[0].x) : ends[1].x - ends[0].x;
  Values<T, Channels> values;
#if THECA_GPU_PASS
#pragma unroll 1  // or the logarithms are compiled for each channel
#endif
  for (int c = 0; c < Channels; ++c) {
    const T a = ends[0].y.channel[c], b = ends[1].y.channel[c];
    if (a == b) {
      values.channel[c] = a;
    } else if (log_y && ((a > 0 && b > 0) || (a < 0 && b < 0))) {
      const T factor = std::exp(step * log_ratio(std::fabs(b), std::fabs(a)));
      values.channel[c] = ends[from_b].y.channel[c] * factor;
    } else {
      values.channel[c] = (from_b ? b : a) + step * (b - a);
    }
  }
  return values;
}

}  // namespace detail
}  // namespace theca
