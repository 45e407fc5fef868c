#pragma once
// What a build does with a key that it is given more than once.

#include <theca/core/kokkos.hpp>
#include <theca/ragged/relation.hpp>

#include <concepts>

namespace theca {

/// A repeated key is an error.
inline constexpr struct UniqueKeys {
} unique_keys;

/// The first of a key's values, in input order, is kept.
inline constexpr struct KeepFirst {
} keep_first;

/// The last of a key's values, in input order, is kept.
inline constexpr struct KeepLast {
} keep_last;

/// The rows of a key are joined in input order. For `make_dict`.
inline constexpr struct Concatenate {
} concatenate;

/// A key's values are combined in input order by `op(earlier, later)`, which must be associative.
/// They are bracketed in the same way on every run and backend.
///
///     auto totals = theca::make_map("totals", cells, masses, theca::combine(theca::Plus()));
template <class Op>
struct Combine {
  Op op;
};

template <class Op>
Combine<Op> combine(const Op& op) {
  return {op};
}

struct Min {
  template <class T>
  KOKKOS_FUNCTION T operator()(const T& a, const T& b) const {
    return b < a ? b : a;
  }
};

struct Max {
  template <class T>
  KOKKOS_FUNCTION T operator()(const T& a, const T& b) const {
    return a < b ? b : a;
  }
};

namespace detail {

template <class Rule>
inline constexpr bool is_combine = false;
template <class Op>
inline constexpr bool is_combine<Combine<Op>> = true;

template <class Rule>
concept PickingRule =
    std::same_as<Rule, UniqueKeys> || std::same_as<Rule, KeepFirst> || std::same_as<Rule, KeepLast>;

}  // namespace detail

template <class Rule>
concept MapRule = detail::PickingRule<Rule> || detail::is_combine<Rule>;

template <class Rule>
concept DictRule = detail::PickingRule<Rule> || std::same_as<Rule, Concatenate>;

}  // namespace theca
