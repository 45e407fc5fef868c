#pragma once

#include <theca/core/bisect.hpp>
#include <theca/core/bits.hpp>
#include <theca/core/builder.hpp>
#include <theca/core/dual_array.hpp>
#include <theca/core/dual_container.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/team.hpp>
#include <theca/ragged/build/allocate.hpp>
#include <theca/ragged/for_each.hpp>
#include <theca/ragged/ragged.hpp>
#include <theca/ragged/relation.hpp>
#include <theca/ragged/walk.hpp>

#include <concepts>
#include <cstddef>
#include <type_traits>

namespace theca {

/// A callback that makes one `Result` of two.
template <class F, class Result>
concept Combines = requires(const F& combine, const Result& part) {
  { combine(part, part) } -> std::convertible_to<Result>;
};

namespace detail {

template <class From, class To>
concept Narrows =
    std::is_arithmetic_v<From> && std::is_arithmetic_v<To> &&
    (std::integral<From> == std::integral<To> ? sizeof(To) < sizeof(From) : std::integral<To>);

/// Each warp reduces the rows that end in its stretch, from where the stretch starts. What it has
/// of a row that goes on is joined to that row's result afterwards.
template <class Value, class Result, class Combine, class Transform>
struct RowReduction {
  struct Unfinished {
    std::size_t row;
    Result part;
  };
  /// The positions [first, end) of a row.
  struct Part {
    std::size_t row, first, end;
  };
  /// A lane reduces a part up to this long alone. The warp shares a longer one in chunks.
  static constexpr unsigned longest_alone = 96, chunk = 8;

  RowIndex index;
  const Value* values;
  Result* results;
  Unfinished* unfinished;
  Result identity;
  Combine combine;
  Transform transform;

  KOKKOS_FUNCTION Result reduce_alone(const Part& part) const {
    const Value* const row = values + index.offsets[part.row];
    Result result = identity;
    // A stretch is at most 2^30 long.
    const auto count = static_cast<unsigned>(part.end - part.first);
    for (unsigned i = 0; i < count; ++i) {
      const std::size_t position = part.first + i;
      const Result term = call_on_value(transform, part.row, position, row[position]);
      result = combine(result, term);
    }
    return result;
  }

  template <class Team>
  KOKKOS_FUNCTION Result reduce_together(const Team& team, const Part& part) const {
    Result result = identity;
    for (std::size_t first = part.first; first < part.end; first += Team::lanes * chunk) {
      const std::size_t own = min_of(first + team.lane() * chunk, part.end);
      Result sum = reduce_alone({part.row, own, min_of(own + chunk, part.end)});
      THECA_UNROLL
      for (unsigned step = 1; step < Team::lanes; step *= 2) {
        const Result above = team.shuffle(sum, team.lane() + step);
        if (team.lane() % (2 * step) == 0) sum = combine(sum, above);
      }
      result = combine(result, team.shuffle(sum, 0));
    }
    return result;
  }

  template <class Team>
  KOKKOS_FUNCTION void run(const Team& team, std::size_t stretch, PathPoint start,
                           PathPoint end) const {
    for (std::size_t first_row = start.row; first_row <= end.row; first_row += Team::lanes) {
      const std::size_t row = first_row + team.lane();
      Part part{min_of(row, index.rows), 0, 0};
      if (row <= end.row && row < index.rows) {
        part.first = row == start.row ? start.element - index.offsets[row] : 0;
        part.end = min_of(index.offsets[row + 1], end.element) - index.offsets[row];
      }
      const bool is_long = Team::on_gpu && part.end - part.first > longest_alone;
      Result result = is_long ? identity : reduce_alone(part);
      for (unsigned left = team.ballot(is_long); left != 0; left &= left - 1) {
        const unsigned owner = countr_zero(left);
        const Result whole = reduce_together(team, team.shuffle(part, owner));
        if (team.lane() == owner) result = whole;
      }
      if (row < end.row) results[row] = result;
      if (row == end.row) unfinished[stretch] = {row, result};
    }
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
          TakesValue<const detail::ValueOf<T>> Transform = Identity>
Kokkos::View<Result*, Device> reduce_rows(const detail::ExecOf<Device>& exec,
                                          const Ragged<T, Device>& ragged,
                                          const Result& identity = {}, const Combine& combine = {},
                                          const Transform& transform = {},
                                          Workspace* workspace = nullptr) {
  using Value = detail::ValueOf<T>;
  using Term = detail::ResultOnValue<Transform, const Value>;
  static_assert(!detail::Narrows<Term, Result>,
                "theca: reduce_rows gives the type of its identity, which is narrower than the "
                "values here. Write the identity in their type, such as 0.0 for 0.");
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
  detail::run_stretches("theca::reduce_rows::walk", exec, stretches, reduction);
  builder.for_each(
      "theca::reduce_rows::join", stretches.count > 1 ? stretches.count : 0,
      KOKKOS_LAMBDA(std::size_t stretch) { reduction.join(stretch, stretches.count); });
  return results.view();
}

template <class T, KokkosDevice Device, detail::Viewable Result = detail::ValueOf<T>,
          Combines<Result> Combine = Plus,
          TakesValue<const detail::ValueOf<T>> Transform = Identity>
Kokkos::View<Result*, Device> reduce_rows(const Ragged<T, Device>& ragged,
                                          const Result& identity = {}, const Combine& combine = {},
                                          const Transform& transform = {},
                                          Workspace* workspace = nullptr) {
  return reduce_rows(detail::ExecOf<Device>(), ragged, identity, combine, transform, workspace);
}

}  // namespace theca
