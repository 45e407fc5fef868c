// Merges the grids of each mixture's tables.

#include <theca/core/error.hpp>
#include <theca/table/union_grids.hpp>

#include <algorithm>
#include <cmath>
#include <iterator>

namespace theca::detail {
namespace {

/// For each table, the x between which it is linear; none for a table that is curved.
template <TableNumber T>
std::vector<std::vector<T>> corners_of_tables(const MixtureOutline<T>& outline) {
  const auto rule = [&](std::size_t i) {
    return outline.rules.empty() ? Rule::linear : outline.rules[i];
  };
  const std::vector<T>& x = outline.x;
  std::vector<std::vector<T>> tables;
  for (std::size_t i = 0; i < x.size(); ++i) {  // each round starts at a table's -infinity
    std::vector<T>& corners = tables.emplace_back();
    bool straight = is_straight(rule(i));
    for (++i; x[i] != infinity<T>; ++i) {
      straight = straight && is_straight(rule(i));
      if (x[i] == x[i - 1]) continue;
      const T just_before = std::nextafter(x[i], -infinity<T>);
      const bool jumps = x[i + 1] == x[i] || rule(i - 1) == Rule::histogram;
      if (jumps && just_before > x[i - 1]) corners.push_back(just_before);
      corners.push_back(x[i]);
    }
    if (!straight) corners.clear();
  }
  return tables;
}

/// Each x of some sorted lists, once and in order.
template <TableNumber T>
std::vector<T> merged(Span<const std::vector<T>* const> lists) {
  if (lists.empty()) return {T{0}};
  if (lists.size() == 1) return *lists[0];
  const std::size_t half = lists.size() / 2;
  const std::vector<T> left = merged(lists.subspan(0, half));
  const std::vector<T> right = merged(lists.subspan(half, lists.size() - half));
  std::vector<T> both;
  both.reserve(left.size() + right.size());
  std::set_union(left.begin(), left.end(), right.begin(), right.end(), std::back_inserter(both));
  return both;
}

}  // namespace

template <TableNumber T>
UnionGrids<T> build_union_grids(const std::string& label, const MixtureOutline<T>& outline,
                                std::size_t point_bytes, std::size_t most_bytes) {
  const std::vector<std::vector<T>> corners = corners_of_tables(outline);
  const std::size_t mixtures = outline.offsets.empty() ? 0 : outline.offsets.size() - 1;
  const auto require_room = [&](std::size_t points) {
    if (points <= std::min(most_bytes / point_bytes, most_points)) return;
    fail("summing \"", label, "\" in advance needs at least ", points, " points, or ",
         points * point_bytes, " bytes; the limits are ", most_points, " points and ", most_bytes,
         " bytes. Give presum a larger limit, sum fewer mixtures, or use a theca::Batch.");
  };

  UnionGrids<T> grids;
  grids.offsets.push_back(0);
  std::size_t least_points = 0;
  for (const bool curved : {true, false})
    for (std::size_t m = 0; m < mixtures; ++m) {
      std::size_t longest = 0;
      for (std::uint32_t k = outline.offsets[m]; k < outline.offsets[m + 1]; ++k) {
        const std::vector<T>& table = corners[outline.tables[k]];
        if (table.empty() != curved) continue;
        grids.sources.push_back(k);
        longest = std::max(longest, table.size());
      }
      grids.offsets.push_back(static_cast<std::uint32_t>(grids.sources.size()));
      least_points += longest;
    }
  require_room(least_points);

  grids.starts.push_back(0);
  for (std::size_t m = 0; m < mixtures; ++m) {
    std::vector<const std::vector<T>*> lists;
    for (std::uint32_t k = grids.offsets[mixtures + m]; k < grids.offsets[mixtures + m + 1]; ++k)
      lists.push_back(&corners[outline.tables[grids.sources[k]]]);
    const std::vector<T> x = merged<T>({lists.data(), lists.size()});
    const std::size_t start = grids.x.size();
    require_room(start + x.size() + 2);
    grids.x.push_back(-infinity<T>);
    grids.x.insert(grids.x.end(), x.begin(), x.end());
    grids.x.push_back(infinity<T>);
    grids.starts.push_back(static_cast<std::uint32_t>(grids.x.size()));
    const Knots<T> knots{&grids.x[start + 1], x.size(), 1, static_cast<std::uint32_t>(start)};
    const std::size_t first_entry = grids.entries.size();
    grids.indices.push_back(
        {build_index<T>({knots}, cells_per_knot_alone, grids.entries), first_entry});
  }
  return grids;
}

template UnionGrids<float> build_union_grids(const std::string&, const MixtureOutline<float>&,
                                             std::size_t, std::size_t);
template UnionGrids<double> build_union_grids(const std::string&, const MixtureOutline<double>&,
                                              std::size_t, std::size_t);

}  // namespace theca::detail
