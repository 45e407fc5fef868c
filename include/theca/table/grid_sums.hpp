#pragma once
// Sums each mixture at all the points of its own grid.

#include <theca/table/each_query.hpp>
#include <theca/table/runs.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace theca::detail {

/// The points of all the grids are themselves a sorted batch of queries.
template <TableNumber T, int Channels>
struct GridQueries {
  Point<T, Channels>* points;
  const std::uint32_t* starts;
  std::uint32_t grids;

  KOKKOS_FUNCTION std::uint32_t mixture(std::uint32_t i) const {
    return bisect(0U, grids, [&](std::uint32_t m) { return starts[m + 1] <= i; });
  }
  KOKKOS_FUNCTION T x(std::uint32_t i) const { return points[i].x; }
  KOKKOS_FUNCTION T* row(std::uint32_t i) const { return points[i].y.channel; }
};

/// Adds `weight` times a straight table to the rising points [sum, end), a segment at a time. The
/// first of them lies in the segment at `position`.
template <TableNumber T, int Channels>
void add_along(Point<T, Channels>* sum, Point<T, Channels>* end, T weight,
               const PointArrays<T, Channels>& tables, std::uint32_t position) {
  for (; sum != end; ++position) {
    const Point<T, Channels> a = tables.points[position], b = tables.points[position + 1];
    const T width = b.x - a.x;
    if (width == infinity<T> || tables.rule(position) == Rule::histogram) {
      for (; sum != end && (sum->x < b.x || b.x == infinity<T>); ++sum) sum->y.add(weight, a.y);
    } else {
      for (; sum != end && sum->x < b.x; ++sum) {
        const T of_a = (b.x - sum->x) / width, of_b = (sum->x - a.x) / width;
        sum->y.add(weight * of_a, a.y);
        sum->y.add(weight * of_b, b.y);
      }
    }
  }
}

/// Writes the sums at the points [first, end), with one search for each term.
template <TableNumber T, int Channels>
void walk_grids(const MixtureArrays<T, Channels>& mixtures, const GridQueries<T, Channels>& grids,
                std::uint32_t first, std::uint32_t end) {
  for (std::uint32_t i = first; i < end; ++i) grids.points[i].y = {};
  for (std::uint32_t m = grids.mixture(first); first < end; first = grids.starts[++m]) {
    Point<T, Channels>* const stop = grids.points + std::min(end, grids.starts[m + 1]);
    const auto at = mixtures.tables.cursor(grids.x(first));
    for (std::uint32_t k = mixtures.first_term(m); k < mixtures.first_term(m + 1); ++k) {
      const Term<T> term = mixtures.terms[k];
      add_along(grids.points + first, stop, term.weight, mixtures.tables,
                at.find(mixtures.tables.points, term.table).position);
    }
  }
}

/// Queues the sums at `count` points. The mixtures are straight, and of up to `most_terms` terms.
template <ExecutionSpace Exec, class T, int Channels>
void sum_on_grids(const Exec& exec, const MixtureArrays<T, Channels>& mixtures,
                  std::size_t most_terms, const GridQueries<T, Channels>& grids,
                  std::uint32_t count) {
  constexpr const char* label = "theca::presum::sums";
  // Every point is a knot, so in a shorter mixture few tables are straight across a run.
  constexpr std::size_t worth_runs = host_accessible<Exec> ? 128 : 32;
  if (most_terms >= worth_runs) {
    evaluate_runs(exec, label, mixtures, grids, count);
  } else if constexpr (host_accessible<Exec>) {
    const std::size_t each = task_length(exec, count);
    run_tasks(label, exec, ceil_div(count, each), [&](std::size_t task) {
      walk_grids(mixtures, grids, task * each, std::min<std::size_t>((task + 1) * each, count));
    });
  } else {
    evaluate_each(exec, label, mixtures, grids, count);
  }
}

}  // namespace theca::detail
