#pragma once
// A team orders the items of one tile by bin.

#include <theca/core/bits.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/team.hpp>

#include <cstddef>
#include <cstdint>

namespace theca::detail {

inline constexpr unsigned tile_size = 4096;
inline constexpr unsigned bin_bits = 9;
inline constexpr unsigned most_bins = 1U << bin_bits;

/// The team for items of `ItemBytes` bytes, all of which stay in registers.
template <ExecutionSpace Exec, std::size_t ItemBytes>
using TileTeam = Team<Exec, most_bins, (ItemBytes > 8 ? 2 : 3)>;

/// In team scratch: where each bin starts in the ordered tile.
template <class Team>
struct BinStarts {
  unsigned at[most_bins + 1];
  typename Team::ScanScratch scan;
};

/// In team scratch, while a stable order is found: each warp's items in each bin.
template <class Team>
union alignas(16) WarpCounts {
  std::uint16_t of[Team::warps][most_bins];
  unsigned pairs[Team::warps][most_bins / 2];
};

/// One thread's share of a tile of `count` items. Each `bin_of(item)` is about one of its own.
///
///     Tile<Team> tile(team, count);
///     tile.for_own([&](unsigned item, unsigned i) { keys[item] = input[i]; });
///     tile.order(starts, 256, [&](unsigned item) { return keys[item] % 256; });
template <class Team>
class Tile {
 public:
  static constexpr unsigned items = tile_size / Team::size;

  unsigned positions[items];  // in the tile, once it is ordered

  KOKKOS_FORCEINLINE_FUNCTION Tile(const Team& team, unsigned count) : team_(team), count_(count) {}

  /// Calls `f(item, index in the tile)` for this thread's share. A warp has consecutive indices.
  template <class F>
  KOKKOS_FORCEINLINE_FUNCTION void for_own(const F& f) const {
    if constexpr (Team::size == 1) {
      for (unsigned i = 0, count = count_; i < count; ++i) f(i, i);
    } else if (index_of(items - 1) - team_.lane() + Team::lanes <= count_) {
      THECA_UNROLL  // without a branch between them, the items wait for memory together
          for (unsigned item = 0; item < items; ++item) f(item, index_of(item));
    } else {
      THECA_UNROLL
      for (unsigned item = 0; item < items; ++item)
        if (index_of(item) < count_) f(item, index_of(item));
    }
  }

  /// Calls `f(item, index in the tile, whether the tile has it)` on all lanes of a warp together.
  template <class F>
  KOKKOS_FORCEINLINE_FUNCTION void for_warp(const F& f) const {
    if constexpr (Team::size == 1) {
      for_own([&](unsigned item, unsigned i) { f(item, i, true); });
    } else if (index_of(0) - team_.lane() < count_) {
      THECA_UNROLL
      for (unsigned item = 0; item < items; ++item)
        f(item, index_of(item), index_of(item) < count_);
    }
  }

  /// Sets `positions` and `starts`. Within a bin, a GPU's items come in any order.
  template <class BinOf>
  KOKKOS_FORCEINLINE_FUNCTION void order(BinStarts<Team>& starts, unsigned bins,
                                         const BinOf& bin_of) {
    THECA_NO_UNROLL
    for (unsigned bin = team_.rank; bin < bins; bin += Team::size) starts.at[bin] = 0;
    Team::reset(positions);
    team_.barrier();
    for_own([&](unsigned item, unsigned) {
      const unsigned bin = bin_of(item);
      positions[item] = bin << 16 | team_.fetch_add(starts.at[bin], 1);
    });
    team_.barrier();
    team_.scan(
        bins, starts.scan, [&](unsigned bin) { return starts.at[bin]; },
        [&](unsigned bin, unsigned start) { starts.at[bin] = start; });
    end_bins(starts, bins);
    for_own([&](unsigned item, unsigned) {
      positions[item] = starts.at[positions[item] >> 16] + (positions[item] & 0xffff);
    });
  }

