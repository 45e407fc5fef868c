#pragma once

#include <theca/core/bits.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/team.hpp>
#include <theca/dict/build/bin_sort.hpp>
#include <theca/dict/build/lay_out.hpp>
#include <theca/dict/build/pack_job.hpp>
#include <theca/dict/build/records.hpp>
#include <theca/dict/packed_table.hpp>

#include <cstdint>

namespace theca::detail {

/// A CPU's thread sorts its part, so that each bucket gets consecutive records.
template <ExecutionSpace Exec, class Word, class Source, class Parts>
struct PackByThread : PackJob<Word, Source, Parts> {
  using Team = detail::Team<Exec, 1>;
  static constexpr unsigned cell_bins = 4, line_bins = DirectoryLine::cells * cell_bins;

  struct BucketStart {
    std::uint16_t record;  // among the sorted ones
    bool is_spill;         // the directory names an earlier bucket for its cell
  };

  struct Scratch {
    BinSort<Word, part_most, part_lines * line_bins> sort;
    PartLayout<Team> layout;
    BucketStart starts[buckets_for(part_most) + 1];
  };

  void operator()(const Team& team, Scratch& scratch) const {
    const PartRange range = this->parts.range(team.index);
    const unsigned room = buckets_for(range.count);
    const unsigned base = this->take_room(team, scratch.layout, room);
    if (range.count > part_most) return this->fail(team);
    const unsigned count = range.count, own_lines = min_of(this->lines, part_lines);
    const unsigned first_line = team.index * part_lines;
    const auto bin_of = [lines = this->lines, first_line](Word code) -> unsigned {
      const Share share(code, lines);
      return (share.part - first_line) * line_bins +
             (std::uint64_t{share.fraction} * line_bins >> 32);
    };
    scratch.sort.run(
        count, [source = this->source, range](unsigned i) { return source(range.first + i); },
        own_lines * line_bins, bin_of);
    const Record<Word>* const sorted = scratch.sort.sorted;
    for (unsigned i = 1; i < count; ++i)
      if (sorted[i].code == sorted[i - 1].code) return this->fail(team);

    for (unsigned c = 0, start = 0; c < own_lines * DirectoryLine::cells; ++c) {
      const unsigned end = scratch.sort.ends[(c + 1) * cell_bins - 1];
      scratch.layout.cell(c) = {end - start};
      start = end;
    }
    const unsigned used = scratch.layout.place(team, own_lines, room);
    this->write_lines(team, scratch.layout, own_lines, base, used);
    find_starts(scratch, own_lines);
    for (unsigned b = used; b <= room; ++b)
      scratch.starts[b] = {static_cast<std::uint16_t>(count), false};
    write_buckets(scratch, this->buckets + base, room);
  }

  /// To spare a branch, each cell claims the next start of a bucket. If it does not reach that far,
  /// a later cell puts that right.
  static void find_starts(Scratch& scratch, unsigned lines) {
    for (unsigned line = 0, record = 0; line < lines; ++line) {
      BucketStart* const starts = scratch.starts + scratch.layout.lines[line].first_bucket;
      for (unsigned c = 0; c < DirectoryLine::cells; ++c) {
        const Cell cell = scratch.layout.cell(line * DirectoryLine::cells + c);
        unsigned rank = -cell.first_slot() % bucket_slots;
        do {
          starts[(cell.first_slot() + rank) / bucket_slots] = {
              static_cast<std::uint16_t>(record + rank), rank + cell.is_late() > 0};
          rank += bucket_slots;
        } while (rank < cell.count());
        record += cell.count();
      }
    }
  }

  static void write_buckets(const Scratch& scratch, PackedBucket<Word>* to, unsigned room) {
    for (unsigned b = 0; b < room; ++b) {
      const unsigned first = scratch.starts[b].record;
      const auto [end, spills] = scratch.starts[b + 1];
      for (unsigned k = 0; k < bucket_slots; ++k) {
        const unsigned i = first + (k < 2 ? k ^ spills : k);
        const auto [code, payload] = scratch.sort.sorted[min_of(i, end - 1U)];
        to[b].codes[k] = code;
        to[b].payloads[k] = payload;
      }
    }
  }
};

}  // namespace theca::detail
