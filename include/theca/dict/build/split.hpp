#pragma once
// Stable passes that split records by the top bits of their codes, until each piece fits a tile or
// has a single code. Only the pieces that are still too long take another pass, so skew costs
// little.

#include <theca/core/bits.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/partition.hpp>
#include <theca/core/team.hpp>
#include <theca/core/tile.hpp>
#include <theca/dict/build/records.hpp>
#include <theca/dict/key.hpp>
#include <theca/dict/memory_access.hpp>

#include <cstddef>
#include <cstdint>

namespace theca::detail {

/// A piece that is still to be split. Each of its tiles has a copy.
struct SplitSegment {
  std::size_t first, count;
  std::uint32_t first_tile, tiles;
  std::uint32_t is_mixed = 0;  // kept in the first tile's copy: it has several codes
};

/// A piece that fits a tile. A longer one with a single code is listed as its first record alone.
struct Leaf {
  TileRange range;
  std::uint8_t buffer;                           // which of the two holds it
  std::uint8_t shared_bits;                      // top bits that all its codes have in common
  std::uint32_t groups = 0, next_in_window = 0;  // set when it is sorted
};

/// `bits` bits of a code, after the top `skipped` ones.
template <class Word>
KOKKOS_FORCEINLINE_FUNCTION unsigned digit_of(Word code, unsigned skipped, unsigned bits) {
  return static_cast<Word>(code << min_of(skipped, bits_in<Word> - 1)) >> (bits_in<Word> - bits);
}

/// One pass, and the plan of its partition. `offsets` has the counters of one segment after
/// another.
struct SplitPass {
  static constexpr bool stable = true;
  SplitSegment* segments;
  std::size_t* offsets;
  unsigned tile_length, skipped, bits;

  KOKKOS_FUNCTION unsigned bins() const { return 1U << bits; }
  template <class Word>
  KOKKOS_FUNCTION unsigned bin_of(const Record<Word>& record) const {
    return digit_of(record.code, skipped, bits);
  }
  KOKKOS_FUNCTION std::size_t* offsets_of(const SplitSegment& segment) const {
    return offsets + std::size_t{segment.first_tile} * bins();
  }
  KOKKOS_FUNCTION bool is_mixed(const SplitSegment& segment) const {
    return segments[segment.first_tile].is_mixed != 0;
  }
  /// A tile's route, before its counters have been summed.
  KOKKOS_FUNCTION CountedRoute counters_of(std::size_t tile) const {
    const SplitSegment& segment = segments[tile];
    const std::size_t rank = tile - segment.first_tile;
    return {
        tile_from(segment.first + rank * tile_length, segment.first + segment.count, tile_length),
        offsets_of(segment) + rank, segment.tiles, segment.first};
  }
  KOKKOS_FUNCTION CountedRoute route(std::size_t tile) const {
    CountedRoute route = counters_of(tile);
    route.base -= *offsets_of(segments[tile]);
    if (!is_mixed(segments[tile])) route.range.count = 0;
    return route;
  }
};

/// Counts each tile's records by bin. A tile that has only its segment's first code hands its
/// payloads to `sink(position, payload)`: unless the segment proves mixed, they are in their
/// places.
template <ExecutionSpace Exec, class Source, class Sink>
struct CountBins {
  using Team = detail::Team<Exec, most_bins, 4>;
  using Scratch = BinSizes<Team>;
  Source source;
  Sink sink;
  SplitPass pass;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, Scratch& sizes) const {
    const CountBins own = *this;  // a copy, which no store can be taken to change
    const SplitSegment& segment = pass.segments[team.index];
    const CountedRoute route = pass.counters_of(team.index);
    const auto first_code = source(segment.first).code;
    bool differs = false;
    count_bins(team, sizes, pass.bins(), route.range, [&](std::size_t i) {
      const auto record = own.source(i);
      differs |= record.code != first_code;
      return own.pass.bin_of(record);
    });
    if (team.barrier_count(differs) == 0) {
      for (unsigned i = team.rank; i < route.range.count; i += Team::size)
        own.sink(route.range.first + i, own.source(route.range.first + i).payload);
    } else if (team.rank == 0) {
      store_live(pass.segments[segment.first_tile].is_mixed, 1);
    }
    route.store(team, sizes, pass.bins());
  }
};

struct SplitTotals {
  std::uint32_t leaves, tiles;
};

/// Lists what a pass has made: leaves, and the segments for the next pass.
template <ExecutionSpace Exec>
struct ListPieces {
  using Team = detail::Team<Exec, 64>;
  struct Scratch {};
  SplitPass pass;
  std::uint8_t target;  // the buffer that the pass wrote
  Leaf* leaves;
  SplitSegment* next_segments;
  SplitTotals* totals;

  KOKKOS_FUNCTION void operator()(const Team& team, Scratch&) const {
    const SplitSegment segment = pass.segments[team.index];
    const unsigned tile = team.index - segment.first_tile;
    if (pass.is_mixed(segment)) {  // its tiles' teams share the bins
      const std::size_t tiles = segment.tiles;
      for (std::size_t bin = tile + team.rank * tiles; bin < pass.bins(); bin += Team::size * tiles)
        list_bin(segment, bin);
    } else if (tile == 0 && team.rank == 0) {
      add({{segment.first, 1}, static_cast<std::uint8_t>(1 - target), 0});
    }
  }

  /// After the first pass, neighbouring bins are merged in pairs for as long as they fit a tile.
  KOKKOS_FUNCTION void list_bin(const SplitSegment& segment, unsigned bin) const {
    const std::size_t* const offsets = pass.offsets_of(segment);
    const auto start = [&](unsigned b) { return offsets[b * segment.tiles] - offsets[0]; };
    unsigned merged = 0;
    for (; pass.skipped > 0 && merged < pass.bits; ++merged) {
      const unsigned width = 2U << merged, lowest = bin & ~(width - 1);
      if (start(lowest + width) - start(lowest) > tile_size) break;
      if (lowest != bin) return;
    }
    const std::size_t first = segment.first + start(bin);
    const std::size_t count = start(bin + (1U << merged)) - start(bin);
    if (count > tile_size) {
      const auto tiles = static_cast<std::uint32_t>(ceil_div(count, pass.tile_length));
      const std::uint32_t at = Kokkos::atomic_fetch_add(&totals->tiles, tiles);
      for (std::uint32_t t = 0; t < tiles; ++t) next_segments[at + t] = {first, count, at, tiles};
    } else if (count > 0) {
      const auto shared_bits = static_cast<std::uint8_t>(pass.skipped + pass.bits - merged);
      add({{first, static_cast<unsigned>(count)}, target, shared_bits});
    }
  }

  KOKKOS_FUNCTION void add(const Leaf& leaf) const {
    leaves[Kokkos::atomic_fetch_add(&totals->leaves, 1U)] = leaf;
  }
};

}  // namespace theca::detail
