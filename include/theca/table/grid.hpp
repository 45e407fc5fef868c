#pragma once

#include <theca/hierarchy/members.hpp>
#include <theca/hierarchy/vector.hpp>
#include <theca/table/index.hpp>
#include <theca/table/numbers.hpp>

#include <cstddef>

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
  explicit Grid(const Numbers<T>& x) {
    detail::require_grid("Grid", x.values());
    points_.reserve(x.values().size() + 2);
    points_.push_back({-detail::infinity<T>});
    for (const T value : x.values()) points_.push_back({value});
    points_.push_back({detail::infinity<T>});
    shape_ = detail::build_index<T>({detail::knots_of(span(std::as_const(points_)))},
                                    detail::cells_per_knot_alone, index_);
  }
  explicit Grid(std::initializer_list<T> x) : Grid(Numbers<T>(x)) {}

  KOKKOS_FUNCTION std::size_t size() const { return points_.empty() ? 0 : points_.size() - 2; }
  KOKKOS_FUNCTION T operator[](std::size_t i) const { return points_[i + 1].x; }

  /// How many points are at or below `x`, as `std::upper_bound` finds. 0 for NaN.
  KOKKOS_FORCEINLINE_FUNCTION std::size_t upper_bound(T x) const {
    if (points_.empty() || std::isnan(x)) return 0;
    const detail::Cursor<T> cursor(shape_, index_.data(), 1, x);
    return cursor.find(points_.data()).position;
  }

  /// The i for which `grid[i] <= x < grid[i + 1]`. Beyond the ends, the first or last interval.
  KOKKOS_FORCEINLINE_FUNCTION std::size_t interval(T x) const {
    const std::size_t above = upper_bound(x);
    const std::size_t end = above < size() || above == 0 ? above : above - 1;
    return end == 0 ? 0 : end - 1;
  }

 private:
  struct Knot {
    T x;
  };

  detail::IndexShape<T> shape_{};
  Vector<detail::IndexEntry> index_;
  Vector<Knot> points_;
  THECA_MEMBERS(shape_, index_, points_);
};

}  // namespace theca
