#pragma once
// Segments that are more than a straight line: the other laws, and ends that extend or refuse.

#include <theca/table/faults.hpp>
#include <theca/table/segment.hpp>

#include <cmath>
#include <cstdint>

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

/// log(p / q) to full precision however close or far apart they are.
template <TableNumber T>
KOKKOS_FORCEINLINE_FUNCTION T log_ratio(T p, T q) {
  T larger = max_of(p, q), smaller = min_of(p, q);
  const T sign = either<T>(p < q, -1, 1);
  if (smaller < 0) return not_a_number<T>;
  constexpr T root = sizeof(T) == 8 ? T(0x1p511) : T(0x1p63);
  constexpr T log_of_square = (sizeof(T) == 8 ? 1022 : 126) * T(0.693147180559945309417);
  const bool overflows = larger * (1 / root) > smaller * root;
  if (overflows) {
    larger *= 1 / root;
    smaller *= root;
  }
  // This is log1p(excess), which the C library takes twice as long for.
  const T excess = (larger - smaller) / std::fabs(smaller), ratio = 1 + excess;
  const T rest = overflows ? log_of_square : either<T>(excess < 1, excess - (ratio - 1), 0);
  return sign * (std::log(ratio) + rest);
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
        const T factor = std::exp(step * rise);
        value = ends[from_b].y.channel[c] * factor;
      } else {
        const T a = ends[0].y.channel[c], b = ends[1].y.channel[c];
        value = a == b ? a : either(from_b, b, a) + step * (b - a);
      }
      sum.channel[c] += weight * value;
    }
  }
};

}  // namespace theca::detail
