#pragma once
// The grids on which mixtures are summed in advance. They do not depend on the weights.

#include <theca/core/span.hpp>
#include <theca/table/room.hpp>
#include <theca/table/sum.hpp>

#include <cstddef>
#include <cstdint>
#include <string>

namespace theca::detail {

/// A set's points and its mixtures, where the host can read them.
template <TableNumber T>
struct MixtureOutline {
  Span<const T> x;  ///< of every point, those at infinity too
  Span<const Rule> rules;
  Span<const IndexEntry> first_cells;  ///< of each table, which tell where its points start
  Span<const std::size_t> offsets;
  Span<const Term<T>> terms;
};

/// Where the index of one mixture's grid is.
template <TableNumber T>
struct alignas(16) GridIndex {
  IndexShape<T> shape;
  std::uint64_t first_entry;
};

/// For each of M mixtures, a grid between whose points the sum of its straight tables is linear.
/// A jump has a point at the number just before it. The other tables are curved.
struct UnionGrids {
  Room x;        ///< all the grids, each between -infinity and +infinity
  Room starts;   ///< of each grid in x, and the end
  Room entries;  ///< of all their indexes
  Room indices;  ///< a GridIndex for each
  /// Only if a term is curved, 2M lists: each mixture's curved terms, then its straight terms.
  Room offsets;
  Room sources;  ///< the position of each of those in the mixtures
};

/// Writes those, and gives the most straight terms that one mixture has.
/// Throws if the points, at `point_bytes` each, would take over `most_bytes`.
template <TableNumber T>
std::size_t write_union_grids(Stream& stream, const std::string& label,
                              const MixtureOutline<T>& outline, std::size_t point_bytes,
                              std::size_t most_bytes, const UnionGrids& to);

}  // namespace theca::detail
