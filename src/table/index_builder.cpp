#include "table/index_builder.hpp"

#include <utility>

#include "core/threads.hpp"

namespace theca::detail {
namespace {

/// Crowding is judged from the distance over this many knots.
constexpr std::size_t probe_length = 4;

/// How many knots a thread takes at a time. Those of a lone grid have fewer cells to write.
std::size_t knots_in_task(std::size_t knots, std::size_t grids) {
  return std::clamp<std::size_t>(knots / 64, grids == 1 ? 8192 : 2048, 8192);
}

}  // namespace

template <TableNumber T>
IndexBuilder<T>::IndexBuilder(const IndexedGrids<T>& grids, std::size_t cells) : grids_(grids) {
  constexpr std::size_t few_bins = 128, most_bins = 1 << 18, most_levels = 3, most_cells = 1 << 30;

  shape_.lowest = grids.lowest;
  shape_.highest = grids.highest;
  shape_.cells = static_cast<std::uint32_t>(std::min(cells, most_cells));
  if (cells == 0) return;
  for (std::size_t g = 0; g < grids.list.size(); ++g) knots_ += knots_of(g).size;

  // A level costs every lookup a load, so it must spare this share of the knots from crowding.
  constexpr double worth_a_level = 0.015;

  // The cheapest map that is good enough: linear, logarithmic, a few bins, or levels of many.
  measure_from(shape_.highest - shape_.lowest);
  if (crowding() <= worth_a_level) return;
  measure_from(finest_scale());
  if (crowding() <= worth_a_level) return;
  // A small grid can afford more bins for each knot, and needs them to resolve a cluster.
  const std::size_t many_bins = std::max(knots_ / 8, std::min<std::size_t>(knots_, 2048));
  bins_.reserve(most_levels * std::min(many_bins, most_bins));
  if (many_bins > 2 * few_bins) {
    shape_.bins = few_bins;
    add_level();
    // These stay in the nearest cache, which makes up for some crowding.
    if (crowding() <= 0.055) return;
    drop_level();
  }
  shape_.bins = static_cast<std::uint32_t>(std::min(many_bins, most_bins));
  add_level();
  for (double before = crowding(); shape_.levels < most_levels && before > worth_a_level;) {
    add_level();
    const double after = crowding();
    if (before - after < worth_a_level) {
      drop_level();
      break;
    }
    before = after;
  }
}

/// Writes each grid's cells, and one more that gives its last knot.
template <TableNumber T>
void IndexBuilder<T>::write(IndexEntry* entries, const PointsWork& work) const {
  if (shape_.cells == 0) return work(0, 0, grids_.list[0].size + 2);
  IndexEntry* const cells = std::copy(bins_.begin(), bins_.end(), entries);
  // Enough grids that a task fills whole cache lines of each row of cells.
  const std::size_t grids = grids_.list.size();
  const std::size_t grids_each = 32 + grids * knots_in_task(knots_, grids) / (knots_ + 1);
  for_each_share(shape_.cells, grids_each, knots_,
                 [&](const Share& share) { write_share(share, cells, work); });
}

/// Knots are dropped into a block of cells in the cache, so no branch depends on where they fall.
template <TableNumber T>
void IndexBuilder<T>::write_share(const Share& share, IndexEntry* cells,
                                  const PointsWork& work) const {
  constexpr std::size_t block_size = 512;
  // A cell's `first` is how many knots lie up to its end, or 0 if it has none.
  IndexEntry block[block_size];
  std::fill_n(block, std::min(block_size, share.end - share.begin), IndexEntry{});
  const IndexShape<T> shape = shape_;
  const IndexEntry* const bins = bins_.data();
  const std::size_t row = grids_.list.size();
  for (std::size_t g = share.first_grid; g < share.end_grid; ++g) {
    const GridKnots knots = knots_of(g);
    const Knots<T> grid = grids_.list[g];
    std::size_t i = first_knot(knots, share.begin, shape.cells);
    for (std::size_t begin = share.begin; begin < share.end; begin += block_size) {
      const std::size_t size = std::min(block_size, share.end - begin), first = i;
      for (; i < knots.size; ++i) {
        const std::uint64_t slot =
            std::uint64_t{shape.quantile(bins, knots[i])} * shape.cells >> 27;
        const std::size_t c = slot / 32 - begin;
        if (c >= size) break;
        block[c].first = static_cast<std::uint32_t>(i + 1);
        block[c].spread |= 1U << slot % 32;
      }
      IndexEntry* cell = cells + begin * row + g;
      auto before = static_cast<std::uint32_t>(first);
      for (std::size_t c = 0; c < size; ++c, cell += row) {
        const IndexEntry found = std::exchange(block[c], {});
        *cell = {static_cast<std::uint32_t>(grid.position + before), found.spread};
        before = std::max(before, found.first);
      }
      const bool is_last = begin + size == shape.cells;
      if (is_last) *cell = {static_cast<std::uint32_t>(grid.position + i), 0};
      if (work) work(g, first, is_last ? grid.size + 2 : i);
    }
  }
}

template <TableNumber T>
auto IndexBuilder<T>::knots_of(std::size_t grid) const -> GridKnots {
  return {grids_.list[grid].first, grids_.list[grid].size, grids_.stride};
}

/// The first knot that is not below `part`, of `parts` equal stretches of quantile.
template <TableNumber T>
std::size_t IndexBuilder<T>::first_knot(const GridKnots& knots, std::size_t part,
                                        std::uint32_t parts) const {
  const auto is_below = [&](std::size_t i) {
    return shape_.scaled(quantile(knots[i]), parts) < part;
  };
  return part == 0 ? 0 : bisect(std::size_t{0}, knots.size, is_below);
}

/// The finest scale that a grid uses near the lowest x.
template <TableNumber T>
T IndexBuilder<T>::finest_scale() const {
  T nearest = shape_.highest;
  for (const Knots<T>& grid : grids_.list) {
    const T x = grid.first[std::min(4U, grid.size - 1) * grids_.stride];
    if (x < nearest && just_below(x) > shape_.lowest) nearest = x;
  }
  return nearest - shape_.lowest;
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

/// Appends bins that give each stretch of the present quantiles its share of a sample of the knots.
template <TableNumber T>
void IndexBuilder<T>::add_level() {
  // A sample of one grid is off by less than one in each bin, and that of many at random.
  const std::size_t in_bin = grids_.list.size() == 1 ? 2 : 16;
  const std::size_t skip = std::max<std::size_t>(1, knots_ / (in_bin * shape_.bins));
  const IndexShape<T> shape = shape_;
  // A bin that the sample misses may yet have knots.
  bins_.resize(bins_.size() + shape.bins, {0, skip > 1});
  const Span<IndexEntry> level(&bins_[bins_.size() - shape.bins], shape.bins);
  for_each_share(shape.bins, grids_.list.size(), knots_ / skip, [&](const Share& share) {
    for (std::size_t g = share.first_grid; g < share.end_grid; ++g) {
      const GridKnots knots = knots_of(g);
      const std::size_t first = first_knot(knots, share.begin, shape.bins);
      for (std::size_t i = first + (g + skip - first % skip) % skip; i < knots.size; i += skip) {
        const std::uint32_t bin = shape.scaled(shape.quantile(bins_.data(), knots[i]), shape.bins);
        if (bin >= share.end) break;
        level[bin].spread += 4;
      }
    }
  });
  std::uint64_t total = 0, below = 0;
  for (const IndexEntry& bin : level) total += bin.spread;
  const std::uint64_t each = 0xffffffff00000000 / total;
  std::uint32_t first = 0;
  for (IndexEntry& bin : level) {
    below += bin.spread;
    const auto next = static_cast<std::uint32_t>(below * each >> 32);
    bin = {first, next - first};
    first = next;
  }
  ++shape_.levels;
}

template <TableNumber T>
void IndexBuilder<T>::drop_level() {
  bins_.resize(--shape_.levels * std::size_t{shape_.bins});
}

/// About the share of the knots that have less than a slot each. It goes by how many slots a few
/// neighbours span, which takes a far smaller sample than counting shared slots would.
template <TableNumber T>
double IndexBuilder<T>::crowding() const {
  const auto skip = std::max(probe_length, static_cast<std::size_t>(std::sqrt(knots_) / 2)) | 1;
  double crowded = 0;
  std::size_t i = 0;
  for (std::size_t g = 0; g < grids_.list.size(); ++g) {
    const GridKnots knots = knots_of(g);
    for (; i < knots.size; i += skip) {
      const std::size_t last = std::min(i + probe_length, knots.size - 1);
      const auto gaps = static_cast<std::uint32_t>(std::min(probe_length, last));
      const T low = knots[last - gaps], high = knots[last];
      const double slots = (quantile(high) - quantile(low)) * 0x1p-27 * shape_.cells;
      if (low < high) crowded += gaps * gaps / (gaps * gaps + 2 * slots * slots);
    }
    i -= knots.size;
  }
  return crowded / static_cast<double>(ceil_div(knots_ + 1, skip));
}

/// Shares `parts` equal stretches of quantile among threads, and the grids too, `grids_each` at a
/// time. The work is that of so many `knots`.
template <TableNumber T>
template <class F>
void IndexBuilder<T>::for_each_share(std::uint32_t parts, std::size_t grids_each, std::size_t knots,
                                     const F& f) const {
  const std::size_t grids = grids_.list.size(), groups = ceil_div(grids, grids_each);
  // A share is long enough to be worth a thread, and a search in each grid.
  const std::size_t length =
      ceil_div(parts, 1 + knots / std::max(knots_in_task(knots, grids) * groups, 512 * grids));
  const std::size_t shares = ceil_div(parts, length);
  for_each_task(groups * shares, [&](std::size_t task) {
    const std::size_t begin = task % shares * length, first = task / shares * grids_each;
    f(Share{first, std::min(first + grids_each, grids), begin,
            std::min<std::size_t>(begin + length, parts)});
  });
}

template class IndexBuilder<float>;
template class IndexBuilder<double>;

}  // namespace theca::detail
