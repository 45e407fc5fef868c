#pragma once
// The grids on which mixtures are summed in advance. They do not depend on the weights.

#include <theca/table/sum.hpp>
#include <theca/table/upload.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace theca::detail {

/// A host copy of a set's points, and of its mixtures.
template <TableNumber T>
struct MixtureOutline {
  std::vector<T> x;  ///< of every point, those at infinity too
  std::vector<Rule> rules;
  std::vector<IndexEntry> first_cells;  ///< of each table, which tell where its points start
  std::vector<std::size_t> offsets;
  std::vector<Term<T>> terms;
};

/// Where the index of one mixture's grid is.
template <TableNumber T>
struct alignas(16) GridIndex {
  IndexShape<T> shape;
  std::uint64_t first_entry;
};

/// For each of M mixtures, a grid between whose points the sum of its straight tables is linear.
/// A jump has a point at the number just before it. The other tables are curved.
template <TableNumber T>
class UnionGrids {
 public:
  /// Throws if the points, at `point_bytes` each, would take over `most_bytes`.
  UnionGrids(const std::string& label, const MixtureOutline<T>& outline, std::size_t point_bytes,
             std::size_t most_bytes);
  UnionGrids(const UnionGrids&) = delete;
  UnionGrids& operator=(const UnionGrids&) = delete;

  Pieces x;                           ///< all the grids, each between -infinity and +infinity
  std::vector<std::uint32_t> starts;  ///< of each grid in x, and the end
  Pieces entries;
  std::vector<GridIndex<T>> indices;
  /// 2M lists: each mixture's curved terms, then each one's straight terms.
  std::vector<std::size_t> offsets;
  std::vector<std::uint32_t> sources;  ///< the position of each of those in the mixtures
  std::size_t most_terms = 0;          ///< that are straight, in one mixture

 private:
  std::vector<std::vector<T>> grids_;
  std::vector<std::vector<IndexEntry>> entries_;
};

}  // namespace theca::detail
