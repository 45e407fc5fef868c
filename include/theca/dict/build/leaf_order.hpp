#pragma once

#include <theca/core/bits.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/team.hpp>
#include <theca/core/tile.hpp>
#include <theca/dict/build/records.hpp>
#include <theca/dict/build/split.hpp>

#include <cstdint>

namespace theca::detail {

/// A team finds the stable order of a leaf's records by code, and their groups of equal codes.
///
/// It orders indices by the two digits after the bits that all the codes share, which tell nearly
/// all of them apart. It then checks the result, and mends the bins of the high digit that are
/// wrong.
template <class Team, class Word>
class LeafOrder {
 public:
  struct Scratch {
    union {
      struct {
        WarpCounts<Team> counts;
        unsigned tags[tile_size];  // a high digit and an index
      } sorting;
      Word column[tile_size];  // the codes as they came, then the payloads
    };
    std::uint16_t order[tile_size];  // the index of the record at each sorted position
    BinStarts<Team> starts;
    std::uint8_t is_unsorted[most_bins];
    unsigned warp_groups[Team::warps];
  };

  KOKKOS_FORCEINLINE_FUNCTION LeafOrder(const Team& team, Scratch& scratch, const Leaf& leaf,
                                        const Record<Word>* records)
      : team_(team),
        scratch_(scratch),
        records_(records),
        tile_(team, leaf.range.count),
        skipped_(leaf.shared_bits),
        bits_(min_of(bin_bits, 64 - countl_zero(leaf.range.count))) {
    Team::reset(codes_);
    tile_.for_own([&](unsigned item, unsigned i) { codes_[item] = records[i].code; });
    order_by_digits(skipped_, [](unsigned i) { return i; });
    tile_.for_own([&](unsigned item, unsigned i) { scratch.column[i] = codes_[item]; });
    team.barrier();
    if (find_groups()) return;
    if (has_long_unsorted_bin()) {
      order_by_four_digits();
      find_groups();
    }
    compare_in_unsorted_bins();
    find_groups();
  }

  /// Calls `on_payload(position, payload)` for each record and `on_group(number, code, position)`
  /// for each group, which may overwrite the records. Gives the number of groups.
  template <class OnPayload, class OnGroup>
  KOKKOS_FORCEINLINE_FUNCTION unsigned visit(const OnPayload& on_payload, const OnGroup& on_group) {
    tile_.for_own([&](unsigned, unsigned i) { scratch_.column[i] = records_[i].payload; });
    team_.barrier();
    unsigned before = 0, groups = 0;
    for (unsigned warp = 0; warp < Team::warps; ++warp) {
      before = warp == team_.warp() ? groups : before;
      groups += scratch_.warp_groups[warp];
    }
    tile_.for_own([&](unsigned item, unsigned i) {
      if (tile_.positions[item] != none) on_group(before + tile_.positions[item], codes_[item], i);
      on_payload(i, scratch_.column[scratch_.order[i]]);
    });
    return groups;
  }

 private:
  static constexpr unsigned items = Tile<Team>::items, none = ~0U;

  KOKKOS_FUNCTION unsigned bins() const { return 1U << bits_; }
  KOKKOS_FUNCTION unsigned bin_of(Word code) const { return digit_of(code, skipped_, bits_); }

  KOKKOS_FORCEINLINE_FUNCTION static bool precedes(Word code, unsigned index, Word other_code,
                                                   unsigned other_index) {
    return (code < other_code) | ((code == other_code) & (index < other_index));
  }

  /// Sets `order`. The code at position i is that of the record `index_at(i)`.
  template <class IndexAt>
  KOKKOS_FORCEINLINE_FUNCTION void order_by_digits(unsigned skipped, const IndexAt& index_at) {
    WarpCounts<Team>& counts = scratch_.sorting.counts;
    unsigned tags[items];
    Team::reset(tags);
    tile_.for_own(
        [&](unsigned item, unsigned) { tags[item] = digit_of(codes_[item], skipped, 2 * bits_); });
    THECA_NO_UNROLL
    for (unsigned bin = team_.rank; bin < bins(); bin += Team::size) scratch_.is_unsorted[bin] = 0;
    tile_.order_nearly_stably(scratch_.starts, counts, bins(),
                              [&](unsigned item) { return tags[item] & (bins() - 1); });
    tile_.for_own([&](unsigned item, unsigned i) {
      scratch_.sorting.tags[tile_.positions[item]] = tags[item] >> bits_ << 16 | index_at(i);
    });
    team_.barrier();
    tile_.for_own([&](unsigned item, unsigned i) { tags[item] = scratch_.sorting.tags[i]; });
    tile_.order_nearly_stably(scratch_.starts, counts, bins(),
                              [&](unsigned item) { return tags[item] >> 16; });
    tile_.for_own(
        [&](unsigned item, unsigned) { scratch_.order[tile_.positions[item]] = tags[item]; });
    team_.barrier();
  }