  /// Like `order`, but keeps the order of the items within each bin.
  template <class BinOf>
  KOKKOS_FORCEINLINE_FUNCTION void order_stably(BinStarts<Team>& starts, WarpCounts<Team>& counts,
                                                unsigned bins, const BinOf& bin_of) {
    order_by_warps(starts, counts, bins, bin_of, [&](unsigned bin, bool present) {
      std::uint16_t& count = counts.of[team_.warp()][bin];
      const Peers peers = team_.template peers<bin_bits>(bin, present);
      const unsigned earlier = count;
      team_.warp_barrier();
      if (present && peers.before == 0) count = earlier + peers.count;
      return earlier + peers.before;
    });
  }

  /// Much quicker, and as stable on a GPU whose atomics serve a warp's lanes in order. That is
  /// promised nowhere, so the caller checks the result.
  template <class BinOf>
  KOKKOS_FORCEINLINE_FUNCTION void order_nearly_stably(BinStarts<Team>& starts,
                                                       WarpCounts<Team>& counts, unsigned bins,
                                                       const BinOf& bin_of) {
    order_by_warps(starts, counts, bins, bin_of, [&](unsigned bin, bool present) {
      const unsigned shift = bin % 2 * 16;
      unsigned& pair = counts.pairs[team_.warp()][bin / 2];
      return present ? team_.fetch_add(pair, 1U << shift) >> shift & 0xffff : 0;
    });
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION unsigned index_of(unsigned item) const {
    return (team_.warp() * items + item) * Team::lanes + team_.lane();
  }

  /// `number(bin, is it present)` counts an item among the warp's items of its bin.
  template <class BinOf, class Number>
  KOKKOS_FORCEINLINE_FUNCTION void order_by_warps(BinStarts<Team>& starts, WarpCounts<Team>& counts,
                                                  unsigned bins, const BinOf& bin_of,
                                                  const Number& number) {
    if constexpr (Team::size == 1) {
      order(starts, bins, bin_of);
    } else {
      struct alignas(16) Eight {
        std::uint16_t counts[8];
      };
      std::uint16_t* const own = counts.of[team_.warp()];
      for (unsigned i = team_.lane(); i < most_bins / 8; i += Team::lanes)
        reinterpret_cast<Eight*>(own)[i] = {};
      Team::reset(positions);
      for_warp([&](unsigned item, unsigned, bool present) {
        const unsigned bin = bin_of(item);
        team_.warp_barrier();
        positions[item] = bin << 16 | number(bin, present);
      });
      team_.barrier();
      start_warps(starts, counts, bins);
      for_own([&](unsigned item, unsigned) {
        positions[item] = own[positions[item] >> 16] + (positions[item] & 0xffff);
      });
    }
  }

  /// Turns each count into the position of those items. A thread takes two bins in one word.
  KOKKOS_FORCEINLINE_FUNCTION void start_warps(BinStarts<Team>& starts, WarpCounts<Team>& counts,
                                               unsigned bins) const {
    unsigned sizes = 0;
    const auto size_of = [&](unsigned pair) {
      for (const auto& of_warp : counts.pairs) sizes += of_warp[pair];
      return (sizes & 0xffff) + (sizes >> 16);
    };
    team_.scan(bins / 2, starts.scan, size_of, [&](unsigned pair, unsigned start) {
      const unsigned second = start + (sizes & 0xffff);
      starts.at[2 * pair] = start;
      starts.at[2 * pair + 1] = second;
      unsigned next = second << 16 | start;
      for (auto& of_warp : counts.pairs) {
        const unsigned count = of_warp[pair];
        of_warp[pair] = next;
        next += count;
      }
    });
    end_bins(starts, bins);
  }

  KOKKOS_FORCEINLINE_FUNCTION void end_bins(BinStarts<Team>& starts, unsigned bins) const {
    if (team_.rank == 0) starts.at[bins] = count_;
    team_.barrier();
  }

  const Team& team_;
  unsigned count_;
};

/// The items of one tile.
struct TileRange {
  std::size_t first;
  unsigned count;
};

/// The tile of at most `length` items that starts at `first`, of items that end at `end`.
KOKKOS_FORCEINLINE_FUNCTION TileRange tile_from(std::size_t first, std::size_t end,
                                                unsigned length) {
  return {first, static_cast<unsigned>(min_of<std::size_t>(end - min_of(first, end), length))};
}

}  // namespace theca::detail
