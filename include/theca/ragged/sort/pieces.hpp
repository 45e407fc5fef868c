#pragma once
// The first phase of a row sort. A team sorts the pieces that start in its stretch.

#include <theca/core/bisect.hpp>
#include <theca/core/bits.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/team.hpp>
#include <theca/ragged/sort/alone.hpp>
#include <theca/ragged/sort/merge.hpp>
#include <theca/ragged/sort/plan.hpp>
#include <theca/ragged/sort/short_rows.hpp>
#include <theca/ragged/walk.hpp>

#include <cstddef>
#include <type_traits>

namespace theca::detail {

/// Has `Method::sort_from(team, scratch, at, limit)` sort the pieces that start in a stretch. That
/// takes one or more from `at` on, and gives the place after them.
template <class Method>
struct SortStretch {
  using Team = typename Method::Team;
  using Scratch = typename Method::Scratch;
  Method method;
  Stretches stretches;

  KOKKOS_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    PathPoint at, end;
    stretches.find(team, team.index, at, end);
    const std::size_t* const row = stretches.index.offsets + at.row;
    at.element =
        min_of(row[0] + ceil_div(at.element - row[0], Method::tile) * Method::tile, row[1]);
    while (at.element < end.element) at = method.sort_from(team, scratch, at, end.element);
  }
};

/// On a CPU: one piece after another.
template <class Plan>
struct SortPiecesAlone {
  using Team = typename Plan::Team;
  using Item = typename Plan::Item;
  static constexpr unsigned tile = Plan::tile, longest_in_place = 4;
  struct Scratch {
    typename Plan::Tile first, second;
  };
  Plan plan;

  KOKKOS_FUNCTION PathPoint sort_from(const Team&, Scratch& scratch, PathPoint at,
                                      std::size_t limit) const {
    const std::size_t* const offsets = plan.index.offsets;
    for (; plan.index.length(at.row) <= longest_in_place; at = {at.row + 1, offsets[at.row + 1]}) {
      sort_in_registers<longest_in_place>(plan.items, at.element, offsets[at.row + 1] - at.element);
      if (offsets[at.row + 1] >= limit) return {at.row + 1, offsets[at.row + 1]};
    }
    const std::size_t left = offsets[at.row + 1] - at.element;
    const auto count = static_cast<unsigned>(min_of<std::size_t>(left, tile));
    const bool to_spare = Plan::is_in_spare(plan.index.length(at.row), 0);
    const Buffers<Item> buffers{scratch.first.items(), scratch.second.items()};
    for (unsigned i = 0; i < count; ++i) buffers.from[i] = plan.items.load(at.element + i);
    const Item* const sorted = sort_alone<Plan::per_thread>(plan.items, buffers, count);
    for (unsigned i = 0; i < count; ++i) plan.items.store(at.element + i, sorted[i], to_spare);
    return {at.row + (count == left), at.element + count};
  }
};

/// On a GPU: a batch of consecutive pieces at a time. Each piece gets the threads that its length
/// needs, so short rows fill a team as well as long ones, and merge only as often as they must.
template <class Plan>
struct SortPiecesTogether {
  using Team = typename Plan::Team;
  using Item = typename Plan::Item;
  static constexpr unsigned per_thread = Plan::per_thread, tile = Plan::tile;
  struct Scratch {
    typename Plan::Tile tile;
    /// For each piece of the batch, its first thread and its first item.
    unsigned threads[Team::size + 1], starts[Team::size + 1];
    bool is_unsortable[Team::size];
    typename Team::ScanScratch scan;
  };
  Plan plan;

