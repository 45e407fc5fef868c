#pragma once
// The step that all builds share: a team orders one tile of records by bin.

#include <theca/core/kokkos.hpp>
#include <theca/core/team.hpp>
#include <theca/dict/build/records.hpp>

#include <cstddef>
#include <cstdint>

namespace theca::detail {

inline constexpr unsigned tile_size = 4096;
inline constexpr unsigned bin_bits = 9;
inline constexpr unsigned most_bins = 1U << bin_bits;

template <ExecutionSpace Exec, class Word>
using TileTeam = Team<Exec, most_bins, sizeof(Word) == 8 ? 2 : 3>;

template <class Team, class Word>
struct alignas(16) TileScratch {
  /// A GPU has room for 32 KB of a tile's records at a time.
  static constexpr unsigned room = Team::on_gpu && sizeof(Word) == 8 ? tile_size / 2 : tile_size;
  union {
    Record<Word> records[room];
    Word column[tile_size];
    std::uint16_t warp_counts[Team::warps][most_bins];
  };
  unsigned bin_start[most_bins + 1];
  typename Team::ScanScratch scan;
};

/// One thread's share of a tile.
template <class Team, class Word>
class Tile {
 public:
  using Scratch = TileScratch<Team, Word>;
  static constexpr unsigned items = tile_size / Team::size;

  Word codes[items], payloads[items];
  unsigned positions[items];  // in the tile, once it is ordered

  KOKKOS_FORCEINLINE_FUNCTION Tile(const Team& team, Scratch& scratch, unsigned count)
      : team_(team), scratch_(scratch), count_(count) {}

  /// Calls `f(item, index in the tile)` for this thread's share. A warp has consecutive indices.
  template <class F>
  KOKKOS_FORCEINLINE_FUNCTION void for_own(const F& f) const {
    if constexpr (Team::size == 1) {
      for (unsigned i = 0; i < count_; ++i) f(i, i);
    } else if (index_of(items - 1) - team_.lane() + Team::lanes <= count_) {
      THECA_UNROLL  // without a branch between them, the items wait for memory together
          for (unsigned item = 0; item < items; ++item) f(item, index_of(item));
    } else {
      THECA_UNROLL
      for (unsigned item = 0; item < items; ++item)
        if (index_of(item) < count_) f(item, index_of(item));
    }
  }

  template <class Source>
  KOKKOS_FORCEINLINE_FUNCTION void load(const Source& source, std::size_t first) {
    Team::reset(codes);
    Team::reset(payloads);
    for_own([&](unsigned item, unsigned i) {
      const Record<Word> record = source(first + i);
      codes[item] = record.code;
      payloads[item] = record.payload;
    });
  }

  /// Leaves the size of each bin in `bin_start`, and gives each record a number within its bin.
  template <class BinOf>
  KOKKOS_FORCEINLINE_FUNCTION void count_bins(unsigned bins, const BinOf& bin_of) {
    for (unsigned bin = team_.rank; bin < bins; bin += Team::size) scratch_.bin_start[bin] = 0;
    Team::reset(positions);
    team_.barrier();
    for_own([&](unsigned item, unsigned) {
      const unsigned bin = bin_of(codes[item]);
      positions[item] = bin << 16 | team_.fetch_add(scratch_.bin_start[bin], 1);
    });
    team_.barrier();
  }

  /// Sets `positions` and `bin_start`. Within a bin, records come in any order.
  template <class BinOf>
  KOKKOS_FORCEINLINE_FUNCTION void order(unsigned bins, const BinOf& bin_of) {
    count_bins(bins, bin_of);
    start_bins(bins, [&](unsigned bin) { return scratch_.bin_start[bin]; });
    for_own([&](unsigned item, unsigned) {
      positions[item] = scratch_.bin_start[positions[item] >> 16] + (positions[item] & 0xffff);
    });
  }

  /// Like `order`, but keeps the order of the records within each bin.
  template <class BinOf>
  KOKKOS_FORCEINLINE_FUNCTION void order_stably(unsigned bins, const BinOf& bin_of) {
    if constexpr (Team::size == 1) {
      order(bins, bin_of);
    } else {
      std::uint16_t* const counts = scratch_.warp_counts[team_.warp()];
      number_in_warp(counts, bin_of);
      team_.barrier();
      start_bins(bins, [&](unsigned bin) {
        unsigned sum = 0;
        for (auto& of_warp : scratch_.warp_counts) {
          const unsigned own = of_warp[bin];
          of_warp[bin] = sum;
          sum += own;
        }
        return sum;
      });
      for_own([&](unsigned item, unsigned) {
        const unsigned bin = positions[item] >> 16;
        positions[item] = scratch_.bin_start[bin] + counts[bin] + (positions[item] & 0xffff);
      });
      team_.barrier();
    }
  }

  /// Moves each record to the thread that owns its position, and leaves the codes in `column`.
  KOKKOS_FORCEINLINE_FUNCTION void exchange() {
    exchange(payloads);
    team_.barrier();
    exchange(codes);
  }

  KOKKOS_FORCEINLINE_FUNCTION unsigned index_of(unsigned item) const {
    return (team_.warp() * items + item) * Team::lanes + team_.lane();
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void exchange(Word (&words)[items]) {
    for_own([&](unsigned item, unsigned) { scratch_.column[positions[item]] = words[item]; });
    team_.barrier();
    for_own([&](unsigned item, unsigned i) { words[item] = scratch_.column[i]; });
  }

  /// Gives each record a number among the warp's records of its bin, and counts those.
  template <class BinOf>
  KOKKOS_FORCEINLINE_FUNCTION void number_in_warp(std::uint16_t* counts, const BinOf& bin_of) {
    struct alignas(16) Eight {
      std::uint16_t counts[8];
    };
    for (unsigned i = team_.lane(); i < most_bins / 8; i += Team::lanes)
      reinterpret_cast<Eight*>(counts)[i] = {};
    Team::reset(positions);
    if (index_of(0) - team_.lane() >= count_) return;
    THECA_UNROLL
    for (unsigned item = 0; item < items; ++item) {
      const bool present = index_of(item) < count_;
      const unsigned bin = bin_of(codes[item]);
      const Peers peers = team_.template peers<bin_bits>(bin, present);
      team_.warp_barrier();
      const unsigned earlier = counts[bin];
      team_.warp_barrier();
      if (present && peers.before == 0) counts[bin] = earlier + peers.count;
      positions[item] = bin << 16 | (earlier + peers.before);
    }
  }

  template <class SizeOf>
  KOKKOS_FORCEINLINE_FUNCTION void start_bins(unsigned bins, const SizeOf& size_of) {
    team_.scan(bins, scratch_.scan, size_of,
               [&](unsigned bin, unsigned start) { scratch_.bin_start[bin] = start; });
    if (team_.rank == 0) scratch_.bin_start[bins] = count_;
    team_.barrier();
  }

  const Team& team_;
  Scratch& scratch_;
  unsigned count_;
};

/// The records of one tile.
struct TileRange {
  std::size_t first;
  unsigned count;
};

/// The tile that starts at `first`, of records that end at `end`.
KOKKOS_FORCEINLINE_FUNCTION TileRange tile_from(std::size_t first, std::size_t end) {
  const std::size_t left = end > first ? end - first : 0;
  return {first, left < tile_size ? static_cast<unsigned>(left) : tile_size};
}

}  // namespace theca::detail
