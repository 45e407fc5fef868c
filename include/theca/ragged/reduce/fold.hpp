#pragma once
// How a lane, or the lanes of a warp, combine values in order.

#include <theca/core/bits.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/ragged/contents.hpp>
#include <theca/ragged/for_each.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace theca::detail {

template <class Value, class Result, class Combine, class Transform>
struct RowFold {
  /// Some consecutive values of a row, combined. `combine` need not have an identity.
  struct Partial {
    Result value = {};
    /// As wide as the value is aligned, so that a kernel reads no padding.
    std::conditional_t<(alignof(Result) > 4), std::uint64_t, std::uint32_t> is_empty = true;
  };

  RowIndex index;
  const Value* values;
  Result* results;
  Result initial;
  Combine combine;
  Transform transform;

  KOKKOS_FUNCTION Partial join(const Partial& left, const Partial& right) const {
    if (left.is_empty) return right;
    if (right.is_empty) return left;
    const Result value = combine(left.value, right.value);
    return {value, false};
  }

  KOKKOS_FUNCTION void finish(std::size_t row, const Partial& whole) const {
    results[row] = join({initial, false}, whole).value;
  }

  /// Combines the positions [first, end) of a row onto a result.
  KOKKOS_FORCEINLINE_FUNCTION Result onto(Result result, std::size_t row, std::size_t first,
                                          std::size_t end) const {
    const Value* const part = values + index.offsets[row] + first;
    // No stretch is longer than 2^30.
    for (unsigned i = 0, count = static_cast<unsigned>(end - first); i < count; ++i) {
      const Result term = call_on_value(transform, row, first + i, part[i]);
      result = combine(result, term);
    }
    return result;
  }

  KOKKOS_FORCEINLINE_FUNCTION Partial alone(std::size_t row, std::size_t first,
                                            std::size_t end) const {
    if (first >= end) return {};
    const Result term = call_on_value(transform, row, first, values[index.offsets[row] + first]);
    return {onto(term, row, first + 1, end), false};
  }

  /// Joins the partials of each `width` lanes, a power of two, in the first of them.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION Partial across(const Team& team, Partial own, unsigned width) const {
    for (unsigned step = 1; step < width; step *= 2) {
      const Partial above = team.shuffle(own, team.lane() + step);
      if ((team.lane() & (2 * step - 1)) == 0) own = join(own, above);
    }
    return own;
  }

  /// Has a warp join `partial_of(from, to)` over chunks of [first, end). Every lane gets the
  /// result.
  template <class Team, class PartialOf>
  KOKKOS_FORCEINLINE_FUNCTION Partial together(const Team& team, std::size_t first, std::size_t end,
                                               const PartialOf& partial_of) const {
    constexpr unsigned chunk = 8;
    Partial whole;
    for (; first < end; first += Team::lanes * chunk) {
      const std::size_t from = min_of(first + team.lane() * chunk, end);
      const Partial joined = across(team, partial_of(from, min_of(from + chunk, end)), Team::lanes);
      if (team.lane() == 0) whole = join(whole, joined);
    }
    return team.shuffle(whole, 0);
  }
};

}  // namespace theca::detail
