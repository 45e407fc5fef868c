#pragma once

#include <theca/core/span.hpp>
#include <theca/table/index.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace theca::detail {

/// The grids of one index.
template <TableNumber T>
struct IndexedGrids {
  Span<const Knots<T>> list;
  std::size_t stride;  ///< from one x to the next
  T lowest, highest;   ///< see IndexShape
};

/// Beside 0 these step over the subnormal numbers, which some programs flush to 0.
template <TableNumber T>
T just_below(T x) {
  return std::min(std::nextafter(x, -infinity<T>), x - least_normal<T>);
}
template <TableNumber T>
T just_above(T x) {
  return -just_below(-x);
}

/// One array of x.
template <TableNumber T>
IndexedGrids<T> lone_grid(const Knots<T>& grid) {
  return {{&grid, 1}, 1, just_below(grid.first[0]), grid.first[grid.size - 1]};
}

/// The cells for one grid: few enough that they stay in a cache beside its points.
inline std::size_t cells_alone(std::size_t knots) { return knots <= 8192 ? knots : knots / 2; }

/// Fits a search index to a sample of some grids, and then writes it where the caller has made
/// room.
template <TableNumber T>
class IndexBuilder {
 public:
  /// Gets the points [begin, end) of a grid, counted from its -infinity.
  using PointsWork = std::function<void(std::size_t grid, std::size_t begin, std::size_t end)>;

  /// A lone grid may have no cells. It then has no index, only a shape that clamps.
  IndexBuilder(const IndexedGrids<T>& grids, std::size_t cells);

  const IndexShape<T>& shape() const { return shape_; }
  /// The number of entries.
  std::size_t size() const {
    return bins_.size() + (shape_.cells + std::size_t{1}) * grids_.list.size();
  }
  /// Threads hand each point to `work` once, while its x is in their cache.
  void write(IndexEntry* entries, const PointsWork& work = {}) const;

 private:
  /// The knots of one grid.
  struct GridKnots {
    T operator[](std::size_t i) const { return first[i * stride]; }

    const T* first;
    std::size_t size, stride;
  };
  /// Some grids, and the part [begin, end) of the bins or cells.
  struct Share {
    std::size_t first_grid, end_grid, begin, end;
  };

  GridKnots knots_of(std::size_t grid) const;
  std::uint32_t quantile(T x) const { return shape_.quantile(bins_.data(), x); }
  std::size_t first_knot(const GridKnots& knots, std::size_t part, std::uint32_t parts) const;
  void write_share(const Share& share, IndexEntry* cells, const PointsWork& work) const;
  T finest_scale() const;
  void measure_from(T distance);
  void add_level();
  void drop_level();
  double crowding() const;
  template <class F>
  void for_each_share(std::uint32_t parts, std::size_t grids_each, std::size_t knots,
                      const F& f) const;

  IndexedGrids<T> grids_;
  std::size_t knots_ = 0;
  IndexShape<T> shape_{};
  std::vector<IndexEntry> bins_;
};

}  // namespace theca::detail
