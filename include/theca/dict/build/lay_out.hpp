#pragma once
// Gives the cells of a part their slots: each follows the one before, or moves to the next bucket.

#include <theca/core/bits.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/team.hpp>
#include <theca/dict/packed_table.hpp>

#include <cstddef>
#include <cstdint>

namespace theca::detail {

/// A part is the codes of a few directory lines; fewer, if it is a small table's only one. The most
/// is 6.7 standard deviations over the mean.
inline constexpr unsigned part_lines = 11, part_mean = 1530, part_most = 1792;

/// The buckets that `codes` codes in `parts` parts are given. It leaves room for the usual gaps.
KOKKOS_INLINE_FUNCTION constexpr std::size_t buckets_for(std::size_t codes, std::size_t parts = 1) {
  return codes == 0 ? 0 : codes * 303 / 1000 + parts * (part_lines * 3 / bucket_slots + 2);
}

/// A cell's codes and where they go, in one word that starts as their count.
struct Cell {
  unsigned bits;

  KOKKOS_FUNCTION unsigned count() const { return bits & 0xffff; }
  KOKKOS_FUNCTION unsigned first_slot() const { return bits >> 17; }
  /// 1 if earlier cells have filled the bucket that the directory names for it.
  KOKKOS_FUNCTION unsigned is_late() const { return bits >> 16 & 1; }
  KOKKOS_FUNCTION Cell shifted(unsigned slots) const { return {bits + (slots << 17)}; }
};

/// Eight cells, which make one byte of a directory line.
struct alignas(16) CellChunk {
  static constexpr unsigned size = 8, per_line = DirectoryLine::cells / size;
  Cell at[size];
};

/// The next free slot of a line, and the end of the bucket that the directory has reached.
struct LineCursor {
  unsigned next = 0, bucket_end = bucket_slots;

  /// Places a chunk, leaving no gap wider than `widest_gap`. Gives a bit for each cell that moves.
  KOKKOS_FORCEINLINE_FUNCTION unsigned place(CellChunk& chunk, unsigned widest_gap) {
    unsigned moves = 0;
    for (unsigned k = 0; k < CellChunk::size; ++k) {
      const unsigned count = chunk.at[k].count();
      const bool moves_on = next + min_of(count, widest_gap + 1) > bucket_end;
      next = max_of(next, select(moves_on, bucket_end, 0));
      bucket_end = select(moves_on, bucket_end + bucket_slots, bucket_end);
      moves |= select(moves_on, 1U << k, 0);
      chunk.at[k] = {next << 17 | select(next >= bucket_end, 1U << 16, 0) | count};
      next += count;
    }
    return moves;
  }
};

/// Lives in team scratch. Slots are counted from the start of their line.
template <class Team>
struct PartLayout {
  CellChunk chunks[part_lines * CellChunk::per_line];
  DirectoryLine lines[part_lines];  // with buckets counted from the start of the part
  typename Team::ScanScratch scan;

  KOKKOS_FUNCTION Cell& cell(unsigned c) { return reinterpret_cast<Cell*>(chunks)[c]; }

  /// Places the counted cells of `count` lines, and gives the buckets used. If the gaps do not fit
  /// the room, they are made smaller, and more cells spill; with no gaps at all, the cells always
  /// fit.
  KOKKOS_FORCEINLINE_FUNCTION unsigned place(const Team& team, unsigned count, unsigned room) {
    for (unsigned widest_gap = bucket_slots - 1;; --widest_gap) {
      place_lines(team, count, widest_gap);
      team.barrier();
      const unsigned used = team.scan(
          count, scan, [&](unsigned line) { return lines[line].first_bucket; },
          [&](unsigned line, unsigned first) { lines[line].first_bucket = first; });
      team.barrier();
      if (used <= room) return used;
    }
  }

 private:
  /// Leaves each line's number of buckets in its `first_bucket`.
  KOKKOS_FORCEINLINE_FUNCTION void place_lines(const Team& team, unsigned count,
                                               unsigned widest_gap) {
    if constexpr (Team::size == 1) {
      for (unsigned line = 0; line < count; ++line) {
        LineCursor cursor;
        for (unsigned k = 0; k < CellChunk::per_line; ++k) place_chunk(line, k, cursor, widest_gap);
      }
    } else {
      constexpr unsigned group = 16;  // lanes for each line
      if (team.warp() * Team::lanes >= count * group) return;
      const unsigned line = team.rank / group, k = team.rank % group;
      const bool has_chunk = line < count && k < CellChunk::per_line;
      const CellChunk own = has_chunk ? chunks[line * CellChunk::per_line + k] : CellChunk{};
      // Each lane guesses how full its first bucket is, and repeats until that agrees with the lane
      // before. A wrong guess is soon forgotten, so it takes a few rounds and not one a chunk.
      unsigned taken = 0, advance = 0;
      for (bool agrees = false; team.ballot(!agrees) != 0;) {
        LineCursor cursor{taken};
        CellChunk trial = own;
        cursor.place(trial, widest_gap);
        advance = cursor.bucket_end - bucket_slots;
        const unsigned left = team.shuffle(cursor.next - advance, team.lane() - 1);
        agrees = k == 0 || !has_chunk || left == taken;
        if (!agrees) taken = left;
      }
      unsigned through = advance;
      for (unsigned step = 1; step < group; step *= 2)
        through += select(k >= step, team.shuffle(through, team.lane() - step), 0);
      LineCursor cursor{through - advance + taken, through - advance + bucket_slots};
      if (has_chunk) place_chunk(line, k, cursor, widest_gap);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void place_chunk(unsigned line, unsigned k, LineCursor& cursor,
                                               unsigned widest_gap) {
    CellChunk chunk = chunks[line * CellChunk::per_line + k];
    reinterpret_cast<std::uint8_t*>(lines + line)[k] = cursor.place(chunk, widest_gap);
    chunks[line * CellChunk::per_line + k] = chunk;
    if (k + 1 == CellChunk::per_line)
      lines[line].first_bucket = ceil_div(cursor.next, bucket_slots);
  }
};

}  // namespace theca::detail
