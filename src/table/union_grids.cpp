// Merges the grids of each mixture's tables.

#include <theca/core/error.hpp>
#include <theca/table/union_grids.hpp>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include "core/threads.hpp"
#include "table/index_builder.hpp"
#include "table/upload.hpp"

namespace theca::detail {
namespace {

/// A thread merges at least so many points of small mixtures, and takes so many of anything else.
constexpr std::size_t points_in_merge = 1 << 10, points_in_task = 1 << 15;

/// The x between which a table is linear; none if it is curved. `start` is its -infinity. They are
/// the table's own x, unless it jumps: then they are kept in `corners`.
template <TableNumber T>
Span<const T> corners_of(const MixtureOutline<T>& outline, std::size_t start,
                         std::vector<T>& corners) {
  const auto rule = [&](std::size_t i) {
    return i < outline.rules.size() ? outline.rules[i] : Rule::linear;
  };
  const Span<const T> x = outline.x;
  const auto jumps_at = [&](std::size_t i) {
    return x[i + 1] == x[i] || rule(i - 1) == Rule::histogram;
  };
  std::size_t end = start;
  bool jumps = false;
  for (; x[end] != infinity<T>; ++end) {
    if (!is_straight(rule(end))) return {};
    jumps |= end > start && jumps_at(end);
  }
  if (!jumps) return x.subspan(start + 1, end - start - 1);
  corners.reserve(end - start);
  for (std::size_t i = start + 1; i < end; ++i) {
    if (x[i] == x[i - 1]) continue;
    if (jumps_at(i))
      if (const T before = just_below(x[i]); before > x[i - 1]) corners.push_back(before);
    corners.push_back(x[i]);
  }
  return {corners.data(), corners.size()};
}

/// Each x of some sorted lists, once and in order. There is a list. The result is that list, or in
/// `room`. Both that and `spare` can hold all the x.
template <TableNumber T>
Span<const T> merged(Span<const Span<const T>> lists, T* room, T* spare) {
  if (lists.size() == 1) return lists[0];
  const std::size_t half = lists.size() / 2;
  const Span<const T> left = merged(lists.subspan(0, half), spare, room);
  const Span<const T> right =
      merged(lists.subspan(half, lists.size() - half), spare + left.size(), room);
  std::size_t l = 0, r = 0;
  T* out = room;
  while (l < left.size() && r < right.size()) {  // std::set_union, less its mispredicted branches
    const T p = left[l], q = right[r];
    *out++ = std::min(p, q);
    l += p <= q;
    r += q <= p;
  }
  for (; l < left.size(); ++l) *out++ = left[l];
  for (; r < right.size(); ++r) *out++ = right[r];
  return {room, static_cast<std::size_t>(out - room)};
}

/// The x of `lists` in [low, high), merged, with the infinities that those bounds are.
template <TableNumber T>
std::vector<T> slice_of(std::vector<Span<const T>> lists, T low, T high) {
  std::size_t size = 0;
  for (Span<const T>& list : lists) {
    const T* const first = std::lower_bound(list.begin(), list.end(), low);
    list = Span<const T>(first, std::lower_bound(first, list.end(), high) - first);
    size += list.size();
  }
  const auto room = std::make_unique_for_overwrite<T[]>(2 * size);
  const Span<const T> x = merged<T>({lists.data(), lists.size()}, room.get(), room.get() + size);
  std::vector<T> slice;
  slice.reserve(x.size() + 2);
  if (low == -infinity<T>) slice.push_back(low);
  slice.insert(slice.end(), x.begin(), x.end());
  if (high == infinity<T>) slice.push_back(high);
  return slice;
}

/// Those x between the two infinities. Threads take slices of x, cut at the longest list's points.
template <TableNumber T>
std::vector<T> union_grid(std::vector<Span<const T>> lists, std::size_t points) {
  if (lists.empty()) return {-infinity<T>, 0, infinity<T>};
  if (points <= points_in_task) return slice_of(std::move(lists), -infinity<T>, infinity<T>);
  const Span<const T> longest = *std::ranges::max_element(lists, {}, &Span<const T>::size);
  const auto each = std::max<std::size_t>(longest.size() * points_in_task / points, 256);
  std::vector<std::vector<T>> slices(ceil_div(longest.size(), each));
  for_each_stretch(0, longest.size(), each, [&](auto slice, std::size_t begin, std::size_t end) {
    slices[slice] = slice_of(lists, begin == 0 ? -infinity<T> : longest[begin],
                             end == longest.size() ? infinity<T> : longest[end]);
  });
  std::size_t size = 0;
  for (const std::vector<T>& slice : slices) size += slice.size();
  std::vector<T> grid;
  grid.reserve(size);
  prefer_huge_pages(grid.data(), size * sizeof(T));
  for (const std::vector<T>& slice : slices) grid.insert(grid.end(), slice.begin(), slice.end());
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
  const std::size_t each = 1 + points.size() * points_in_merge / total;
  for_each_stretch(0, points.size(), each, [&](auto, std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i)
      if (points[i] <= large) f(i);
  });
}

/// Writes the grids and an index of each. `listed` is as for `for_each_by_size`.
template <TableNumber T>
void write_indexed(Stream& stream, const std::vector<std::vector<T>>& grids,
                   const std::vector<std::size_t>& listed, const UnionGrids& to) {
  Pieces x(grids.size()), all_entries(grids.size());
  std::vector<std::uint32_t> starts(grids.size() + 1);
  for (std::size_t m = 0; m < grids.size(); ++m) {
    x.append(grids[m].data(), grids[m].size());
    starts[m + 1] = static_cast<std::uint32_t>(x.bytes() / sizeof(T));
  }

  std::vector<std::vector<RawBytes>> entries(grids.size());
  std::vector<GridIndex<T>> indices(grids.size());
  for_each_by_size(listed, [&](std::size_t m) {
    const Knots<T> knots{&grids[m][1], static_cast<std::uint32_t>(grids[m].size() - 2), starts[m]};
    const IndexBuilder<T> builder(lone_grid(knots), cells_alone(knots.size));
    indices[m].shape = builder.shape();
    entries[m] = raw_bytes(builder.size() * sizeof(IndexEntry));
    builder.write(reinterpret_cast<IndexEntry*>(entries[m].data()));
  });
  for (std::size_t m = 0; m < grids.size(); ++m) {
    indices[m].first_entry = all_entries.bytes() / sizeof(IndexEntry);
    all_entries.append(entries[m].data(), entries[m].size());
  }
  x.upload(stream, to.x);
  upload(stream, to.starts, starts);
  all_entries.upload(stream, to.entries);
  upload(stream, to.indices, indices);
}

}  // namespace

