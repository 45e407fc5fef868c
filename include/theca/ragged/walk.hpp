#pragma once
// Shares the elements of ragged rows evenly among threads, however long or short the rows are.

#include <theca/core/bisect.hpp>
#include <theca/core/bits.hpp>
#include <theca/core/builder.hpp>
#include <theca/core/host_tasks.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/team.hpp>
#include <theca/ragged/contents.hpp>
#include <theca/ragged/row_blocks.hpp>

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

  /// One stretch, of at least `shortest`, for each group of `threads` that can run at once. Once
  /// those are long enough to pay for finding them, each group gets several, to even out the load.
  template <ExecutionSpace Exec>
  Stretches(const Exec& exec, const RowIndex& rows, unsigned threads, std::size_t shortest)
      : index(rows) {
    constexpr std::size_t waves = 4, longest = std::size_t{1} << 30;
    constexpr std::size_t long_enough = host_accessible<Exec> ? 1 << 18 : 256;
    const std::size_t path = rows.rows + rows.elements;
    const std::size_t even = ceil_div(path, ceil_div(exec.concurrency(), threads));
    length =
        std::clamp(std::max(std::min(even, long_enough), ceil_div(even, waves)), shortest, longest);
    count = ceil_div(path, length);
  }

  KOKKOS_FUNCTION std::size_t distance_to(std::size_t stretch) const {
    return min_of(stretch * length, index.rows + index.elements);
  }
  /// The distance along the path to the end of a row.
  KOKKOS_FUNCTION std::size_t end_of(std::size_t row) const { return index.offsets[row + 1] + row; }

  KOKKOS_FUNCTION PathPoint start_of(std::size_t stretch) const {
    const std::size_t distance = distance_to(stretch);
    if (stretch == 0) return {0, 0};
    if (stretch == count) return {index.rows, index.elements};
    const std::size_t row =
        bisect(std::size_t{0}, index.rows, [&](std::size_t r) { return end_of(r) < distance; });
    return {row, distance - row};
  }

  /// The start and the end of a stretch. All lanes of a warp call it.
  template <class Team>
  KOKKOS_FUNCTION void find(const Team& team, std::size_t stretch, PathPoint& start,
                            PathPoint& end) const {
    if constexpr (Team::on_gpu) {
      // Each half of the warp searches for one point, with a probe for each lane.
      constexpr unsigned probes = Team::lanes / 2;
      const unsigned half = team.lane() / probes;
      const std::size_t distance = distance_to(stretch + half);
      std::size_t row = 0;
      for (std::size_t left = index.rows; left > 0;) {
        const std::size_t step = ceil_div(left, probes);
        const std::size_t probe = row + (team.lane() % probes + 1) * step - 1;
        const unsigned ended = team.ballot(probe < index.rows && end_of(probe) < distance);
        row += step * popcount(ended >> half * probes & ((1U << probes) - 1));
        left = step - 1;
      }
      start = team.shuffle(PathPoint{row, distance - row}, 0);
      end = team.shuffle(PathPoint{row, distance - row}, probes);
    } else {
      start = start_of(stretch);
      end = start_of(stretch + 1);
    }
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

  THECA_TAKES_HOST_CALLABLES
  KOKKOS_FUNCTION void operator()(const Team& team, Scratch&) const {
    const std::size_t stretch = team.index * Team::warps + team.warp();
    if (stretch >= stretches.count) return;
    PathPoint start, end;
    stretches.find(team, stretch, start, end);
    task.run(team, stretch, start, end);
  }
};

template <ExecutionSpace Exec>
Stretches warp_stretches(const Exec& exec, const RowIndex& index, Cost cost) {
  using Team = WalkTeam<Exec>;
  // Within a row, a CPU takes several elements in a nanosecond.
  const bool is_light = !Team::on_gpu && cost == Cost::nanoseconds &&
                        index.rows + index.elements / 4 <= 2 * longest_light_loop;
  return {exec, index, Team::lanes, is_light ? 8 * longest_light_loop : Team::lanes};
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
  Touched touched;

  KOKKOS_FUNCTION std::size_t end_of(std::size_t row) const {
    return index.offsets[min_of(row + 1, index.rows)];
  }

  KOKKOS_FUNCTION void visit(std::size_t row, std::size_t first, std::size_t end) const {
    const std::size_t begin = index.offsets[row];
    for (std::size_t element = first; element < end; ++element) f(row, element - begin, element);
  }

  [[gnu::always_inline]] void whole_row(std::size_t row, std::size_t first,
                                        std::size_t length) const {
    for (std::size_t position = 0; position < length; ++position)
      f(row, position, first + position);
  }

  /// One whole row on a GPU.
  KOKKOS_FUNCTION void operator()(std::size_t row) const {
    visit(row, index.offsets[row], index.offsets[row + 1]);
  }

  template <class Team>
    requires(!Team::on_gpu)
  void run(const Team&, std::size_t, PathPoint start, PathPoint end) const {
    if (start.element > index.offsets[start.row]) {
      visit(start.row, start.element, min_of(end_of(start.row), end.element));
      if (start.row++ == end.row) return;
    }
    for_rows(index.offsets, start.row, end.row, touched, *this);
    visit(end.row, index.offsets[end.row], end.element);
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
void visit_elements(const char* label, const Exec& exec, const RowIndex& index, const F& f,
                    Cost cost = Cost::unknown, const Touched& touched = {}) {
  const VisitEach<F> each{index, f, touched};
  // Threads that take a row of a few elements each already touch neighbouring memory.
  if constexpr (WalkTeam<Exec>::on_gpu)
    if (index.longest <= 4) return Builder<Exec>{exec}.for_each(label, index.rows, each);
  run_stretches(label, exec, warp_stretches(exec, index, cost), each);
}

}  // namespace theca::detail
