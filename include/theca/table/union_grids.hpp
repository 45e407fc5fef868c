#pragma once
// The grids on which mixtures are summed in advance. They do not depend on the weights.

#include <theca/table/index.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace theca::detail {

/// A host copy of a set's points, and of which tables its mixtures have.
template <TableNumber T>
struct MixtureOutline {
  std::vector<T> x;         ///< of every point, those at infinity too
  std::vector<Rule> rules;  ///< empty if all are linear
  std::vector<std::uint32_t> offsets;
  std::vector<int> tables;  ///< of every term
};

/// Where the index of one mixture's grid is.
template <TableNumber T>
struct GridIndex {
  IndexShape<T> shape;
  std::uint64_t first_entry;
};

/// For each of M mixtures, a grid between whose points the sum of its straight tables is linear.
/// A jump has a point at the number just before it. The other tables are curved.
template <TableNumber T>
struct UnionGrids {
  std::vector<T> x;                   ///< all the grids, each between -infinity and +infinity
  std::vector<std::uint32_t> starts;  ///< of each grid in x, and the end
  std::vector<IndexEntry> entries;
  std::vector<GridIndex<T>> indices;
  /// 2M lists: each mixture's curved terms, then each one's straight terms.
  std::vector<std::uint32_t> offsets;
  std::vector<std::uint32_t> sources;  ///< the position of each of those in the mixtures
};

/// Throws if the points, at `point_bytes` each, would take over `most_bytes`.
template <TableNumber T>
UnionGrids<T> build_union_grids(const std::string& label, const MixtureOutline<T>& outline,
                                std::size_t point_bytes, std::size_t most_bytes);

}  // namespace theca::detail
