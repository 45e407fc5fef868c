#pragma once
// What a team does with the terms of one mixture over a short stretch of x.

#include <theca/core/bits.hpp>
#include <theca/core/span.hpp>
#include <theca/core/team.hpp>
#include <theca/table/sum.hpp>

#include <cstddef>
#include <cstdint>

namespace theca::detail {

/// `op` over the values of all the lanes, in a fixed order. Every lane gets the same bits.
template <class Team, class V, class Op>
KOKKOS_FORCEINLINE_FUNCTION V over_lanes(const Team& team, V value, const Op& op) {
  THECA_UNROLL
  for (unsigned step = Team::lanes / 2; step > 0; step /= 2)
    value = op(value, team.shuffle(value, team.lane() ^ step));
  return value;
}

/// The place, in a list of `size` so far, of a lane that `joins` it. Every lane calls it.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION unsigned join_list(const Team& team, bool joins, unsigned& size) {
  const unsigned joining = team.ballot(joins);
  const unsigned place = size + popcount(joining & ((1U << team.lane()) - 1));
  size += popcount(joining);
  return place;
}

/// A term with one knot in a stretch, ready for each query there: its three points, already
/// weighted, and the reciprocals of their distances.
template <TableNumber T, int Channels>
struct Kink {
  T x[3], inverse[2], y[3][Channels];

  /// Whether the points are far enough apart, and from infinity, for those reciprocals.
  KOKKOS_FORCEINLINE_FUNCTION static bool suits(T left, T knot, T right) {
    const T least = 2 / magnitude_limit<T>;
    return knot - left > least && right - knot > least && right - left < 1 / least;
  }

  KOKKOS_FORCEINLINE_FUNCTION void set(const Point<T, Channels>* points, T weight) {
    const Point<T, Channels> copies[3] = {points[0], points[1], points[2]};
    for (int p = 0; p < 3; ++p) {
      x[p] = copies[p].x;
      for (int c = 0; c < Channels; ++c) y[p][c] = weight * copies[p].y.channel[c];
    }
    for (int p = 0; p < 2; ++p) inverse[p] = 1 / (copies[p + 1].x - copies[p].x);
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_to(Values<T, Channels>& sum, T at) const {
    const bool right = at >= x[1];
    const int outer = right ? 2 : 0;
    const T of_knot = std::fabs(x[outer] - at) * inverse[right];
    const T of_outer = std::fabs(x[1] - at) * inverse[right];
    for (int c = 0; c < Channels; ++c) {
      sum.channel[c] += of_knot * y[1][c];
      sum.channel[c] += of_outer * y[outer][c];
    }
  }
};

/// The range of some queries' x, and the sum over it of the terms that have no knot there.
template <TableNumber T, int Channels>
class Stretch {
 public:
  Stretch() = default;

  /// Every lane makes one from the same `xs`, and adds its own terms to it.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION Stretch(const Team& team, const IndexShape<T>& shape,
                                      Span<const T> xs)
      : ends_{} {
    T low = shape.highest, high = shape.lowest;
    for (unsigned i = team.lane(); i < xs.size(); i += Team::lanes) {
      const T x = shape.clamp(xs[i]);
      low = x < low ? x : low;
      high = x > high ? x : high;
    }
    ends_[0].x = over_lanes(team, low, [](T p, T q) { return p < q ? p : q; });
    ends_[1].x = over_lanes(team, high, [](T p, T q) { return p > q ? p : q; });
  }

  KOKKOS_FORCEINLINE_FUNCTION T low() const { return ends_[0].x; }

  /// Adds a term to the sum if it is straight. `segment` is its table's at `low()`.
  KOKKOS_FORCEINLINE_FUNCTION bool add_if_straight(T weight,
                                                   TableSegment<Point<T, Channels>> segment,
                                                   Rule rule) {
    if (ends_[1].x >= segment.ends[1].x || !is_straight(rule)) return false;
    Point<T, Channels> line[2] = {segment.ends[0], segment.ends[1]};
    if (rule == Rule::histogram) line[1].x = infinity<T>;
    add_on_line(ends_[0].y, weight, line, ends_[0].x);
    add_on_line(ends_[1].y, weight, line, ends_[1].x);
    return true;
  }

  /// Whether a term that is not straight is a Kink. The segment is at `position` in `tables`.
  KOKKOS_FORCEINLINE_FUNCTION bool has_one_kink(const PointArrays<T, Channels>& tables,
                                                std::uint32_t position) const {
    if (tables.rule(position) != Rule::linear || tables.rule(position + 1) != Rule::linear)
      return false;
    const Point<T, Channels>* const points = tables.points + position;
    return ends_[1].x < points[2].x &&
           Kink<T, Channels>::suits(points[0].x, points[1].x, points[2].x);
  }

  /// Gives every lane the sum of the terms of all.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void join(const Team& team) {
    const auto plus = [](T p, T q) { return p + q; };
    for (T& value : ends_[0].y.channel) value = over_lanes(team, value, plus);
    for (T& value : ends_[1].y.channel) value = over_lanes(team, value, plus);
    if (ends_[1].x == ends_[0].x) ends_[1].x = infinity<T>;
  }

  /// After `join`, adds the sum at a clamped x in the range.
  KOKKOS_FORCEINLINE_FUNCTION void add_to(Values<T, Channels>& sum, T x) const {
    sum += on_line(ends_, x);
  }

 private:
  Point<T, Channels> ends_[2];
};

}  // namespace theca::detail
