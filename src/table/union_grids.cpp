// Merges the grids of each mixture's tables.

#include <theca/core/error.hpp>
#include <theca/table/union_grids.hpp>

#include <algorithm>
#include <atomic>
#include <cmath>

#include "core/threads.hpp"
#include "table/index_builder.hpp"

namespace theca::detail {
namespace {

/// About this many points are worth a thread.
constexpr std::size_t points_in_task = 1 << 15;

/// The x between which a table is linear; none if it is curved. `start` is its -infinity.
template <TableNumber T>
std::vector<T> corners_of(const MixtureOutline<T>& outline, std::size_t start) {
  const auto rule = [&](std::size_t i) {
    return i < outline.rules.size() ? outline.rules[i] : Rule::linear;
  };
  const std::vector<T>& x = outline.x;
  std::size_t end = start;
  for (; x[end] != infinity<T>; ++end)
    if (!is_straight(rule(end))) return {};
  std::vector<T> corners;
  corners.reserve(end - start);
  for (std::size_t i = start + 1; i < end; ++i) {
    if (x[i] == x[i - 1]) continue;
    if (x[i + 1] == x[i] || rule(i - 1) == Rule::histogram)
      if (const T before = std::nextafter(x[i], -infinity<T>); before > x[i - 1])
        corners.push_back(before);
    corners.push_back(x[i]);
  }
  return corners;
}

/// Each x of some sorted lists, once and in order. There is a list.
template <TableNumber T>
std::vector<T> merged(Span<const Span<const T>> lists) {
  if (lists.size() == 1) return {lists[0].begin(), lists[0].end()};
  const std::size_t half = lists.size() / 2;
  const std::vector<T> left = merged(lists.subspan(0, half));
  const std::vector<T> right = merged(lists.subspan(half, lists.size() - half));
  std::vector<T> both(left.size() + right.size());
  std::size_t l = 0, r = 0;
  auto out = both.begin();
  while (l < left.size() && r < right.size()) {  // std::set_union, less its mispredicted branches
    const T p = left[l], q = right[r];
    *out++ = std::min(p, q);
    l += p <= q;
    r += q <= p;
  }
  out = std::copy(left.begin() + l, left.end(), out);
  both.erase(std::copy(right.begin() + r, right.end(), out), both.end());
  return both;
}

/// Those x between the two infinities. Threads take slices of x, cut at the longest list's points.
template <TableNumber T>
std::vector<T> union_grid(const std::vector<Span<const T>>& lists, std::size_t points) {
  if (lists.empty()) return {-infinity<T>, 0, infinity<T>};
  const Span<const T> longest = *std::ranges::max_element(lists, {}, &Span<const T>::size);
  const auto each = std::max<std::size_t>(longest.size() * points_in_task / points, 256);
  std::vector<std::vector<T>> slices(ceil_div(longest.size(), each));
  for_each_stretch(0, longest.size(), each, [&](auto slice, std::size_t begin, std::size_t end) {
    const T low = begin == 0 ? -infinity<T> : longest[begin];
    const T high = end == longest.size() ? infinity<T> : longest[end];
    std::vector<Span<const T>> parts(lists);
    for (Span<const T>& part : parts) {
      const T* const first = std::lower_bound(part.begin(), part.end(), low);
      part = Span<const T>(first, std::lower_bound(first, part.end(), high) - first);
    }
    slices[slice] = merged<T>({parts.data(), parts.size()});
  });
  std::size_t size = 2;
  for (const std::vector<T>& slice : slices) size += slice.size();
  std::vector<T> grid;
  grid.reserve(size);
  grid.push_back(-infinity<T>);
  for (const std::vector<T>& slice : slices) grid.insert(grid.end(), slice.begin(), slice.end());
  grid.push_back(infinity<T>);
  return grid;
}

/// Calls `f(i)` for things of `points[i]` points. The small ones share the threads. The large ones
/// come one at a time, and may use them all.
template <class F>
void for_each_by_size(const std::vector<std::size_t>& points, const F& f) {
  std::size_t total = 1;
  for (const std::size_t count : points) total += count;
  const std::size_t large = std::max(total / host_threads(), 2 * points_in_task);
  for (std::size_t i = 0; i < points.size(); ++i)
    if (points[i] > large) f(i);
  const std::size_t each = 1 + points.size() * points_in_task / total;
  for_each_stretch(0, points.size(), each, [&](auto, std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i)
      if (points[i] <= large) f(i);
  });
}

}  // namespace

