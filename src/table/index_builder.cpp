#include "table/index_builder.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "core/threads.hpp"

namespace theca::detail {

template <TableNumber T>
IndexBuilder<T>::IndexBuilder(Span<const Knots<T>> grids, std::size_t cells) : grids_(grids) {
  constexpr std::size_t few_bins = 128, most_bins = 1 << 18, most_levels = 3, most_cells = 1 << 30;

  for (const Knots<T>& grid : grids) knots_ += grid.size;
  shape_.cells = static_cast<std::uint32_t>(std::min(cells, most_cells));
  const T finest = find_range();
  if (cells == 0) return;

  // A level costs every lookup a load, so it must spare this share of the knots a shared slot.
  constexpr double worth_a_level = 0.015;
  // Points at random leave this much crowding, however good the map is.
  const double by_chance = static_cast<double>(knots_) / grids.size() / (64.0 * shape_.cells);
  const double good_enough = by_chance + worth_a_level;

  // The cheapest map that is good enough: linear, logarithmic, a few bins, or levels of many.
  for (const T distance : {shape_.highest - shape_.lowest, finest}) {
    measure_from(distance);
    if (crowding() <= good_enough) return;
  }
  // A small grid can afford more bins for each knot, and needs them to resolve a cluster.
  const std::size_t many_bins = std::max(knots_ / 8, std::min<std::size_t>(knots_, 2048));
  if (many_bins > 2 * few_bins) {
    shape_.bins = few_bins;
    add_level();
    if (crowding() <= good_enough) return;
    drop_level();
  }
  shape_.bins = static_cast<std::uint32_t>(std::min(many_bins, most_bins));
  add_level();
  for (double before = crowding(); shape_.levels < most_levels && before > good_enough;) {
    add_level();
    const double after = crowding();
    if (before - after < worth_a_level) {
      drop_level();
      break;
    }
    before = after;
  }
}

/// Writes each grid's cells, and one more that gives the end of the last.
template <TableNumber T>
void IndexBuilder<T>::write(IndexEntry* entries) const {
  if (shape_.cells == 0) return;
  IndexEntry* const cells = std::copy(bins_.begin(), bins_.end(), entries);
  const std::size_t row = grids_.size();
  for_each_share(
      shape_.cells, 512, [&](std::size_t g, std::size_t i, std::size_t begin, std::size_t end) {
        const Knots<T> grid = grids_[g];
        const auto cell = [&](std::size_t number) -> IndexEntry& {
          return cells[number * row + g];
        };
        const auto first = static_cast<std::uint32_t>(grid.position + i);
        // Each cell first counts its own knots, so that no branch depends on where they fall.
        for (std::size_t c = begin; c < end; ++c) cell(c) = {0, 0};
        for (std::uint64_t slot = 0; i < grid.size && (slot = slot_of(grid[i])) / 32 < end; ++i) {
          ++cell(slot / 32).first;
          cell(slot / 32).spread |= 1U << slot % 32;
        }
        std::uint32_t entering = first;
        for (std::size_t c = begin; c < end; ++c)
          entering += std::exchange(cell(c).first, entering);
        if (end == shape_.cells) cell(end) = {entering, 0};
      });
}

/// The slot of `x`, counted through all the cells.
template <TableNumber T>
std::uint64_t IndexBuilder<T>::slot_of(T x) const {
  return std::uint64_t{quantile(x)} * shape_.cells >> 27;
}

/// Sets the lowest and highest x, and gives the finest scale that a grid uses near the lowest.
template <TableNumber T>
T IndexBuilder<T>::find_range() {
  T lowest = infinity<T>, finest = infinity<T>;
  shape_.highest = -infinity<T>;
  for (const Knots<T>& grid : grids_) {
    lowest = std::min(lowest, grid[0]);
    shape_.highest = std::max(shape_.highest, grid[grid.size - 1]);
  }
  for (const Knots<T>& grid : grids_) {
    const T distance = grid[std::min<std::size_t>(4, grid.size - 1)] - lowest;
    if (distance > 0) finest = std::min(finest, distance);
  }
  // Below 0 this steps over the subnormal numbers, which some programs flush to 0.
  shape_.lowest =
      std::min(std::nextafter(lowest, -infinity<T>), lowest - std::numeric_limits<T>::min());
  return std::min(finest, shape_.highest - lowest);
}

/// Measures x from `distance` below the lowest knot. Its bit pattern is then nearly linear over
/// that distance, and like a logarithm beyond it, whatever the sign of x and wherever it starts.
template <TableNumber T>
void IndexBuilder<T>::measure_from(T distance) {
  shape_.offset = distance - shape_.lowest;
  const std::uint64_t widest = shape_.pattern(shape_.highest) | 1;
  shape_.shift = static_cast<std::uint16_t>(countl_zero(widest));
  const std::uint64_t top = widest << shape_.shift >> 32;
  shape_.stretch = static_cast<std::uint32_t>(((0xffffffff - top) << 32) / top);
}

/// Appends bins that give each stretch of the present quantiles its true share of the knots.
template <TableNumber T>
void IndexBuilder<T>::add_level() {
  std::vector<std::uint32_t> population(shape_.bins);
  for_each_share(
      shape_.bins, grids_.size(), [&](std::size_t g, std::size_t i, std::size_t, std::size_t end) {
        const Knots<T> grid = grids_[g];
        const IndexShape<T> shape = shape_;
        for (; i < grid.size; ++i) {
          const std::uint32_t bin = shape.scaled(shape.quantile(bins_.data(), grid[i]), shape.bins);
          if (bin >= end) break;
          ++population[bin];
        }
      });
  bins_.reserve(bins_.size() + population.size());
  const std::uint64_t each = 0xffffffff00000000 / knots_;
  std::uint64_t below = 0;
  std::uint32_t first = 0;
  for (const std::uint32_t count : population) {
    below += count;
    const auto next = static_cast<std::uint32_t>(below * each >> 32);
    bins_.push_back({first, next - first});
    first = next;
  }
  ++shape_.levels;
}

template <TableNumber T>
void IndexBuilder<T>::drop_level() {
  bins_.resize(--shape_.levels * std::size_t{shape_.bins});
}

/// The share of a sample of the knots that fall in the same slot as a lower one of their grid.
template <TableNumber T>
double IndexBuilder<T>::crowding() const {
  const std::size_t step = (knots_ / 1024) | 1;
  std::size_t crowded = 0, i = 0;
  for (const Knots<T>& grid : grids_) {
    for (; i < grid.size; i += step)
      crowded += i > 0 && grid[i] > grid[i - 1] && slot_of(grid[i]) == slot_of(grid[i - 1]);
    i -= grid.size;
  }
  return static_cast<double>(crowded) / static_cast<double>(ceil_div(knots_, step));
}

/// Shares `parts` equal stretches of quantile among threads, and the grids too, `grids_each` at a
/// time. For each grid `g` and each share [begin, end) of the parts it calls `f(g, i, begin, end)`,
/// with `i` the first knot that is not below the share.
template <TableNumber T>
template <class F>
void IndexBuilder<T>::for_each_share(std::uint32_t parts, std::size_t grids_each,
                                     const F& f) const {
  const std::size_t groups = ceil_div(grids_.size(), grids_each);
  // A share is long enough to be worth a thread, and a search in each grid.
  const std::size_t length =
      ceil_div(parts, 1 + knots_ / std::max(8192 * groups, 128 * grids_.size()));
  for_each_task(groups * ceil_div(parts, length), [&](std::size_t task) {
    const std::size_t begin = task / groups * length, first = task % groups * grids_each;
    for (std::size_t g = first; g < std::min(first + grids_each, grids_.size()); ++g) {
      const auto is_below = [&](std::size_t i) {
        return shape_.scaled(quantile(grids_[g][i]), parts) < begin;
      };
      const std::size_t i = begin == 0 ? 0 : bisect(std::size_t{0}, grids_[g].size, is_below);
      f(g, i, begin, std::min<std::size_t>(begin + length, parts));
    }
  });
}

template class IndexBuilder<float>;
template class IndexBuilder<double>;

}  // namespace theca::detail
