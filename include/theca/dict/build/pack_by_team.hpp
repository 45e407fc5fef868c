#pragma once

#include <theca/core/bits.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/team.hpp>
#include <theca/dict/build/lay_out.hpp>
#include <theca/dict/build/pack_job.hpp>
#include <theca/dict/build/records.hpp>
#include <theca/dict/packed_table.hpp>

#include <cstddef>
#include <cstdint>

namespace theca::detail {

/// A GPU's team stages its part by cell, and ranks each code among the few of its cell.
template <ExecutionSpace Exec, class Word, class Source, class Parts>
struct PackByTeam : PackJob<Word, Source, Parts> {
  using Team = detail::Team<Exec, few_parts, 4>;
  static constexpr unsigned items = part_most / Team::size;
  static constexpr unsigned most_slots = buckets_for(part_most) * bucket_slots;
  static constexpr unsigned spare = 0x7fff, spilled = 0x8000;

  /// For each slot of a bucket, the staged record that goes there, or `spare`.
  struct alignas(8) Picks {
    std::uint16_t at[bucket_slots];
  };

  struct Scratch {
    Word staged[2][most_slots];  // codes, then payloads
    Picks picks[most_slots / bucket_slots + 1];
    union {
      PartLayout<Team> layout;
      Picks fills[most_slots / bucket_slots];  // the picks as they are written
    };
  };

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const PartRange range = this->parts.range(team.index);
    const unsigned room = buckets_for(range.count), lines = this->lines;
    const unsigned base = this->take_room(team, scratch.layout, room);
    if (range.count > part_most) return this->fail(team);
    const auto count = static_cast<unsigned>(range.count);
    const unsigned own_lines = min_of(lines, part_lines);

    Word codes[items], payloads[items];
    Team::reset(codes);
    Team::reset(payloads);
    for_own(team, count, [&](unsigned item, unsigned i) {
      const Record<Word> record = this->source(range.first + i);
      codes[item] = record.code;
      payloads[item] = record.payload;
    });
    PartLayout<Team>& layout = scratch.layout;
    for (unsigned c = team.rank; c < own_lines * CellChunk::per_line; c += Team::size)
      layout.chunks[c] = {};
    for (unsigned b = team.rank; b <= room; b += Team::size)
      scratch.picks[b] = {{spare, spare, spare, spare}};
    team.barrier();

    unsigned tags[items];  // the line, the cell, and a number within the cell
    Team::reset(tags);
    for_own(team, count, [&](unsigned item, unsigned) {
      const Share share(codes[item], lines);
      const unsigned line = share.part - team.index * part_lines;
      const unsigned cell = line * DirectoryLine::cells + share.cell();
      tags[item] = line << 28 | cell << 16 | team.fetch_add(layout.cell(cell).bits, 1);
    });
    team.barrier();
    const unsigned used = layout.place(team, own_lines, room);
    this->write_lines(team, layout, own_lines, base, used);

    Cell cells[items];
    Team::reset(cells);
    for_own(team, count, [&](unsigned item, unsigned) {
      cells[item] = layout.cell(tags[item] >> 16 & 0xfff)
                        .shifted(layout.lines[tags[item] >> 28].first_bucket * bucket_slots);
      tags[item] &= 0xffff;
      scratch.staged[0][cells[item].first_slot() + tags[item]] = codes[item];
      scratch.staged[1][cells[item].first_slot() + tags[item]] = payloads[item];
    });
    team.barrier();
    bool repeats = false;
    for_own(team, count, [&](unsigned item, unsigned) {
      repeats |= !pick(scratch, codes[item], cells[item], tags[item]);
    });
    if (team.barrier_count(repeats) != 0) return this->fail(team);
    for (unsigned b = team.rank; b < room; b += Team::size)
      scratch.fills[b] = fill(scratch, b, used);
    team.barrier();
    write_buckets(team, scratch, this->buckets + base, room);
  }

  /// Calls `f(item, index in the part)` for this thread's share of `count` records.
  template <class F>
  KOKKOS_FORCEINLINE_FUNCTION static void for_own(const Team& team, unsigned count, const F& f) {
    const auto visit = [&](unsigned sure) {
      THECA_UNROLL
      for (unsigned item = 0; item < (Team::size == 1 ? count : items); ++item) {
        const unsigned i = item * Team::size + team.rank;
        if (item < sure || i < count) f(item, i);
      }
    };
    // Nearly every part has this many items for each thread. Without a branch between them, they
    // wait for memory together.
    constexpr unsigned usual = part_mean / Team::size;
    if (Team::size > 1 && count / Team::size >= usual)
      visit(usual);
    else
      visit(0);
  }

  /// Gives a staged record the slot that its code's rank in the cell earns, if no other has the
  /// code.
  KOKKOS_FORCEINLINE_FUNCTION static bool pick(Scratch& scratch, Word code, Cell cell,
                                               unsigned number) {
    const Word* const mates = scratch.staged[0] + cell.first_slot();
    unsigned below = 0, above = 0;
    const auto compare = [&](Word mate) {
      below += mate < code;
      above += mate > code;
    };
    // Few cells hold more than a bucket, so a fixed number of steps spares most branches.
    for (unsigned k = 0; k < bucket_slots; ++k) {
      const bool is_mate = (k < cell.count()) & (k != number);
      compare(is_mate ? mates[k] : code);
    }
    THECA_NO_UNROLL
    for (unsigned k = bucket_slots; k < cell.count(); ++k) compare(mates[k]);
    const unsigned slot = cell.first_slot() + below;
    const bool is_spill = (slot % bucket_slots == 0) & (below + cell.is_late() > 0);
    const bool is_alone = below + above + 1 == cell.count();
    if (is_alone)
      reinterpret_cast<std::uint16_t*>(scratch.picks)[slot] =
          (cell.first_slot() + number) | select(is_spill, spilled, 0);
    return is_alone;
  }

  /// A bucket's picks, with its spare slots filled and its spill marked.
  KOKKOS_FORCEINLINE_FUNCTION static Picks fill(const Scratch& scratch, unsigned bucket,
                                                unsigned used) {
    Picks picks = scratch.picks[min_of(bucket, used - 1)];
    picks.at[0] &= ~spilled;
    for (unsigned k = 1; k < bucket_slots; ++k)
      picks.at[k] = select<unsigned>(picks.at[k] == spare, picks.at[k - 1], picks.at[k]);
    if (bucket >= used) return {{picks.at[3], picks.at[3], picks.at[3], picks.at[3]}};
    if ((scratch.picks[bucket + 1].at[0] & spilled) == 0) return picks;
    return {{picks.at[1], picks.at[0], picks.at[2], picks.at[3]}};
  }

  /// Each thread writes 16 bytes at a time.
  KOKKOS_FORCEINLINE_FUNCTION static void write_buckets(const Team& team, const Scratch& scratch,
                                                        PackedBucket<Word>* to, unsigned room) {
    constexpr unsigned width = 16 / sizeof(Word), per_column = bucket_slots / width;
    struct alignas(16) Piece {
      Word words[width];
    };
    for (unsigned i = team.rank; i < room * 2 * per_column; i += Team::size) {
      const std::uint16_t* const from =
          scratch.fills[i / (2 * per_column)].at + i % per_column * width;
      Piece piece;
      for (unsigned k = 0; k < width; ++k)
        piece.words[k] = scratch.staged[i / per_column % 2][from[k]];
      reinterpret_cast<Piece*>(to)[i] = piece;
    }
  }
};

}  // namespace theca::detail
