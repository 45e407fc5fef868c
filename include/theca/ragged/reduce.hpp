#pragma once

#include <theca/core/bisect.hpp>
#include <theca/core/bits.hpp>
#include <theca/core/dual_array.hpp>
#include <theca/core/dual_container.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/team.hpp>
#include <theca/core/workspace.hpp>
#include <theca/ragged/build/allocate.hpp>
#include <theca/ragged/for_each.hpp>
#include <theca/ragged/ragged.hpp>
#include <theca/ragged/relation.hpp>
#include <theca/ragged/walk.hpp>

#include <concepts>
#include <cstddef>

namespace theca {

/// A callback that makes one `Result` of two.
template <class F, class Result>
concept Combines = requires(const F& combine, const Result& part) {
  { combine(part, part) } -> std::convertible_to<Result>;
};

namespace detail {

struct Itself {
  template <class T>
  KOKKOS_FUNCTION T operator()(const T& value) const {
    return value;
  }
};

/// Each warp reduces the rows that end in its stretch, from where the stretch starts. What it has
/// of a row that goes on is joined to that row's result afterwards.
template <class Value, class Result, class Combine, class Transform>
struct RowReduction {
  struct Unfinished {
    std::size_t row;
    Result part;
  };

  RowIndex index;
  const Value* values;
  Result* results;
  Unfinished* unfinished;
  Result identity;
  Combine combine;
  Transform transform;

  template <class Team>
  KOKKOS_FUNCTION void run(const Team& team, std::size_t stretch, PathPoint start,
                           PathPoint end) const {
    const unsigned lane = team.lane();
    Result carried = identity;
    walk(team, index, start, end, [&](const Visit& visit) {
      Result part = identity;
      if (visit.active)
        part = call_on_value(transform, visit.row, visit.position, values[visit.element]);
      const auto reach =
          visit.active ? static_cast<unsigned>(min_of<std::size_t>(visit.position, lane)) : 0;
      if (lane == 0) part = combine(carried, part);
      THECA_UNROLL
      for (unsigned step = 1; step < Team::lanes; step *= 2) {
        const Result below = team.shuffle(part, lane - step);
        if (step <= reach) part = combine(below, part);
      }
      const bool ends_row = visit.active && visit.element + 1 == index.offsets[visit.row + 1];
      if (ends_row) results[visit.row] = part;
      carried = team.shuffle(ends_row ? identity : part, popcount(team.ballot(visit.active)) - 1);
    });
    if (lane == 0) unfinished[stretch] = {end.row, carried};
  }

  KOKKOS_FUNCTION void join(std::size_t stretch, std::size_t stretches) const {
    const std::size_t row = unfinished[stretch].row;
    if (row == index.rows || (stretch > 0 && unfinished[stretch - 1].row == row)) return;
    const std::size_t end =
        bisect(stretch, stretches, [&](std::size_t s) { return unfinished[s].row == row; });
    Result part = identity;
    for (; stretch < end; ++stretch) part = combine(part, unfinished[stretch].part);
    results[row] = combine(part, results[row]);
  }
};

}  // namespace detail

/// A View with a result for each row: its values, each passed through `transform`, combined in
/// order. `combine` is associative and `identity`, the result of an empty row, changes nothing.
template <class T, KokkosDevice Device, detail::Viewable Result = detail::ValueOf<T>,
          Combines<Result> Combine = Plus,
          TakesValue<const detail::ValueOf<T>> Transform = detail::Itself>
Kokkos::View<Result*, Device> reduce_rows(const detail::ExecOf<Device>& exec,
                                          const Ragged<T, Device>& ragged,
                                          const Result& identity = {}, const Combine& combine = {},
                                          const Transform& transform = {},
                                          Workspace* workspace = nullptr) {
  using Value = detail::ValueOf<T>;
  using Term = detail::ResultOnValue<Transform, const Value>;
  static_assert(!(std::integral<Result> && std::floating_point<Term>),
                "theca: reduce_rows gives the type of its identity, and an integer would drop the "
                "fractions. Write 0.0 or 0.0f for 0.");
  using Reduction = detail::RowReduction<Value, Result, Combine, Transform>;
  const auto& contents = detail::Internals::read(ragged);
  const detail::RowIndex index = contents.last_level();
  const detail::Stretches stretches = detail::warp_stretches(exec, index);
  const detail::RaggedBuilder<detail::ExecOf<Device>> builder(exec, ragged.label(), workspace);
  const auto results = builder.template part<Result>("reduced", index.rows);
  const auto unfinished =
      builder.template part<typename Reduction::Unfinished>("unfinished", stretches.count);
  const Reduction reduction{
      index,    contents.values.data(), results.data(), unfinished.data(), identity, combine,
      transform};
  builder.for_each(
      "theca::reduce_rows::start", index.rows,
      KOKKOS_LAMBDA(std::size_t row) { reduction.results[row] = reduction.identity; });
  detail::run_stretches("theca::reduce_rows::walk", exec, stretches, reduction);
  builder.for_each(
      "theca::reduce_rows::join", stretches.count,
      KOKKOS_LAMBDA(std::size_t stretch) { reduction.join(stretch, stretches.count); });
  return results.view();
}

template <class T, KokkosDevice Device, detail::Viewable Result = detail::ValueOf<T>,
          Combines<Result> Combine = Plus,
          TakesValue<const detail::ValueOf<T>> Transform = detail::Itself>
Kokkos::View<Result*, Device> reduce_rows(const Ragged<T, Device>& ragged,
                                          const Result& identity = {}, const Combine& combine = {},
                                          const Transform& transform = {},
                                          Workspace* workspace = nullptr) {
  return reduce_rows(detail::ExecOf<Device>(), ragged, identity, combine, transform, workspace);
}

}  // namespace theca
