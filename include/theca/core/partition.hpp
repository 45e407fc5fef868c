#pragma once
// The one partition: each tile of records moves to its bins, as one contiguous run a bin.
//
// `source(i)` gives a record and `sink(place, record)` stores one. A plan gives the rest:
//
//     struct Plan {
//       static constexpr bool stable;  // whether a run keeps its order; then it was counted before
//       unsigned bins() const;
//       unsigned bin_of(const Record&) const;
//       Route route(tile) const;
//     };
//
// A route has the tile's `range`, and gives the start of a run as
// `place(bin, reserve(bin, length), length)`. The two steps let other work hide the wait for
// memory.

#include <theca/core/bits.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/team.hpp>
#include <theca/core/tile.hpp>

#include <algorithm>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace theca::detail {

/// A CPU thread can keep more bins in its cache than a GPU's team.
inline constexpr unsigned cpu_bin_bits = 11;

/// The length of the tiles for `size` records. A CPU's are longer, if its threads still get
/// several, and may be as short as `shortest` so that more threads get one.
template <ExecutionSpace Exec>
unsigned tile_length(const Exec& exec, std::size_t size, unsigned shortest = tile_size) {
  if constexpr (TileTeam<Exec, 0>::on_gpu) return tile_size;
  return std::clamp<std::size_t>(size / (4 * exec.concurrency()), shortest, 8 * tile_size);
}

/// In team scratch: a tile's records in each bin.
template <class Team>
using BinSizes = unsigned[Team::on_gpu ? most_bins : 1U << cpu_bin_bits];

/// Counts `bin_of(i)` over the range. All threads call it; a barrier must follow.
template <class Team, class BinOf>
KOKKOS_FORCEINLINE_FUNCTION void count_bins(const Team& team, BinSizes<Team>& sizes, unsigned bins,
                                            TileRange range, const BinOf& bin_of) {
  THECA_NO_UNROLL
  for (unsigned bin = team.rank; bin < bins; bin += Team::size) sizes[bin] = 0;
  if constexpr (Team::size == 1) {
    for (std::size_t i = range.first; i < range.first + range.count; ++i) ++sizes[bin_of(i)];
  } else {
    const Tile<Team> tile(team, range.count);
    unsigned own[Tile<Team>::items] = {};
    tile.for_own([&](unsigned item, unsigned i) { own[item] = bin_of(range.first + i); });
    team.barrier();
    tile.for_own([&](unsigned item, unsigned) { team.fetch_add(sizes[own[item]], 1); });
  }
}

/// The route of a stable plan. Its counters are ordered by bin and then by tile, so that their
/// running sum gives each run its place.
struct CountedRoute {
  TileRange range;
  std::size_t* offsets;  // of the tile's first bin
  std::size_t tiles, base;

  /// Leaves each size one entry further on, as an in-place scan wants it.
  template <class Team>
  KOKKOS_FUNCTION void store(const Team& team, const BinSizes<Team>& sizes, unsigned bins) const {
    THECA_NO_UNROLL
    for (unsigned bin = team.rank; bin < bins; bin += Team::size)
      offsets[bin * tiles + 1] = sizes[bin];
  }
  KOKKOS_FUNCTION std::size_t reserve(unsigned bin, unsigned) const { return offsets[bin * tiles]; }
  KOKKOS_FUNCTION std::size_t place(unsigned, std::size_t reserved, unsigned) const {
    return base + reserved;
  }
};

/// Gives a scan the sizes that are kept in its own output.
struct SizesInPlace {
  const std::size_t* offsets;
  KOKKOS_FUNCTION std::size_t operator()(std::size_t i) const { return offsets[i + 1]; }
};

/// A CPU thread writes each record straight to its place.
template <ExecutionSpace Exec, class Source, class Sink, class Plan>
struct ScatterByThread {
  using Team = detail::Team<Exec, 1>;
  struct Scratch {
    BinSizes<Team> sizes;
    std::size_t cursors[1U << cpu_bin_bits];
  };
  Source source;
  Sink sink;
  Plan plan;

