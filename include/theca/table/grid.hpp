#pragma once

#include <theca/hierarchy/members.hpp>
#include <theca/table/stored_points.hpp>

#include <cmath>
#include <cstddef>
#include <initializer_list>

namespace theca {

/// Sorted points with a search index: what a Table searches with, for values that you keep
/// yourself. It is a described class, so it works on the host and, mirrored, in kernels.
///
///     const theca::Grid<double> bounds({0, 1, 10, 100});
///     ++tally[bounds.interval(energy)];
template <TableNumber T>
class Grid {
 public:
  /// A grid with no points.
  Grid() = default;

  /// Throws if `x` is empty, unsorted or not finite. Points may repeat.
  explicit Grid(const Numbers<T>& x) : stored_(x, std::initializer_list<T>(), 0, {}, {}) {}
  explicit Grid(std::initializer_list<T> x) : Grid(Numbers<T>(x)) {}

  KOKKOS_FUNCTION std::size_t size() const { return stored_.view().own_size(); }
  KOKKOS_FUNCTION T operator[](std::size_t i) const {
    return stored_.view().template points<T>()[i + 1];
  }

  /// How many points are at or below `x`, as `std::upper_bound` finds. 0 for NaN.
  KOKKOS_FORCEINLINE_FUNCTION std::size_t upper_bound(T x) const {
    const detail::PointsView<T> stored = stored_.view();
    if (!stored.memory || std::isnan(x)) return 0;
    return stored.template find<Knot>(stored.shape.clamp(x)).position;
  }

  /// The i for which `grid[i] <= x < grid[i + 1]`. Beyond the ends, the first or last interval.
  KOKKOS_FORCEINLINE_FUNCTION std::size_t interval(T x) const {
    const std::size_t last = detail::max_of<std::size_t>(size(), 2) - 1;
    return detail::min_of(detail::max_of<std::size_t>(upper_bound(x), 1), last) - 1;
  }

 private:
  struct Knot {
    T x;
  };

  detail::StoredPoints<T> stored_;
  THECA_MEMBERS(stored_);
};

}  // namespace theca
