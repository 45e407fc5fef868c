#pragma once

#include <theca/core/error.hpp>
#include <theca/table/room.hpp>
#include <theca/table/stored_points.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace theca::detail {

/// The arrays of a set.
struct SetRooms {
  Room points, log_rises, rules, index;
};

/// The tables that are to be a set. It refers to their points.
template <TableNumber T>
class SetLayout {
 public:
  explicit SetLayout(std::size_t channels) : width_(channels + 1) {}

  void reserve(std::size_t tables) { grids_.reserve(tables); }
  std::uint32_t size() const { return static_cast<std::uint32_t>(grids_.size()); }

  void add(const std::string& label, const PointsView<T>& table) {
    if (!table.memory)
      fail("table ", size(), " of \"", label, "\" has no points. Assign it a Table(x, y) first.");
    if (table.has_rules) ruled_.push_back({size(), table.has_logs, table.rules(width_ - 1)});
    Knots<T>& grid = grids_.emplace_back();
    grid.first = table.template points<T>() + width_;
    grid.size = table.size - 2;
    grid.position = table.has_rules ? 0 : static_cast<std::uint32_t>(plain_points_);
    (table.has_rules ? ruled_points_ : plain_points_) += table.size;
    lowest_ = min_of(lowest_, table.shape.lowest);
    highest_ = max_of(highest_, table.shape.highest);
  }

  /// Writes the tables and their common index, and gives its shape. It is the last call.
  IndexShape<T> write(Stream& stream, const std::string& label, const SetRooms& to);

 private:
  struct Ruled {
    std::uint32_t table;
    bool has_logs;
    const Rule* rules;
  };

  void place_ruled_first(Stream& stream, const SetRooms& to);

  std::size_t width_, plain_points_ = 0, ruled_points_ = 0;
  std::vector<Knots<T>> grids_;
  std::vector<Ruled> ruled_;
  T lowest_ = infinity<T>, highest_ = -infinity<T>;
};

}  // namespace theca::detail