  void operator()(const Team& team, Scratch& scratch) const {
    const auto [from, to, own_plan] = *this;  // copies, which no store can be taken to change
    const auto route = own_plan.route(team.index);
    const TileRange range = route.range;
    if (range.count == 0) return;
    if constexpr (!Plan::stable)
      count_bins(team, scratch.sizes, plan.bins(), range,
                 [&](std::size_t i) { return plan.bin_of(source(i)); });
    for (unsigned bin = 0; bin < plan.bins(); ++bin) {
      const unsigned length = Plan::stable ? 1 : scratch.sizes[bin];
      if (length > 0) scratch.cursors[bin] = route.place(bin, route.reserve(bin, length), length);
    }
    for (std::size_t i = range.first; i < range.first + range.count; ++i) {
      const auto record = from(i);
      to(scratch.cursors[own_plan.bin_of(record)]++, record);
    }
  }
};

/// A GPU's team orders the tile in scratch first, so that neighbouring threads write side by side.
template <ExecutionSpace Exec, class Source, class Sink, class Plan>
struct ScatterByTeam {
  using Record = std::remove_cvref_t<decltype(std::declval<const Source&>()(0))>;
  using Team = TileTeam<Exec, sizeof(Record)>;
  static constexpr unsigned room = sizeof(Record) > 8 ? tile_size / 2 : tile_size;

  struct Scratch {
    union {
      Record records[room];
      WarpCounts<Team> counts;
    };
    BinStarts<Team> starts;
    std::size_t shift[most_bins];  // from a position in the tile to its place
  };
  Source source;
  Sink sink;
  Plan plan;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const auto route = plan.route(team.index);
    const unsigned count = route.range.count;
    if (count == 0) return;
    Tile<Team> tile(team, count);
    Record records[Tile<Team>::items] = {};
    tile.for_own([&](unsigned item, unsigned i) { records[item] = source(route.range.first + i); });
    const auto bin_of = [&](unsigned item) { return plan.bin_of(records[item]); };
    if constexpr (Plan::stable)
      tile.order_stably(scratch.starts, scratch.counts, plan.bins(), bin_of);
    else
      tile.order(scratch.starts, plan.bins(), bin_of);

    const unsigned bin = min_of(team.rank, plan.bins()), start = scratch.starts.at[bin];
    const unsigned length = bin < plan.bins() ? scratch.starts.at[bin + 1] - start : 0;
    const std::size_t reserved = length > 0 ? route.reserve(bin, length) : 0;
    THECA_UNROLL
    for (unsigned from = 0; from < tile_size; from += room) {
      if (Plan::stable || from > 0) team.barrier();
      tile.for_own([&](unsigned item, unsigned) {
        const unsigned at = tile.positions[item] - from;
        if (at < room) scratch.records[at] = records[item];
      });
      if (from == 0 && length > 0) scratch.shift[bin] = route.place(bin, reserved, length) - start;
      team.barrier();
      if (count > from) write(team, scratch, from, count - from);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void write(const Team& team, const Scratch& scratch, unsigned from,
                                         unsigned left) const {
    const auto write_one = [&](unsigned at) {
      const Record record = scratch.records[at];
      sink(scratch.shift[plan.bin_of(record)] + from + at, record);
    };
    if (left >= room) {
      THECA_UNROLL
      for (unsigned k = 0; k < room / Team::size; ++k) write_one(k * Team::size + team.rank);
    } else {
      for (unsigned at = team.rank; at < left; at += Team::size) write_one(at);
    }
  }
};

/// Queues the moves of `tiles` tiles. On a GPU, each has at most `tile_size` records of 16 bytes.
template <ExecutionSpace Exec, class Source, class Sink, class Plan>
void scatter(const Exec& exec, std::size_t tiles, const Source& source, const Sink& sink,
             const Plan& plan) {
  using Kernel =
      std::conditional_t<TileTeam<Exec, 0>::on_gpu, ScatterByTeam<Exec, Source, Sink, Plan>,
                         ScatterByThread<Exec, Source, Sink, Plan>>;
  launch_teams("theca::partition::scatter", exec, tiles, Kernel{source, sink, plan});
}

}  // namespace theca::detail
