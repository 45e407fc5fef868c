#pragma once
// How a lane, or the lanes of a warp, combine values in order.

#include <theca/core/bits.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/ragged/contents.hpp>
#include <theca/ragged/for_each.hpp>
#include <theca/ragged/relation.hpp>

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

  /// Then the order of the terms is free, too.
  static constexpr bool adds_numbers =
      std::is_same_v<Combine, Plus> && std::is_arithmetic_v<Result> && sizeof(Result) >= 4;
  static constexpr std::size_t sums = 64 / min_of<std::size_t>(sizeof(Result), 8);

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

  /// Combines `count` values of a row onto a result. The first is `part[0]`, at `position`. No
  /// stretch is longer than 2^30.
  KOKKOS_FORCEINLINE_FUNCTION Result onto(Result result, std::size_t row, std::size_t position,
                                          const Value* part, std::size_t count) const {
    using Index = std::conditional_t<THECA_GPU_PASS, unsigned, std::size_t>;
    Index i = 0;
#if !THECA_GPU_PASS
    if constexpr (adds_numbers)
      if (count >= 4 * sums) {
        i = count / sums * sums;
        result += add_side_by_side(row, position, part, i);
      }
#endif
    for (; i < static_cast<Index>(count); ++i) {
      const Result term = call_on_value(transform, row, position + i, part[i]);
      result = combine(result, term);
    }
    return result;
  }

  /// A CPU waits for each addition to one sum, so it keeps several, and asks for memory early.
  Result add_side_by_side(std::size_t row, std::size_t position, const Value* part,
                          std::size_t count) const {
    constexpr std::uintptr_t bytes_ahead = 4096;
    // Integers may overflow in this order and not in the row's. -0.0 changes no sum.
    using Sum = typename std::conditional_t<std::is_integral_v<Result>, std::make_unsigned<Result>,
                                            std::type_identity<Result>>::type;
    Sum parts[sums];
    for (Sum& sum : parts) sum = -Sum(0);
    for (std::size_t first = 0; first < count; first += 8 * sums) {
      const std::size_t groups = min_of<std::size_t>(8, (count - first) / sums);
      // In a loop of its own, since it keeps g++ from vectorizing.
      for (std::size_t line = 0; line < groups * sums * sizeof(Value); line += 64)
        prefetch(part + first, bytes_ahead + line);
      for (std::size_t group = 0; group < groups; ++group)
        for (std::size_t k = 0; k < sums; ++k) {
          const std::size_t i = first + group * sums + k;
          const Result term = call_on_value(transform, row, position + i, part[i]);
          parts[k] += term;
        }
    }
    for (std::size_t k = 0; k < sums / 2; ++k) parts[k] += parts[k + sums / 2];
    for (std::size_t k = 1; k < sums / 2; ++k) parts[0] += parts[k];
    return static_cast<Result>(parts[0]);
  }

  [[gnu::always_inline]] void whole_row(std::size_t row, std::size_t first,
                                        std::size_t length) const {
    results[row] = onto(initial, row, 0, values + first, length);
  }

  KOKKOS_FORCEINLINE_FUNCTION Partial alone(std::size_t row, std::size_t first,
                                            std::size_t end) const {
    if (first >= end) return {};
    const Value* const part = values + index.offsets[row] + first;
    const Result term = call_on_value(transform, row, first, *part);
    return {onto(term, row, first + 1, part + 1, end - first - 1), false};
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
