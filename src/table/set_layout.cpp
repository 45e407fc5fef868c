// Lays out the tables of a set, and builds their common index.

#include <theca/table/set_layout.hpp>

#include <algorithm>
#include <cstring>

#include "table/index_builder.hpp"
#include "table/upload.hpp"

namespace theca::detail {

/// Moves those with log rises to the front, and then the others with rules, so that only they pay
/// for either. Writes both.
template <TableNumber T>
void SetLayout<T>::place_ruled_first(Stream& stream, const SetRooms& to) {
  if (ruled_.empty()) return;
  for (Knots<T>& grid : grids_) grid.position += ruled_points_;
  std::ranges::stable_partition(ruled_, &Ruled::has_logs);
  Pieces log_rises(ruled_.size()), rules(ruled_.size());
  for (const Ruled& table : ruled_) {
    Knots<T>& grid = grids_[table.table];
    const std::size_t size = grid.size + 2;
    grid.position = static_cast<std::uint32_t>(rules.bytes());
    if (table.has_logs) log_rises.append(grid.first + (size - 1) * width_, size * width_);
    rules.append(table.rules, size);
  }
  log_rises.upload(stream, to.log_rises);
  rules.upload(stream, to.rules);
}

template <TableNumber T>
IndexShape<T> SetLayout<T>::write(Stream& stream, const std::string& label, const SetRooms& to) {
  if (grids_.empty()) return {};
  const std::size_t total = plain_points_ + ruled_points_, point_bytes = width_ * sizeof(T);
  if (total > most_points)
    fail("the tables of \"", label, "\" have ", total, " points, which is over the limit of ",
         most_points, ". Spread them over several sets.");
  place_ruled_first(stream, to);

  // On a GPU a wrong guess costs a warp a second trip to memory, so it spends more to make few.
  const std::size_t knots = total - 2 * grids_.size();
  const std::size_t cells =
      ceil_div(stream.is_host_accessible() ? ceil_div(knots, 2) : 2 * knots, grids_.size());
  const IndexBuilder<T> builder({span(std::as_const(grids_)), width_, lowest_, highest_}, cells);
  HostImage<IndexEntry> index(stream, to.index, builder.size());
  if (works_in_place(stream)) {
    HostImage<T> points(stream, to.points, total * width_);
    const auto copy_points = [&](std::size_t table, std::size_t begin, std::size_t end) {
      const Knots<T>& grid = grids_[table];
      std::memcpy(points.data() + (grid.position + begin) * width_,
                  grid.first - width_ + begin * width_, (end - begin) * point_bytes);
    };
    builder.write(index.data(), std::ref(copy_points));
  } else {
    builder.write(index.data());
    Pieces points(grids_.size());
    const auto append = [&](const Knots<T>& grid) {
      points.append(grid.first - width_, (grid.size + 2) * width_);
    };
    for (const Ruled& table : ruled_) append(grids_[table.table]);
    for (const Knots<T>& grid : grids_)
      if (grid.position >= ruled_points_) append(grid);
    points.upload(stream, to.points);
  }
  index.upload();
  return builder.shape();
}

template class SetLayout<float>;
template class SetLayout<double>;

}  // namespace theca::detail
