#pragma once

#include <theca/core/span.hpp>
#include <theca/table/index.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace theca::detail {

/// The x of one grid's points, without the two at infinity.
template <TableNumber T>
struct Knots {
  T operator[](std::size_t i) const { return first[i * stride]; }

  const T* first;
  std::size_t size, stride;
  std::uint32_t position;  ///< of the point at -infinity, in the array that is searched
};

/// The cells for one grid: few enough that they stay in a cache beside its points.
inline std::size_t cells_alone(std::size_t knots) { return knots <= 8192 ? knots : knots / 2; }

/// Fits a search index to some grids, and then writes it where the caller has made room.
template <TableNumber T>
class IndexBuilder {
 public:
  /// With no cells there is no index, only a shape that clamps.
  IndexBuilder(Span<const Knots<T>> grids, std::size_t cells);

  const IndexShape<T>& shape() const { return shape_; }
  /// The number of entries.
  std::size_t size() const {
    return bins_.size() + (shape_.cells + std::size_t{1}) * grids_.size();
  }
  void write(IndexEntry* entries) const;

 private:
  std::uint32_t quantile(T x) const { return shape_.quantile(bins_.data(), x); }
  std::uint64_t slot_of(T x) const;
  T find_range();
  void measure_from(T distance);
  void add_level();
  void drop_level();
  double crowding() const;
  template <class F>
  void for_each_share(std::uint32_t parts, std::size_t grids_each, const F& f) const;

  Span<const Knots<T>> grids_;
  std::size_t knots_ = 0;
  IndexShape<T> shape_{};
  std::vector<IndexEntry> bins_;
};

}  // namespace theca::detail