  KOKKOS_FUNCTION PathPoint sort_from(const Team& team, Scratch& scratch, PathPoint at,
                                      std::size_t limit) const {
    const std::size_t row_end = plan.index.offsets[at.row + 1];
    const bool row_goes_on = row_end - at.element > tile;
    const bool to_spare = Plan::is_in_spare(row_end - plan.index.offsets[at.row], 0);
    const unsigned pieces = plan_batch(team, scratch, at, limit, row_goes_on);
    // Only the first piece can be part of a long row.
    const unsigned count = scratch.starts[pieces], spared = to_spare ? scratch.starts[1] : 0;

    Item* const items = scratch.tile.items();
    Plan::gather(team, count, items, [&](unsigned i) { return plan.items.load(at.element + i); });
    sort_batch(team, scratch, pieces);
    Plan::share(team, count,
                [&](unsigned i) { plan.items.store(at.element + i, items[i], i < spared); });
    return {at.row + (row_goes_on ? 0 : pieces), at.element + count};
  }

  /// Each thread looks at one row. Gives the number of pieces that there are threads for.
  KOKKOS_FUNCTION unsigned plan_batch(const Team& team, Scratch& scratch, PathPoint at,
                                      std::size_t limit, bool row_goes_on) const {
    const RowIndex& index = plan.index;
    const std::size_t row = at.row + team.rank;
    const std::size_t begin = max_of(index.offsets[min_of(row, index.rows)], at.element);
    const std::size_t end = row_goes_on ? begin + tile : index.offsets[min_of(row + 1, index.rows)];
    const bool is_ours = begin < limit && end - begin <= tile && (team.rank == 0 || !row_goes_on);
    const unsigned wanted = is_ours
                                ? (static_cast<unsigned>(end - begin) + per_thread - 1) / per_thread
                                : Team::size + 1;
    unsigned threads_so_far = 0;
    team.scan(
        Team::size, scratch.scan, [&](unsigned) { return wanted; },
        [&](unsigned, unsigned before) { threads_so_far = before + wanted; });
    scratch.threads[team.rank + 1] = threads_so_far;
    scratch.starts[team.rank + 1] = static_cast<unsigned>(end - at.element);
    if (team.rank == 0) scratch.threads[0] = scratch.starts[0] = 0;
    if constexpr (!Plan::Items::is_numeric) scratch.is_unsortable[team.rank] = false;
    return team.barrier_count(threads_so_far <= Team::size);
  }

  KOKKOS_FUNCTION void sort_batch(const Team& team, Scratch& scratch, unsigned pieces) const {
    // Threads that are left over join the last piece, past its end.
    const unsigned piece =
        bisect(0U, pieces - 1, [&](unsigned p) { return scratch.threads[p + 1] <= team.rank; });
    const unsigned first = scratch.starts[piece], end = scratch.starts[piece + 1];
    const unsigned rank = team.rank - scratch.threads[piece];
    const unsigned position = min_of(first + rank * per_thread, end), count = end - position;
    Item* const items = scratch.tile.items();
    team.barrier();
    if (count > 1) sort_run<per_thread>(plan.items, items + position, count);
    for (unsigned group = 1; team.barrier_count(group * per_thread < end - first) > 0; group *= 2) {
      const unsigned leader = rank & ~(2 * group - 1);
      const auto runs = runs_at(first + leader * per_thread, group * per_thread, end);
      Item run[per_thread];
      const bool merges = count > 0 && runs.middle < runs.end;
      if (merges && !merge_part(plan.items, items, runs, position, run))
        scratch.is_unsortable[piece] = true;
      team.barrier();
      if (merges && (Plan::Items::is_numeric || !scratch.is_unsortable[piece]))
        store_run(run, count, items + position);
    }
  }
};

template <ExecutionSpace Exec, class Plan>
void sort_pieces(const Exec& exec, const Plan& plan) {
  using Team = typename Plan::Team;
  using Method = std::conditional_t<Team::on_gpu, SortPiecesTogether<Plan>, SortPiecesAlone<Plan>>;
  const Stretches stretches(exec, plan.index, Team::size, Team::on_gpu ? 2048 : 512);
  launch_teams("theca::sort_rows::pieces", exec, stretches.count,
               SortStretch<Method>{{plan}, stretches});
}

}  // namespace theca::detail
