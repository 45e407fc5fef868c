#pragma once

#include <theca/core/kokkos.hpp>
#include <theca/core/team.hpp>
#include <theca/dict/build/records.hpp>
#include <theca/dict/build/tile.hpp>

#include <cstddef>

namespace theca::detail {

/// Moves each tile's records to their bins, one contiguous run a bin. `plan.route(tile)` gives the
/// tile's `range`, and the place of a run as `place(bin, reserve(bin, length), length)`: the two
/// steps let other work hide the wait for memory.
template <ExecutionSpace Exec, class Word, class Source, class Plan>
struct Scatter {
  using Team = TileTeam<Exec, Word>;
  static constexpr unsigned room = TileScratch<Team, Word>::room;
  static constexpr unsigned own_bins = most_bins / Team::size;

  struct Scratch {
    TileScratch<Team, Word> tile;
    std::size_t shift[most_bins];  // from a position in the tile to its place in the target
  };

  Source source;
  Record<Word>* target;
  Plan plan;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const auto route = plan.route(team.index);
    const unsigned count = route.range.count;
    if (count == 0) return;
    Tile<Team, Word> tile(team, scratch.tile, count);
    tile.load(source, route.range.first);
    const auto bin_of = [&](Word code) { return plan.bin_of(code); };
    if constexpr (Plan::stable)
      tile.order_stably(plan.bins(), bin_of);
    else
      tile.order(plan.bins(), bin_of);

    const auto for_runs = [&](const auto& f) {
      for (unsigned k = 0, bin = team.rank; k < own_bins && bin < plan.bins(); ++k, ++bin) {
        const unsigned start = scratch.tile.bin_start[bin];
        const unsigned length = scratch.tile.bin_start[bin + 1] - start;
        if (length > 0) f(k, bin, start, length);
      }
    };
    std::size_t reserved[own_bins] = {};
    for_runs([&](unsigned k, unsigned bin, unsigned, unsigned length) {
      reserved[k] = route.reserve(bin, length);
    });
    THECA_UNROLL
    for (unsigned from = 0; from < tile_size; from += room) {
      if (from > 0) team.barrier();
      tile.for_own([&](unsigned item, unsigned) {
        const unsigned at = tile.positions[item] - from;
        if (at < room) scratch.tile.records[at] = {tile.codes[item], tile.payloads[item]};
      });
      if (from == 0)
        for_runs([&](unsigned k, unsigned bin, unsigned start, unsigned length) {
          scratch.shift[bin] = route.place(bin, reserved[k], length) - start;
        });
      team.barrier();
      if (count > from) write(team, scratch, from, count - from);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void write(const Team& team, const Scratch& scratch, unsigned from,
                                         unsigned left) const {
    const auto write_one = [&](unsigned at) {
      const Record<Word> record = scratch.tile.records[at];
      target[scratch.shift[plan.bin_of(record.code)] + from + at] = record;
    };
    if (left >= room) {
      THECA_UNROLL
      for (unsigned k = 0; k < room / Team::size; ++k) write_one(k * Team::size + team.rank);
    } else {
      for (unsigned at = team.rank; at < left; at += Team::size) write_one(at);
    }
  }
};

template <ExecutionSpace Exec, class Word, class Source, class Plan>
void scatter(const Exec& exec, std::size_t tiles, const Source& source, Record<Word>* target,
             const Plan& plan) {
  launch_teams("theca::dict::scatter", exec, tiles,
               Scatter<Exec, Word, Source, Plan>{source, target, plan});
}

}  // namespace theca::detail
