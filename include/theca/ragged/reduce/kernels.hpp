#pragma once
// The two ways to share a reduction of rows among threads: by rows, and by stretches.

#include <theca/core/bits.hpp>
#include <theca/core/builder.hpp>
#include <theca/core/host_tasks.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/team.hpp>
#include <theca/ragged/reduce/fold.hpp>
#include <theca/ragged/row_blocks.hpp>
#include <theca/ragged/walk.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>

namespace theca::detail {

/// The most values that a GPU's lane takes while others wait.
inline constexpr std::size_t longest_alone = 128;

/// For a GPU and rows of like lengths: 2^`width_bits` neighbouring lanes share each row.
template <ExecutionSpace Exec, class Fold>
struct ReduceByRows {
  using Team = detail::Team<Exec, 256, 0>;
  struct Scratch {};
  Fold fold;
  unsigned width_bits;

  KOKKOS_FUNCTION void operator()(const Team& team, Scratch&) const {
    const std::size_t row = (team.index * Team::size + team.rank) >> width_bits;
    const unsigned width = 1U << width_bits, rank = team.rank & (width - 1);
    const auto length = row < fold.index.rows ? static_cast<unsigned>(fold.index.length(row)) : 0;
    // An odd share keeps the lanes on different banks of the cache.
    const unsigned share = (length + width - 1) >> width_bits | 1, first = rank * share;
    const auto whole =
        fold.across(team, fold.alone(row, first, min_of(first + share, length)), width);
    if (rank == 0 && row < fold.index.rows) fold.finish(row, whole);
  }
};

/// Each warp reduces the rows that lie within its stretch, and keeps what it has of the others.
template <class Fold>
struct ReduceStretch {
  using Partial = typename Fold::Partial;
  /// Of the first row that ends in a stretch, and of `row`, which goes on past it.
  struct Ends {
    Partial closing, open;
    std::size_t row;
  };
  Fold fold;
  Ends* ends;  // null if a CPU's stretch takes the whole of each row that ends in it

  template <class Team>
    requires(!Team::on_gpu)
  void run(const Team&, std::size_t stretch, PathPoint start, PathPoint stop) const {
    const std::size_t* const offsets = fold.index.offsets;
    if (ends) {
      const std::size_t base = offsets[start.row], last = offsets[stop.row];
      ends[stretch].row = stop.row;
      ends[stretch].open =
          fold.alone(stop.row, max_of(start.element, last) - last, stop.element - last);
      if (stretch > 0 && start.row < stop.row) {
        ends[stretch].closing =
            fold.alone(start.row, start.element - base, offsets[start.row + 1] - base);
        ++start.row;
      }
    }
    for_rows(offsets, start.row, stop.row, {fold.values}, fold);
  }

  template <class Team>
  KOKKOS_FUNCTION void run(const Team& team, std::size_t stretch, PathPoint start,
                           PathPoint stop) const {
    const RowIndex& index = fold.index;
    for (std::size_t first_row = start.row; first_row <= stop.row; first_row += Team::lanes) {
      const std::size_t row = first_row + team.lane();
      std::size_t first = 0, end = 0;
      if (row <= stop.row && row < index.rows) {
        first = row == start.row ? start.element - index.offsets[row] : 0;
        end = min_of(index.offsets[row + 1], stop.element) - index.offsets[row];
      }
      const bool is_long = end - first > longest_alone;
      Partial own = fold.alone(row, first, is_long ? first : end);
      for (unsigned left = team.ballot(is_long); left != 0; left &= left - 1) {
        const unsigned owner = countr_zero(left);
        const Partial shared =
            fold.together(team, team.shuffle(first, owner), team.shuffle(end, owner),
                          [&](std::size_t from, std::size_t to) {
                            return fold.alone(first_row + owner, from, to);
                          });
        if (team.lane() == owner) own = shared;
      }
      if (row == stop.row) {
        ends[stretch].open = own;
        ends[stretch].row = row;
      } else if (row == start.row && stretch > 0) {
        ends[stretch].closing = own;
      } else if (row < stop.row) {
        fold.finish(row, own);
      }
    }
  }
};

/// The warp of the first stretch that leaves a row open joins all its parts.
template <ExecutionSpace Exec, class Fold>
struct JoinStretches {
  using Team = WalkTeam<Exec>;
  struct Scratch {};
  ReduceStretch<Fold> parts;
  Stretches stretches;

  KOKKOS_FUNCTION void operator()(const Team& team, Scratch&) const {
    // A CPU has few stretches, and one thread takes them all.
    const std::size_t first = team.index * Team::warps + team.warp();
    const std::size_t end = min_of(Team::on_gpu ? first + 1 : stretches.count, stretches.count - 1);
    for (std::size_t stretch = first; stretch < end; ++stretch) join(team, stretch);
  }

  KOKKOS_FUNCTION void join(const Team& team, std::size_t stretch) const {
    const Fold& fold = parts.fold;
    const auto* const ends = parts.ends;
    const std::size_t row = ends[stretch].row;
    if (stretch > 0 && ends[stretch - 1].row == row) return;
    const std::size_t last = stretches.end_of(row) / stretches.length;
    const auto open = fold.together(team, stretch, last, [&](std::size_t from, std::size_t to) {
      typename Fold::Partial joined;
      for (; from < to; ++from) joined = fold.join(joined, ends[from].open);
      return joined;
    });
    if (team.lane() == 0) fold.finish(row, fold.join(open, ends[last].closing));
  }
};

template <ExecutionSpace Exec, class Fold>
void queue_reduction(const Builder<Exec>& builder, const Fold& fold, Cost cost) {
  const Exec& exec = builder.exec;
  const RowIndex& index = fold.index;
  if (index.rows == 0) return;
  if constexpr (WalkTeam<Exec>::on_gpu) {
    using Kernel = ReduceByRows<Exec, Fold>;
    // Lanes take fewer values each while there are too few to fill the GPU.
    const auto share = std::clamp<std::size_t>(index.elements / exec.concurrency(), 4, 24);
    const auto lanes =
        std::clamp<std::size_t>(index.elements / index.rows / share, 1, Kernel::Team::lanes);
    const auto width_bits = static_cast<unsigned>(std::bit_width(lanes) - 1);
    if (index.longest <= longest_alone << width_bits)
      return launch_teams("theca::reduce_rows::rows", exec,
                          ceil_div(index.rows << width_bits, Kernel::Team::size),
                          Kernel{fold, width_bits});
  }
  using Join = JoinStretches<Exec, Fold>;
  const Stretches stretches = warp_stretches(exec, index, cost);
  const bool is_cut =
      Join::Team::on_gpu || (stretches.count > 1 && index.longest > stretches.length / 8);
  const auto ends = builder.template temporary<typename ReduceStretch<Fold>::Ends>(
      "theca::reduce_rows::ends", is_cut ? stretches.count : 0);
  const ReduceStretch<Fold> parts{fold, ends.data()};
  run_stretches("theca::reduce_rows::stretches", exec, stretches, parts);
  if (is_cut)
    launch_teams("theca::reduce_rows::join", exec,
                 Join::Team::on_gpu ? ceil_div(stretches.count, Join::Team::warps) : 1,
                 Join{parts, stretches});
}

}  // namespace theca::detail