template <TableNumber T>
std::size_t write_union_grids(Stream& stream, const std::string& label,
                              const MixtureOutline<T>& outline, std::size_t point_bytes,
                              std::size_t most_bytes, const UnionGrids& to) {
  const auto require_room = [&](std::size_t points) {
    if (points <= std::min(most_bytes / point_bytes, most_points)) return;
    fail("summing \"", label, "\" in advance needs at least ", points, " points, or ",
         points * point_bytes, " bytes; the limits are ", most_points, " points and ", most_bytes,
         " bytes. Give presum a larger limit, sum fewer mixtures, or use a theca::Batch.");
  };
  std::vector<Span<const T>> corners(outline.first_cells.size());
  std::vector<std::vector<T>> with_jumps(corners.size());
  const std::size_t each = 1 + corners.size() * points_in_task / (outline.x.size() + 1);
  for_each_stretch(0, corners.size(), each, [&](auto, std::size_t begin, std::size_t end) {
    for (std::size_t t = begin; t < end; ++t)
      corners[t] = corners_of(outline, outline.first_cells[t].first, with_jumps[t]);
  });

  const std::size_t mixtures = outline.offsets.empty() ? 0 : outline.offsets.size() - 1;
  std::vector<std::size_t> listed(mixtures);  // the corners of all of a mixture's tables
  std::vector<std::size_t> offsets{0};
  std::vector<std::uint32_t> sources;
  offsets.reserve(2 * mixtures + 1);
  sources.reserve(outline.terms.size());
  std::size_t least_points = 0, most_terms = 0;
  for (const bool curved : {true, false})
    for (std::size_t m = 0; m < mixtures; ++m) {
      std::size_t longest = 0;
      for (std::size_t k = outline.offsets[m]; k < outline.offsets[m + 1]; ++k) {
        const Span<const T> table = corners[outline.terms[k].table];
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

  std::vector<std::vector<T>> grids(mixtures);
  std::atomic<std::size_t> points = 0;
  for_each_by_size(listed, [&](std::size_t m) {
    require_room(points);
    const std::size_t first = offsets[mixtures + m];
    std::vector<Span<const T>> lists(offsets[mixtures + m + 1] - first);
    for (std::size_t k = 0; k < lists.size(); ++k)
      lists[k] = corners[outline.terms[sources[first + k]].table];
    grids[m] = union_grid(std::move(lists), listed[m]);
    require_room(points += grids[m].size());
  });
  write_indexed(stream, grids, listed, to);
  if (offsets[mixtures] > 0) {
    upload(stream, to.offsets, offsets);
    upload(stream, to.sources, sources);
  }
  return most_terms;
}

template std::size_t write_union_grids(Stream&, const std::string&, const MixtureOutline<float>&,
                                       std::size_t, std::size_t, const UnionGrids&);
template std::size_t write_union_grids(Stream&, const std::string&, const MixtureOutline<double>&,
                                       std::size_t, std::size_t, const UnionGrids&);

}  // namespace theca::detail