  KOKKOS_FORCEINLINE_FUNCTION void order_by_four_digits() {
    const auto index_at = [&](unsigned i) { return scratch_.order[i]; };
    THECA_NO_UNROLL
    for (unsigned round = 0; round < 2; ++round) {
      tile_.for_own([&](unsigned item, unsigned i) { codes_[item] = records_[index_at(i)].code; });
      order_by_digits(round == 0 ? skipped_ + 2 * bits_ : skipped_, index_at);
    }
    tile_.for_own([&](unsigned, unsigned i) { scratch_.column[i] = records_[i].code; });
    team_.barrier();
  }

  /// Reads the codes in their order, and numbers the groups that start in each warp's share. Tells
  /// whether the order is right, and if not marks the bins where it is wrong.
  KOKKOS_FORCEINLINE_FUNCTION bool find_groups() {
    unsigned groups = 0;
    bool is_wrong = false;
    tile_.for_warp([&](unsigned item, unsigned i, bool present) {
      const unsigned own = present ? scratch_.order[i] : 0;
      const unsigned prior = present && i > 0 ? scratch_.order[i - 1] : own;
      const Word code = codes_[item] = scratch_.column[own];
      Word prior_code = team_.shuffle(code, team_.lane() - 1);  // cheaper than scattered reads
      if (team_.lane() == 0) prior_code = scratch_.column[prior];
      if (present && precedes(code, own, prior_code, prior)) {
        scratch_.is_unsorted[bin_of(code)] = 1;
        is_wrong = true;
      }
      const bool starts = present & ((i == 0) | (code != prior_code));
      const unsigned lanes = team_.ballot(starts);
      tile_.positions[item] = starts ? groups + popcount(lanes & ((1U << team_.lane()) - 1)) : none;
      groups += Team::size == 1 ? lanes : popcount(lanes);
    });
    if (team_.lane() == 0) scratch_.warp_groups[team_.warp()] = groups;
    return team_.barrier_count(is_wrong) == 0;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool has_long_unsorted_bin() const {
    constexpr unsigned most_to_compare = 96;
    const unsigned* const starts = scratch_.starts.at;
    bool found = false;
    THECA_NO_UNROLL
    for (unsigned bin = team_.rank; bin < bins(); bin += Team::size)
      found |= scratch_.is_unsorted[bin] && starts[bin + 1] - starts[bin] > most_to_compare;
    return team_.barrier_count(found) != 0;
  }

  /// Sorts the marked bins, by comparing all pairs.
  KOKKOS_FORCEINLINE_FUNCTION void compare_in_unsorted_bins() {
    tile_.for_own([&](unsigned item, unsigned i) {
      const unsigned bin = bin_of(codes_[item]);
      tile_.positions[item] = none;
      if (!scratch_.is_unsorted[bin]) return;
      const unsigned own = scratch_.order[i];
      unsigned position = scratch_.starts.at[bin];
      THECA_NO_UNROLL
      for (unsigned j = position, end = scratch_.starts.at[bin + 1]; j < end; ++j)
        position +=
            precedes(scratch_.column[scratch_.order[j]], scratch_.order[j], codes_[item], own);
      tile_.positions[item] = position << 16 | own;
    });
    team_.barrier();
    tile_.for_own([&](unsigned item, unsigned) {
      if (const unsigned move = tile_.positions[item]; move != none)
        scratch_.order[move >> 16] = move;
    });
    team_.barrier();
  }

  const Team& team_;
  Scratch& scratch_;
  const Record<Word>* records_;
  Tile<Team> tile_;
  unsigned skipped_, bits_;
  Word codes_[items];
};

}  // namespace theca::detail
