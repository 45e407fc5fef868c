#pragma once
// Sorts each leaf in team scratch, and numbers the groups of equal codes across all leaves.

#include <theca/core/bits.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/team.hpp>
#include <theca/dict/build/records.hpp>
#include <theca/dict/build/split.hpp>
#include <theca/dict/build/tile.hpp>
#include <theca/dict/key.hpp>

#include <cstddef>
#include <cstdint>

namespace theca::detail {

/// Leaves are listed in no order. To put them in one, each is linked into the window of
/// `tile_size` records in which it starts.
struct Windows {
  std::size_t* groups;        // in the window before; once scanned, in all the windows before
  std::uint32_t* first_leaf;  // counted from 1
};

template <class Word>
struct Leaves {
  Leaf* list;
  Record<Word>* even;
  Record<Word>* odd;
  Windows windows;

  KOKKOS_FUNCTION Record<Word>* records_of(const Leaf& leaf) const {
    return (leaf.buffer == 0 ? even : odd) + leaf.range.first;
  }
};

/// Hands a leaf's payloads to `sink(position, payload)` in stable order of code. Over the leaf's
/// first records, it writes each group's code and its start within the leaf.
template <ExecutionSpace Exec, class Word, class Sink>
struct SortLeaf {
  using Team = TileTeam<Exec, Word>;
  using LeafTile = Tile<Team, Word>;

  struct Scratch {
    TileScratch<Team, Word> tile;
    std::uint8_t is_unsorted[most_bins];
    unsigned warp_groups[Team::warps];
  };

  Leaves<Word> leaves;
  Sink sink;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const Leaf leaf = leaves.list[team.index];
    Record<Word>* const records = leaves.records_of(leaf);
    LeafTile tile(team, scratch.tile, leaf.range.count);
    tile.load(RecordsAt<Word>{records}, 0);
    // A leaf without a bit left to tell its codes apart is sorted as it is.
    if (leaf.shared_bits < bits_in<Word>) {
      sort(team, scratch, tile, leaf.shared_bits);
    } else {
      tile.for_own([&](unsigned item, unsigned i) { scratch.tile.column[i] = tile.codes[item]; });
      team.barrier();
    }
    tile.for_own(
        [&](unsigned item, unsigned i) { sink(leaf.range.first + i, tile.payloads[item]); });
    const unsigned groups = list_groups(team, scratch, tile, leaf, records);
    if (team.rank == Team::size - 1) link(team.index, leaf.range.first / tile_size, groups);
  }

  /// Two stable passes order the codes by their next bits, which tells nearly all of them apart.
  KOKKOS_FORCEINLINE_FUNCTION static void sort(const Team& team, Scratch& scratch, LeafTile& tile,
                                               unsigned skipped) {
    const auto high_digit = [&](Word code) { return digit_of(code, skipped, bin_bits); };
    const auto low_digit = [&](Word code) {
      return digit_of(code, skipped, 2 * bin_bits) % most_bins;
    };
    for (unsigned bin = team.rank; bin < most_bins; bin += Team::size) scratch.is_unsorted[bin] = 0;
    tile.order_stably(most_bins, low_digit);
    tile.exchange();
    team.barrier();
    tile.order_stably(most_bins, high_digit);
    tile.exchange();

    const Word* const column = scratch.tile.column;
    bool any_unsorted = false;
    tile.for_own([&](unsigned item, unsigned i) {
      if (tile.codes[item] >= column[i == 0 ? 0 : i - 1]) return;
      scratch.is_unsorted[high_digit(tile.codes[item])] = 1;
      any_unsorted = true;
    });
    if (team.barrier_count(any_unsorted) == 0) return;
    tile.for_own([&](unsigned item, unsigned i) {
      const unsigned bin = high_digit(tile.codes[item]);
      tile.positions[item] = scratch.is_unsorted[bin] != 0 ? rank_in_bin(scratch, bin, i) : i;
    });
    team.barrier();
    tile.exchange();
  }

  /// The sorted position of code `i`, by comparison with the rest of its bin.
  KOKKOS_FUNCTION static unsigned rank_in_bin(const Scratch& scratch, unsigned bin, unsigned i) {
    const Word* const column = scratch.tile.column;
    const unsigned begin = scratch.tile.bin_start[bin], end = scratch.tile.bin_start[bin + 1];
    unsigned position = begin;
    for (unsigned j = begin; j < end; ++j)
      position += (column[j] < column[i]) | ((column[j] == column[i]) & (j < i));
    return position;
  }

  /// Gives the last thread the number of groups that start in the leaf.
  KOKKOS_FORCEINLINE_FUNCTION static unsigned list_groups(const Team& team, Scratch& scratch,
                                                          LeafTile& tile, const Leaf& leaf,
                                                          Record<Word>* list) {
    constexpr unsigned none = ~0U;
    unsigned groups = 0;
    THECA_UNROLL
    for (unsigned item = 0; item < (Team::size == 1 ? leaf.range.count : LeafTile::items); ++item) {
      const unsigned i = tile.index_of(item);
      const bool starts =
          i == 0 ? !leaf.continues
                 : i < leaf.range.count && tile.codes[item] != scratch.tile.column[i - 1];
      const unsigned lanes = team.ballot(starts);
      tile.positions[item] = starts ? groups + popcount(lanes & ((1U << team.lane()) - 1)) : none;
      groups += Team::size == 1 ? lanes : popcount(lanes);
    }
    if (team.lane() == 0) scratch.warp_groups[team.warp()] = groups;
    team.barrier();
    unsigned before = 0;
    for (unsigned warp = 0; warp < Team::warps; ++warp)
      before += warp < team.warp() ? scratch.warp_groups[warp] : 0;
    tile.for_own([&](unsigned item, unsigned i) {
      if (tile.positions[item] != none) list[before + tile.positions[item]] = {tile.codes[item], i};
    });
    return before + groups;
  }

  KOKKOS_FUNCTION void link(std::uint32_t leaf, std::size_t window, unsigned groups) const {
    Kokkos::atomic_add(leaves.windows.groups + window + 1, std::size_t{groups});
    leaves.list[leaf].groups = groups;
    leaves.list[leaf].next_in_window =
        Kokkos::atomic_exchange(leaves.windows.first_leaf + window, leaf + 1);
  }
};

/// Copies each sorted leaf's groups to their places among all groups.
template <ExecutionSpace Exec, class Word>
struct GatherGroups {
  using Team = detail::Team<Exec, 256>;
  struct Scratch {};
  Leaves<Word> leaves;
  std::uint64_t* codes;
  std::size_t* offsets;
  std::size_t groups, size;

  KOKKOS_FUNCTION void operator()(const Team& team, Scratch&) const {
    const Leaf leaf = leaves.list[team.index];
    const std::size_t first = leaf.range.first, window = first / tile_size;
    std::size_t base = leaves.windows.groups[window];
    for (std::uint32_t link = leaves.windows.first_leaf[window]; link != 0;) {
      const Leaf& other = leaves.list[link - 1];
      if (other.range.first < first) base += other.groups;
      link = other.next_in_window;
    }
    const Record<Word>* const found = leaves.records_of(leaf);
    for (unsigned group = team.rank; group < leaf.groups; group += Team::size) {
      const auto [code, start] = found[group];
      codes[base + group] = resize_code<std::uint64_t>(code);
      offsets[base + group] = first + start;
    }
    if (team.index == 0 && team.rank == 0) offsets[groups] = size;
  }
};

}  // namespace theca::detail
