#pragma once
// Stable passes that split records by the top bits of their codes, until each piece fits a tile or
// has a single code. Only the pieces that are still too long take another pass, so skew costs
// little.

#include <theca/core/bits.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/team.hpp>
#include <theca/dict/build/tile.hpp>
#include <theca/dict/key.hpp>
#include <theca/dict/memory_access.hpp>

#include <cstddef>
#include <cstdint>

namespace theca::detail {

/// A piece that is still to be split. Each of its tiles has a copy.
struct SplitSegment {
  std::size_t first, count;
  std::uint32_t first_tile;
  std::uint32_t is_mixed;  // kept in the first tile's copy: it has several codes

  KOKKOS_FUNCTION std::size_t tiles() const { return ceil_div(count, tile_size); }
  KOKKOS_FUNCTION TileRange range(std::size_t tile) const {
    return tile_from(first + (tile - first_tile) * tile_size, first + count);
  }
};

/// A piece that fits a tile.
struct Leaf {
  TileRange range;
  std::uint8_t buffer;       // which of the two holds it
  std::uint8_t shared_bits;  // top bits that all its codes have in common
  bool continues;            // it and the leaf before it have one and the same code
  std::uint32_t groups = 0, next_in_window = 0;  // set when it is sorted
};

/// `bits` bits of a code, after the top `skipped` ones.
template <class Word>
KOKKOS_FORCEINLINE_FUNCTION unsigned digit_of(Word code, unsigned skipped, unsigned bits) {
  return static_cast<Word>(code << skipped) >> (bits_in<Word> - bits);
}

/// One pass, and the plan of its Scatter. `offsets` holds a counter for each tile and bin, ordered
/// by segment, bin and tile, so that their running sum gives each run its place.
struct SplitPass {
  static constexpr bool stable = true;
  SplitSegment* segments;
  std::size_t* offsets;
  unsigned skipped, bits;

  struct Route {
    TileRange range;
    const std::size_t* offsets;  // of the tile's first bin
    std::size_t tiles, base;

    KOKKOS_FUNCTION std::size_t reserve(unsigned bin, unsigned) const {
      return offsets[bin * tiles];
    }
    KOKKOS_FUNCTION std::size_t place(unsigned, std::size_t reserved, unsigned) const {
      return base + reserved;
    }
  };

  KOKKOS_FUNCTION unsigned bins() const { return 1U << bits; }
  template <class Word>
  KOKKOS_FUNCTION unsigned bin_of(Word code) const {
    return digit_of(code, skipped, bits);
  }
  KOKKOS_FUNCTION std::size_t* offsets_of(const SplitSegment& segment) const {
    return offsets + std::size_t{segment.first_tile} * bins();
  }
  KOKKOS_FUNCTION bool is_mixed(const SplitSegment& segment) const {
    return segments[segment.first_tile].is_mixed != 0;
  }
  KOKKOS_FUNCTION Route route(std::size_t tile) const {
    const SplitSegment segment = segments[tile];
    const std::size_t* const own = offsets_of(segment);
    return {is_mixed(segment) ? segment.range(tile) : TileRange{},
            own + (tile - segment.first_tile), segment.tiles(), segment.first - own[0]};
  }
};

/// Counts each tile's records by bin, one entry further on, as an in-place scan wants them.
template <ExecutionSpace Exec, class Word, class Source>
struct CountBins {
  using Team = detail::Team<Exec, most_bins, 4>;
  using Scratch = typename Tile<Team, Word>::Scratch;
  Source source;
  SplitPass pass;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const SplitSegment& shared = pass.segments[team.index];
    const SplitSegment segment{shared.first, shared.count, shared.first_tile, 0};
    const TileRange range = segment.range(team.index);
    Tile<Team, Word> tile(team, scratch, range.count);
    tile.load(source, range.first);
    const Word first_code = source(segment.first).code;
    bool differs = false;
    tile.for_own([&](unsigned item, unsigned) { differs |= tile.codes[item] != first_code; });
    tile.count_bins(pass.bins(), [&](Word code) { return pass.bin_of(code); });
    if (team.barrier_count(differs) != 0 && team.rank == 0)
      store_live(pass.segments[segment.first_tile].is_mixed, 1);
    std::size_t* const counts = pass.offsets_of(segment) + 1 + (team.index - segment.first_tile);
    for (unsigned bin = team.rank; bin < pass.bins(); bin += Team::size)
      counts[bin * segment.tiles()] = scratch.bin_start[bin];
  }
};

struct SplitTotals {
  std::uint32_t leaves, tiles;
};

/// Lists what a pass has made: leaves, and the segments for the next pass.
template <ExecutionSpace Exec>
struct ListPieces {
  using Team = detail::Team<Exec, 256>;
  struct Scratch {};
  SplitPass pass;
  std::uint8_t target;  // the buffer that the pass wrote
  Leaf* leaves;
  SplitSegment* next_segments;
  SplitTotals* totals;

  KOKKOS_FUNCTION void operator()(const Team& team, Scratch&) const {
    const SplitSegment segment = pass.segments[team.index];
    const bool is_first = team.index == segment.first_tile;
    if (!pass.is_mixed(segment)) {
      const auto source = static_cast<std::uint8_t>(1 - target);
      if (team.rank == 0) add({segment.range(team.index), source, 64, !is_first});
    } else if (is_first) {
      for (unsigned bin = team.rank; bin < pass.bins(); bin += Team::size) list_bin(segment, bin);
    }
  }

  /// Neighbouring bins are merged in pairs for as long as they fit a tile.
  KOKKOS_FUNCTION void list_bin(const SplitSegment& segment, unsigned bin) const {
    const std::size_t* const offsets = pass.offsets_of(segment);
    const auto start = [&](unsigned b) { return offsets[b * segment.tiles()] - offsets[0]; };
    unsigned merged = 0;
    for (; merged < pass.bits; ++merged) {
      const unsigned width = 2U << merged, lowest = bin & ~(width - 1);
      if (start(lowest + width) - start(lowest) > tile_size) break;
      if (lowest != bin) return;
    }
    const std::size_t first = segment.first + start(bin);
    const std::size_t count = start(bin + (1U << merged)) - start(bin);
    if (count > tile_size) {
      const auto tiles = static_cast<std::uint32_t>(ceil_div(count, tile_size));
      const std::uint32_t at = Kokkos::atomic_fetch_add(&totals->tiles, tiles);
      for (std::uint32_t t = 0; t < tiles; ++t) next_segments[at + t] = {first, count, at, 0};
    } else if (count > 0) {
      const auto shared_bits = static_cast<std::uint8_t>(pass.skipped + pass.bits - merged);
      add({{first, static_cast<unsigned>(count)}, target, shared_bits, false});
    }
  }

  KOKKOS_FUNCTION void add(const Leaf& leaf) const {
    leaves[Kokkos::atomic_fetch_add(&totals->leaves, 1U)] = leaf;
  }
};

}  // namespace theca::detail