template <TableNumber T>
UnionGrids<T>::UnionGrids(const std::string& label, const MixtureOutline<T>& outline,
                          std::size_t point_bytes, std::size_t most_bytes) {
  const auto require_room = [&](std::size_t points) {
    if (points <= std::min(most_bytes / point_bytes, most_points)) return;
    fail("summing \"", label, "\" in advance needs at least ", points, " points, or ",
         points * point_bytes, " bytes; the limits are ", most_points, " points and ", most_bytes,
         " bytes. Give presum a larger limit, sum fewer mixtures, or use a theca::Batch.");
  };
  std::vector<std::vector<T>> corners(outline.first_cells.size());
  const std::size_t each = 1 + corners.size() * points_in_task / (outline.x.size() + 1);
  for_each_stretch(0, corners.size(), each, [&](auto, std::size_t begin, std::size_t end) {
    for (std::size_t t = begin; t < end; ++t)
      corners[t] = corners_of(outline, outline.first_cells[t].first);
  });

  const std::size_t mixtures = outline.offsets.empty() ? 0 : outline.offsets.size() - 1;
  std::vector<std::size_t> listed(mixtures);  // the corners of all of a mixture's tables
  offsets.push_back(0);
  std::size_t least_points = 0;
  for (const bool curved : {true, false})
    for (std::size_t m = 0; m < mixtures; ++m) {
      std::size_t longest = 0;
      for (std::size_t k = outline.offsets[m]; k < outline.offsets[m + 1]; ++k) {
        const std::vector<T>& table = corners[outline.terms[k].table];
        if (table.empty() != curved) continue;
        sources.push_back(static_cast<std::uint32_t>(k));
        longest = std::max(longest, table.size());
        listed[m] += table.size();
      }
      if (!curved) most_terms = std::max(most_terms, sources.size() - offsets.back());
      offsets.push_back(sources.size());
      least_points += longest;
    }
  require_room(least_points);

  grids_.resize(mixtures);
  std::atomic<std::size_t> points = 0;
  for_each_by_size(listed, [&](std::size_t m) {
    require_room(points);
    std::vector<Span<const T>> lists;
    for (std::size_t k = offsets[mixtures + m]; k < offsets[mixtures + m + 1]; ++k) {
      const std::vector<T>& table = corners[outline.terms[sources[k]].table];
      lists.emplace_back(table.data(), table.size());
    }
    grids_[m] = union_grid(lists, listed[m]);
    require_room(points += grids_[m].size());
  });
  starts.push_back(0);
  for (const std::vector<T>& grid : grids_) {
    x.append(grid.data(), grid.size());
    starts.push_back(static_cast<std::uint32_t>(starts.back() + grid.size()));
  }

  entries_.resize(mixtures);
  indices.resize(mixtures);
  for_each_by_size(listed, [&](std::size_t m) {
    const Knots<T> knots{&grids_[m][1], grids_[m].size() - 2, 1, starts[m]};
    const IndexBuilder<T> builder({&knots, 1}, cells_alone(knots.size));
    indices[m].shape = builder.shape();
    entries_[m].resize(builder.size());
    builder.write(entries_[m].data());
  });
  for (std::size_t m = 0; m < mixtures; ++m) {
    indices[m].first_entry = entries.bytes() / sizeof(IndexEntry);
    entries.append(entries_[m].data(), entries_[m].size());
  }
}

template class UnionGrids<float>;
template class UnionGrids<double>;

}  // namespace theca::detail
