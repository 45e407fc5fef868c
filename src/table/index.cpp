// Builds the search index.

#include <theca/core/error.hpp>
#include <theca/table/index.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace theca::detail {
namespace {

template <TableNumber T>
class IndexBuilder {
 public:
  IndexBuilder(const std::vector<Knots<T>>& grids, double cells_per_knot) : grids_(grids) {
    for (const Knots<T>& grid : grids) knots_ += grid.size;
    const double cells = cells_per_knot * static_cast<double>(knots_) / grids.size();
    shape_.cells = static_cast<std::uint32_t>(std::min(cells + 1, most_cells));
    // A small grid can afford more bins for each knot, and needs them to resolve a cluster.
    const std::size_t bins = std::max(knots_ / 8, std::min<std::size_t>(knots_ / 2, 1024));
    shape_.bins = static_cast<std::uint32_t>(std::min(bins + 1, most_bins));
    choose_scale();
    add_level();
    // A further level costs every lookup a load, so it must spare enough of them a correction.
    for (double before = crowding(); shape_.levels < most_levels && before > worth_a_level;) {
      add_level();
      const double after = crowding();
      if (before - after < worth_a_level) {
        bins_.resize(--shape_.levels * shape_.bins);
        break;
      }
      before = after;
    }
  }

  IndexShape<T> append_to(std::vector<IndexEntry>& entries) const {
    entries.insert(entries.end(), bins_.begin(), bins_.end());
    const std::size_t start = entries.size(), row = grids_.size();
    entries.resize(start + (shape_.cells + std::size_t{1}) * row);
    // Neighbouring grids share cache lines, so a thread takes several.
#pragma omp parallel for schedule(dynamic, 8) if (worth_threads())
    for (std::size_t g = 0; g < row; ++g) fill_cells(grids_[g], &entries[start + g], row);
    return shape_;
  }

 private:
  static constexpr std::size_t most_bins = 1 << 18;
  static constexpr std::uint32_t most_levels = 3;
  static constexpr double most_cells = 1 << 30, worth_a_level = 0.05;

  bool worth_threads() const { return grids_.size() > 8 && knots_ > 100'000; }

  std::uint32_t quantile(T x) const {
    return shape_.levels == 0 ? shape_.raw_share(x) : shape_.quantile(bins_.data(), x);
  }

  /// The slot of `x`, counted through all the cells.
  std::uint64_t slot_of(T x) const {
    const std::uint32_t share = quantile(x);
    return std::uint64_t{shape_.cell(share)} * 32 + shape_.slot(share);
  }

  /// Measures x from just below the lowest knot, so that its bit pattern is like a logarithm over
  /// the scales that the grids use, whatever their sign and wherever they start.
  void choose_scale() {
    shape_.lowest = shape_.highest = grids_[0][0];
    for (const Knots<T>& grid : grids_) {
      shape_.lowest = std::min(shape_.lowest, grid[0]);
      shape_.highest = std::max(shape_.highest, grid[grid.size - 1]);
    }
    T finest = infinity<T>;
    for (const Knots<T>& grid : grids_) {
      const T distance = grid[std::min<std::size_t>(4, grid.size - 1)] - shape_.lowest;
      if (distance > 0) finest = std::min(finest, distance);
    }
    if (finest == infinity<T>) finest = shape_.highest - shape_.lowest;
    // Below 0 this steps over the subnormal numbers, which some programs flush to 0.
    shape_.lowest = std::min(std::nextafter(shape_.lowest, -infinity<T>),
                             shape_.lowest - std::numeric_limits<T>::min());
    shape_.offset = finest - shape_.lowest;
    shape_.shift = countl_zero(shape_.pattern(shape_.highest) | 1);
  }

  /// Appends bins that give each stretch of the present quantiles its true share of the knots.
  void add_level() {
    std::vector<std::uint32_t> population(shape_.bins);
    for (const Knots<T>& grid : grids_)
      for (std::size_t i = 0; i < grid.size; ++i)
        ++population[shape_.scaled(quantile(grid[i]), shape_.bins)];
    std::uint64_t below = 0;
    std::uint32_t first = 0;
    for (const std::uint32_t count : population) {
      below += count;
      const auto next = static_cast<std::uint32_t>(below * 0xffffffff / knots_);
      bins_.push_back({first, next - first});
      first = next;
    }
    ++shape_.levels;
  }

  /// The share of the knots that fall in the same slot as a lower one of their grid.
  double crowding() const {
    std::size_t crowded = 0;
#pragma omp parallel for schedule(dynamic, 8) reduction(+ : crowded) if (worth_threads())
    for (std::size_t g = 0; g < grids_.size(); ++g) {
      const Knots<T>& grid = grids_[g];
      std::uint64_t previous = slot_of(grid[0]);
      for (std::size_t i = 1; i < grid.size; ++i) {
        const std::uint64_t slot = slot_of(grid[i]);
        crowded += slot == previous && grid[i] > grid[i - 1];
        previous = slot;
      }
    }
    return static_cast<double>(crowded) / static_cast<double>(knots_);
  }

  /// Writes one grid's cells, and one more that gives the end of the last.
  void fill_cells(const Knots<T>& grid, IndexEntry* cells, std::size_t stride) const {
    std::size_t opened = 0;
    const auto open_through = [&](std::size_t cell, std::size_t knots_before) {
      for (; opened <= cell; ++opened)
        cells[opened * stride] = {grid.position + static_cast<std::uint32_t>(knots_before), 0};
    };
    for (std::size_t i = 0; i < grid.size; ++i) {
      const std::uint64_t slot = slot_of(grid[i]);
      open_through(slot / 32, i);
      cells[slot / 32 * stride].spread |= 1U << slot % 32;
    }
    open_through(shape_.cells, grid.size);
  }

  const std::vector<Knots<T>>& grids_;
  std::size_t knots_ = 0;
  IndexShape<T> shape_{};
  std::vector<IndexEntry> bins_;
};

}  // namespace

template <TableNumber T>
IndexShape<T> build_index(const std::vector<Knots<T>>& grids, double cells_per_knot,
                          std::vector<IndexEntry>& entries) {
  return IndexBuilder<T>(grids, cells_per_knot).append_to(entries);
}

template IndexShape<float> build_index(const std::vector<Knots<float>>&, double,
                                       std::vector<IndexEntry>&);
template IndexShape<double> build_index(const std::vector<Knots<double>>&, double,
                                        std::vector<IndexEntry>&);

}  // namespace theca::detail
