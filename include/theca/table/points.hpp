#pragma once
// The stored form of one table or of many, and how a segment of it is evaluated.

#include <theca/table/faults.hpp>
#include <theca/table/index.hpp>
#include <theca/table/numbers.hpp>
#include <theca/table/segment.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace theca::detail {

/// A user's points with those that the ends add.
template <TableNumber T>
struct PaddedPoints {
  std::vector<T> numbers;   ///< for each point, x and then the channels
  std::vector<Rule> rules;  ///< for each point; empty if all are linear
  std::uint32_t lead;       ///< how many points come before the user's
};

/// Throws unless the arguments make a table.
template <TableNumber T>
PaddedPoints<T> pad_points(const Numbers<T>& x, const Numbers<T>& y, std::size_t channels,
                           const Laws& laws, Ends ends);

template <TableNumber T, int Channels>
struct PointArrays {
  const Point<T, Channels>* points;
  const Rule* rules;  ///< null if all are linear
  FaultRecorder faults;

  KOKKOS_FORCEINLINE_FUNCTION Rule rule(std::uint32_t position) const {
    return rules ? rules[position] : Rule::linear;
  }

  /// The value of a segment, if there are rules. `x` is not clamped.
  KOKKOS_FORCEINLINE_FUNCTION Values<T, Channels> by_own_rule(std::uint32_t position, T x,
                                                              std::uint64_t table) const {
    const Point<T, Channels>* const start = points + position;
    if (rules[position] != Rule::refuse) return by_rule(start, rules + position, x);
    const T end = start->x == -infinity<T> ? start[1].x : start[-1].x;
    report(faults, LookupFault::outside, fault_value(x), fault_value(end), table);
    return Values<T, Channels>::undefined();
  }
};

}  // namespace theca::detail
