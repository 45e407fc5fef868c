#pragma once

#include <theca/core/kokkos.hpp>

#include <concepts>
#include <type_traits>

namespace theca::detail {

/// The first position in [first, last) at which `holds` is false, or `last` if there is none.
/// `holds` is true up to some position and false from there on.
///
///     const auto above = bisect(0U, size, [&](unsigned i) { return sorted[i] <= x; });
THECA_TAKES_HOST_CALLABLES
template <std::integral Index, class Predicate>
KOKKOS_FORCEINLINE_FUNCTION Index bisect(Index first, std::type_identity_t<Index> last,
                                         const Predicate& holds) {
  if (first >= last) return first;
  // The number of rounds depends on the length alone, so no branch is mispredicted.
  for (Index candidates = last - first + 1; candidates > 1;) {
    const Index half = candidates / 2;
    const Index next = first + half;
    first = holds(next - 1) ? next : first;
    candidates -= half;
  }
  return first;
}

}  // namespace theca::detail
