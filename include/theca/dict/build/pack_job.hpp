#pragma once
// The last step of a build: a team lays out one part of the codes and writes its buckets whole.

#include <theca/core/kokkos.hpp>
#include <theca/dict/build/lay_out.hpp>
#include <theca/dict/packed_table.hpp>

#include <cstddef>
#include <cstdint>

namespace theca::detail {

/// The records of one part. A count over `part_most` makes the build fail.
struct PartRange {
  std::size_t first, count;
};

/// The buckets that each part is given.
template <class Parts>
struct RoomOf {
  Parts parts;
  KOKKOS_FUNCTION std::size_t operator()(std::size_t part) const {
    const std::size_t count = parts.range(part).count;
    return count > part_most ? 0 : buckets_for(count);
  }
};

/// For up to this many parts, a team adds up the room of those before its own, which spares a scan.
inline constexpr unsigned few_parts = 256;

/// Each part is packed into the buckets that follow the room of the parts before it. The result
/// depends only on the set of records. `*failed` is set at a crowded part or a repeated code.
template <class Word, class Source, class Parts>
struct PackJob {
  Source source;
  Parts parts;
  const std::uint32_t* first_bucket;  // null for few parts
  DirectoryLine* directory;
  PackedBucket<Word>* buckets;
  std::uint32_t lines;
  std::uint64_t *bucket_count, *failed;

  /// The first of the team's `room` buckets. The last team also reports where the table ends.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION unsigned take_room(const Team& team, PartLayout<Team>& layout,
                                                 unsigned room) const {
    const unsigned base = first_bucket ? first_bucket[team.index]
                                       : team.scan(team.index, layout.scan, RoomOf<Parts>{parts},
                                                   [](unsigned, unsigned) {});
    if (team.rank == 0 && (team.index + 1) * part_lines >= lines) *bucket_count = base + room;
    return base;
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void write_lines(const Team& team, const PartLayout<Team>& layout,
                                               unsigned own_lines, unsigned base,
                                               unsigned used) const {
    for (unsigned line = team.rank; line < own_lines; line += Team::size) {
      DirectoryLine own = layout.lines[line];
      // A line without codes may point at any bucket, but not past the last.
      own.first_bucket = own.first_bucket < used ? base + own.first_bucket : 0;
      directory[team.index * part_lines + line] = own;
    }
  }

  template <class Team>
  KOKKOS_FUNCTION void fail(const Team& team) const {
    if (team.rank == 0) *failed = 1;
  }
};

}  // namespace theca::detail
