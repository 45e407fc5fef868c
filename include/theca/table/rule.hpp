#pragma once
// Segments that are more than a straight line: the other laws, and ends that extend or refuse.

#include <theca/core/word.hpp>
#include <theca/table/faults.hpp>
#include <theca/table/segment.hpp>

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace theca::detail {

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
KOKKOS_FORCEINLINE_FUNCTION bool takes_log_x(Rule rule) {
  return rule == Rule::lin_log || rule == Rule::log_log;
}
KOKKOS_FORCEINLINE_FUNCTION bool takes_log_y(Rule rule) {
  return rule == Rule::log_lin || rule == Rule::log_log;
}

/// The sum of z^k / (2k + 1) over every other k from `First` to `Last`, divided by z^First.
template <int First, int Last, TableNumber T>
KOKKOS_FORCEINLINE_FUNCTION T half_of_series(T z_squared) {
  constexpr T coefficient = T{1} / (2 * First + 1);
  if constexpr (First + 2 > Last)
    return coefficient;
  else
    return coefficient + z_squared * half_of_series<First + 2, Last>(z_squared);
}

/// log(p / q) for a positive q, to full precision however close or far apart they are. It does not
/// branch on which they are, as the C library does.
template <TableNumber T>
KOKKOS_FORCEINLINE_FUNCTION T log_ratio(T p, T q) {
  using Bits = std::make_signed_t<BitsOf<T>>;
  constexpr int digits = std::numeric_limits<T>::digits - 1;
  constexpr Bits doubling = Bits{1} << digits;
  int lift = 0;
  if (!(p >= least_normal<T> && q >= least_normal<T> && p < infinity<T>)) {
    if (!(p > 0 && p < infinity<T>)) return p == 0 ? -infinity<T> : p > 0 ? p : not_a_number<T>;
    lift = digits * ((q < least_normal<T>)-(p < least_normal<T>));
    if (p < least_normal<T>) p *= doubling;
    if (q < least_normal<T>) q *= doubling;
  }
  // p / q = 2^octaves * u / v, where u and v are near 1, and log(u / v) = 2 atanh(s).
  const Bits distance = bit_cast<Bits>(p) - bit_cast<Bits>(q);
  const Bits octaves = (distance + doubling / 2) >> digits;
  const Bits v_bits = (bit_cast<Bits>(q) & (doubling - 1)) | bit_cast<Bits>(T{1});
  const T u = bit_cast<T>(v_bits + (distance - octaves * doubling)), v = bit_cast<T>(v_bits);
  const T s = fraction(u - v, u + v), z = s * s;  // |s| <= 0.2
  constexpr int last = sizeof(T) == 8 ? 10 : 4;
  const T series = half_of_series<0, last>(z * z) + z * half_of_series<1, last>(z * z);
  return static_cast<T>(static_cast<int>(octaves) + lift) * T(0.693147180559945309417) +
         2 * s * series;
}

/// The points of one table or of many. Those of tables that have rules come first.
template <TableNumber T, int Channels>
struct PointArrays {
  using P = Point<T, Channels>;

  const P* points;
  /// For a segment under a logarithmic law, the reciprocal of how much log x rises over it, and how
  /// much each log y does. Where a zero or a change of sign leaves log y undefined this is 0, and y
  /// itself is interpolated.
  const P* log_rises;
  const Rule* rules;
  std::uint32_t ruled;  ///< how many points have a rule
  FaultRecorder faults;

  KOKKOS_FORCEINLINE_FUNCTION Rule rule(std::uint32_t position) const {
    return position < ruled ? rules[position] : Rule::linear;
  }

  /// Adds `weight` times the value of a segment that has a rule. `x` is not clamped, and not NaN.
  KOKKOS_FORCEINLINE_FUNCTION void add_by_rule(Values<T, Channels>& sum, T weight,
                                               std::uint32_t position, T x,
                                               std::uint64_t table) const {
    const Rule own = rules[position];
    const P* const start = points + position;
    if (own == Rule::histogram) {
      sum.add(weight, start->y);
    } else if (own == Rule::refuse) {
      const T end = start->x == -infinity<T> ? start[1].x : start[-1].x;
      report(faults, LookupFault::outside, fault_value(x), fault_value(end), table);
      sum = Values<T, Channels>::undefined();
    } else {
      position += (own == Rule::extend_next) - (own == Rule::extend_previous);
      add_by_law(sum, weight, position, x);
    }
  }

 private:
  /// Starts from the nearer end of the segment, as `on_line` does. A GPU kernel has the registers
  /// of its hungriest branch, taken or not, so this one holds few numbers across a logarithm.
  KOKKOS_FORCEINLINE_FUNCTION void add_by_law(Values<T, Channels>& sum, T weight,
                                              std::uint32_t position, T x) const {
    const P* const ends = points + position;
    const bool log_x = takes_log_x(rules[position]), log_y = takes_log_y(rules[position]);
    // The bits of a positive number are nearly its logarithm.
    const auto bits = [](T number) { return bit_cast<BitsOf<T>>(number); };
    const bool from_b =
        log_x ? bits(x) > (bits(ends[0].x) + bits(ends[1].x)) / 2 : x - ends[0].x > ends[1].x - x;
    const T step = log_x ? log_ratio(x, ends[from_b].x) * log_rises[position].x
                         : (x - ends[from_b].x) / (ends[1].x - ends[0].x);
    for (int c = 0; c < Channels; ++c) {
      T value;
      if (const T rise = log_y ? log_rises[position].y.channel[c] : 0; rise != 0) {
        const T root = std::exp(step * rise / 2);  // whose square alone may overflow
        value = ends[from_b].y.channel[c] * root * root;
      } else {
        const T a = ends[0].y.channel[c], b = ends[1].y.channel[c];
        value = a == b ? a : select(from_b, b, a) + step * (b - a);
      }
      sum.channel[c] += weight * value;
    }
  }
};

}  // namespace theca::detail
