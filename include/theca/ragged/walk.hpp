#pragma once
// Shares the elements of ragged rows evenly among threads, however long or short the rows are.

#include <theca/core/bisect.hpp>
#include <theca/core/bits.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/team.hpp>
#include <theca/ragged/contents.hpp>

#include <algorithm>
#include <cstddef>

namespace theca::detail {

/// A place on the path that passes a row's elements, then its end, then the next row's elements.
struct PathPoint {
  std::size_t row, element;
};

/// That path, cut into `count` equal stretches. An empty row counts as much as an element.
struct Stretches {
  RowIndex index;
  std::size_t length, count;

  /// Several stretches for each group of `threads` that can run at once, none under `shortest`.
  template <ExecutionSpace Exec>
  Stretches(const Exec& exec, const RowIndex& rows, unsigned threads, std::size_t shortest)
      : index(rows) {
    constexpr std::size_t waves = 4, longest = std::size_t{1} << 30;
    const std::size_t path = rows.rows + rows.elements;
    const std::size_t groups = ceil_div(exec.concurrency(), threads);
    length = std::clamp(ceil_div(path, groups * waves), shortest, longest);
    count = ceil_div(path, length);
  }

  KOKKOS_FUNCTION PathPoint start_of(std::size_t stretch) const {
    const std::size_t distance = min_of(stretch * length, index.rows + index.elements);
    const auto has_ended = [&](std::size_t row) { return index.offsets[row + 1] + row < distance; };
    const std::size_t row = bisect(std::size_t{0}, index.rows, has_ended);
    return {row, distance - row};
  }

  /// The start and the end of a stretch. All lanes of a warp call it, and search side by side.
  template <class Team>
  KOKKOS_FUNCTION void find(const Team& team, std::size_t stretch, PathPoint& start,
                            PathPoint& end) const {
    const PathPoint found = start_of(stretch + team.lane() % 2);
    start = team.shuffle(found, 0);
    end = Team::lanes > 1 ? team.shuffle(found, 1) : start_of(stretch + 1);
  }
};

/// With no number of teams to a multiprocessor, the compiler fits as many as the task allows.
template <ExecutionSpace Exec>
using WalkTeam = Team<Exec, 128, 0>;

/// Gives each warp a stretch, and calls `task.run(team, stretch, start, end)` on all its lanes.
template <ExecutionSpace Exec, class Task>
struct StretchKernel {
  using Team = WalkTeam<Exec>;
  struct Scratch {};
  Stretches stretches;
  Task task;

  KOKKOS_FUNCTION void operator()(const Team& team, Scratch&) const {
    const std::size_t stretch = team.index * Team::warps + team.warp();
    if (stretch >= stretches.count) return;
    PathPoint start, end;
    stretches.find(team, stretch, start, end);
    task.run(team, stretch, start, end);
  }
};

template <ExecutionSpace Exec>
Stretches warp_stretches(const Exec& exec, const RowIndex& index) {
  return {exec, index, WalkTeam<Exec>::lanes, WalkTeam<Exec>::on_gpu ? 256U : 4096U};
}

template <ExecutionSpace Exec, class Task>
void run_stretches(const char* label, const Exec& exec, const Stretches& stretches,
                   const Task& task) {
  launch_teams(label, exec, ceil_div(stretches.count, WalkTeam<Exec>::warps),
               StretchKernel<Exec, Task>{stretches, task});
}

/// Takes a warp through the elements of its stretch, with consecutive ones on consecutive lanes.
template <class F>
struct VisitEach {
  RowIndex index;
  F f;

  KOKKOS_FUNCTION std::size_t end_of(std::size_t row) const {
    return index.offsets[min_of(row + 1, index.rows)];
  }

  template <class Team>
  KOKKOS_FUNCTION void run(const Team& team, std::size_t, PathPoint start, PathPoint end) const {
    constexpr unsigned lanes = Team::lanes;
    const unsigned lane = team.lane();
    std::size_t row = start.row, element = start.element;
    std::size_t passed = element - index.offsets[row], next_end = end_of(row + lane);
    for (; element < end.element; row += lanes, passed = 0) {
      // Each lane holds the bounds of one row, counted from `element`. The next are on their way.
      const auto stop = static_cast<unsigned>(min_of(next_end, end.element) - element);
      next_end = end_of(row + lanes + lane);
      const unsigned stop_below = team.shuffle(stop, lane - 1);
      const unsigned begin = lane == 0 ? 0 : stop_below, total = team.shuffle(stop, lanes - 1);
      for (unsigned first = 0; first < total; first += lanes) {
        const unsigned i = first + lane;
        unsigned owner = 0;
        THECA_UNROLL
        for (unsigned half = lanes / 2; half > 0; half /= 2)
          if (team.shuffle(stop, owner + half - 1) <= i) owner += half;
        const std::size_t position = (owner == 0 ? passed : 0) + (i - team.shuffle(begin, owner));
        if (i < total) f(row + owner, position, element + i);
      }
      element += total;
    }
  }
};

/// Queues `f(row, position, element)` for every element.
template <ExecutionSpace Exec, class F>
void visit_elements(const char* label, const Exec& exec, const RowIndex& index, const F& f) {
  run_stretches(label, exec, warp_stretches(exec, index), VisitEach<F>{index, f});
}

}  // namespace theca::detail
