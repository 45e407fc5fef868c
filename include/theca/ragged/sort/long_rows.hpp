#pragma once
// The second phase of a row sort. In each round, a team puts out one tile of a long row.

#include <theca/core/bits.hpp>
#include <theca/core/builder.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/team.hpp>
#include <theca/ragged/sort/alone.hpp>
#include <theca/ragged/sort/merge.hpp>
#include <theca/ragged/sort/plan.hpp>

#include <cstddef>

namespace theca::detail {

/// The tiles of a row are consecutive.
struct LongRowTile {
  std::size_t row_begin, row_length, rank;
  /// In this round, the part of the left run that the tile takes.
  std::size_t left, left_end;
  /// In a row's first tile: the splits of some round did not fit together.
  bool is_unsortable;
};

template <class Plan>
struct MergeRound {
  using Team = typename Plan::Team;
  using Item = typename Plan::Item;
  static constexpr std::size_t tile = Plan::tile;
  struct Scratch {
    typename Plan::Tile tiles[Team::on_gpu ? 1 : 2];
  };
  Plan plan;
  LongRowTile* tiles;
  unsigned round;

  KOKKOS_FUNCTION RunPair<std::size_t> runs_of(const LongRowTile& own) const {
    const std::size_t leader = own.rank >> (round + 1) << (round + 1);
    return runs_at(own.row_begin + leader * tile, tile << round, own.row_begin + own.row_length);
  }

  /// Finds where a tile starts in the left run, which is where the one before it ends.
  KOKKOS_FUNCTION void split(std::size_t t) const {
    LongRowTile& own = tiles[t];
    if (round >= Plan::rounds(own.row_length)) return;
    const bool from_spare = Plan::is_in_spare(own.row_length, round);
    const auto at = [&](std::size_t element) { return plan.items.load(element, from_spare); };
    const auto runs = runs_of(own);
    const std::size_t position = own.row_begin + own.rank * tile;
    own.left = runs.split(plan.items, position, at);
    if (position > runs.first) tiles[t - 1].left_end = own.left;
    if (position + tile >= runs.end) own.left_end = runs.middle;
  }

  KOKKOS_FUNCTION void check(std::size_t t) const {
    const LongRowTile& own = tiles[t];
    if (round < Plan::rounds(own.row_length) && own.left_end - own.left > tile)
      tiles[t - own.rank].is_unsortable = true;
  }

  KOKKOS_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const LongRowTile own = tiles[team.index];
    if (round >= Plan::rounds(own.row_length)) return;
    const bool from_spare = Plan::is_in_spare(own.row_length, round);
    const auto runs = runs_of(own);
    const std::size_t position = own.row_begin + own.rank * tile;
    const auto count = static_cast<unsigned>(min_of(tile, runs.end - position));

    // A row whose splits do not fit is only copied, so that it keeps its values.
    const bool copies = !Plan::Items::is_numeric && tiles[team.index - own.rank].is_unsortable;
    const std::size_t left = copies ? position : own.left;
    const unsigned middle = copies ? count : static_cast<unsigned>(own.left_end - own.left);
    const std::size_t right = runs.right_of(left, position) - middle;
    Plan::gather(team, count, scratch.tiles[0].items(), [&](unsigned i) {
      return plan.items.load((i < middle ? left : right) + i, from_spare);
    });
    const Item* const merged = merge(team, scratch, {0, middle, count});
    Plan::share(team, count,
                [&](unsigned i) { plan.items.store(position + i, merged[i], !from_spare); });
  }

  KOKKOS_FUNCTION Item* merge(const Team& team, Scratch& scratch, RunPair<unsigned> runs) const {
    Item* const items = scratch.tiles[0].items();
    if constexpr (Team::on_gpu) {
      const unsigned position = min_of(team.rank * Plan::per_thread, runs.end);
      Item run[Plan::per_thread];
      team.barrier();
      if (team.barrier_count(!merge_part(plan.items, items, runs, position, run)) == 0)
        store_run(run, runs.end - position, items + position);
      team.barrier();
      return items;
    } else {
      merge_runs(plan.items, items, runs, scratch.tiles[1].items());
      return scratch.tiles[1].items();
    }
  }
};

/// A bound on the lengths of the rows that is exact unless it is at most `enough`.
template <ExecutionSpace Exec>
std::size_t longest_row(const Builder<Exec>& builder, const RowIndex& index, std::size_t enough) {
  if (index.longest <= enough) return index.longest;
  return builder.largest(
      "theca::longest_row", index.rows,
      KOKKOS_LAMBDA(std::size_t row) { return index.length(row); });
}

/// Fills `tiles`, which has room for two for each tile's worth of elements, and gives their number.
template <class Plan, ExecutionSpace Exec>
std::size_t list_tiles(const Exec& exec, const RowIndex& index, LongRowTile* tiles) {
  std::size_t count = 0;
  Kokkos::parallel_scan(
      "theca::sort_rows::list", typename Builder<Exec>::Range(exec, 0, index.rows),
      KOKKOS_LAMBDA(std::size_t row, std::size_t & before, bool is_final) {
        const std::size_t length = index.length(row);
        if (length <= Plan::tile) return;
        const std::size_t own = ceil_div(length, Plan::tile);
        for (std::size_t rank = 0; is_final && rank < own; ++rank)
          tiles[before + rank] = {index.offsets[row], length, rank, 0, 0, false};
        before += own;
      },
      count);
  return count;
}

template <ExecutionSpace Exec, class Plan>
void merge_round(const Builder<Exec>& builder, const MergeRound<Plan>& round, std::size_t tiles) {
  builder.for_each(
      "theca::sort_rows::find_splits", tiles, KOKKOS_LAMBDA(std::size_t t) { round.split(t); });
  if (!Plan::Items::is_numeric)
    builder.for_each_light(
        "theca::sort_rows::check_splits", tiles, KOKKOS_LAMBDA(std::size_t t) { round.check(t); });
  launch_teams("theca::sort_rows::merge_tiles", builder.exec, tiles, round);
}

}  // namespace theca::detail
