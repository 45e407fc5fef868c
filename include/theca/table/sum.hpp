#pragma once
// Weighted sums over the arrays of a table set: the loop behind every mixture lookup.

#include <theca/table/index.hpp>
#include <theca/table/rule.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>

namespace theca {

/// One table of a mixture, by its number in the set, and its weight.
template <TableNumber T>
struct alignas(2 * sizeof(T)) Term {
  int table;
  T weight;
};

namespace detail {

/// It tests bits, since fast-math flags make a comparison with infinity always true.
template <TableNumber T>
KOKKOS_FORCEINLINE_FUNCTION bool is_finite(T number) {
  constexpr std::uint32_t exponent = sizeof(T) == 8 ? 0x7ff00000 : 0x7f800000;
  const auto top = static_cast<std::uint32_t>(bit_cast<BitsOf<T>>(number) >> (8 * sizeof(T) - 32));
  return (top & exponent) != exponent;
}

/// Whether a term names one of `tables` tables and has a finite weight.
template <TableNumber T>
KOKKOS_FORCEINLINE_FUNCTION bool is_valid(const Term<T>& term, std::uint32_t tables) {
  const bool is_known = static_cast<std::uint32_t>(term.table) < tables;
  const bool has_weight = is_finite(term.weight);
  return is_known && has_weight;
}

/// The same, and if not, reports why.
template <TableNumber T>
KOKKOS_FORCEINLINE_FUNCTION bool check_term(const Term<T>& term, std::uint32_t tables,
                                            std::uint64_t mixture, FaultRecorder faults) {
  if (is_valid(term, tables)) return true;
  if (static_cast<std::uint32_t>(term.table) >= tables)
    report(faults, LookupFault::unknown_table, term.table, tables, mixture);
  else
    report(faults, LookupFault::bad_weight, fault_value(term.weight), term.table, mixture);
  return false;
}

/// Whether `mixture` is one of `count`. If not, reports it.
KOKKOS_FORCEINLINE_FUNCTION bool check_mixture(std::int64_t mixture, std::uint32_t count,
                                               std::uint64_t query, FaultRecorder faults) {
  if (static_cast<std::uint64_t>(mixture) < count) return true;
  report(faults, LookupFault::unknown_mixture, mixture, count, query);
  return false;
}

/// The tables of a set, one after another, and their common index.
template <TableNumber T, int Channels>
struct SetArrays : PointArrays<T, Channels> {
  using Sum = Values<T, Channels>;

  IndexShape<T> shape;
  const IndexEntry* index;
  std::uint32_t count;

  KOKKOS_FORCEINLINE_FUNCTION Cursor<T> cursor(T x) const {
    return {shape, index, count, shape.clamp(x)};
  }

  /// Adds the valid terms `term_of(k)` at `x`, for k in [first, end), in that order.
  template <class TermOf>
  KOKKOS_FORCEINLINE_FUNCTION void add(Sum& total, T x, std::uint32_t first, std::uint32_t end,
                                       const TermOf& term_of) const {
    // The usual loop has no code for the other laws.
    if (std::isnan(x))
      total = Sum::undefined();
    else if (this->ruled != 0 && first < end)
      add_terms<true>(total, x, first, end, term_of);
    else if (first < end)
      add_terms<false>(total, x, first, end, term_of);
  }

 private:
  template <bool HasRules, class TermOf>
  KOKKOS_FORCEINLINE_FUNCTION void add_terms(Sum& total, T x, std::uint32_t first,
                                             std::uint32_t end, const TermOf& term_of) const {
    const auto at = cursor(x);
    Term<T> next = term_of(first);
    std::uint32_t guess = at.guess_one_of_many(next.table);
    for (std::uint32_t k = first; k < end;) {
      const Term<T> term = next;
      const auto guessed = segment_at(this->points, guess);
      Rule rule = HasRules ? this->rule(guessed.position) : Rule::linear;
      // The next term's cell is fetched while this one's points are on their way. Fetching its
      // points as well is slower: warps then drift apart, and stop sharing tables in the cache.
      if (++k < end) next = term_of(k);
      guess = at.guess_one_of_many(next.table);
#if !THECA_GPU_PASS
      // A CPU has no other threads to hide its misses behind, so it does look far ahead.
      if (constexpr std::uint32_t lead = 8; k + lead < end) {
        const auto* const later = this->points + at.guess(term_of(k + lead).table);
        prefetch(later);
        prefetch(&later[1].y.channel[Channels - 1]);
      }
#endif
      const auto segment = at.correct(this->points, term.table, guessed);
      if (HasRules && segment.position != guessed.position) rule = this->rule(segment.position);
      if (rule != Rule::linear)
        this->add_by_rule(total, term.weight, segment.position, x, term.table);
      else
        add_on_line(total, term.weight, segment.ends, at.x());
    }
  }
};

/// Mixture m is the terms from `offsets[m]` to `offsets[m + 1]`.
template <TableNumber T, int Channels>
struct MixtureArrays {
  using Sum = Values<T, Channels>;

  SetArrays<T, Channels> tables;
  const std::size_t* offsets;
  const Term<T>* terms;
  std::uint32_t count;

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t first_term(std::uint32_t mixture) const {
    return static_cast<std::uint32_t>(offsets[mixture]);
  }

  /// The value of a valid mixture at any x.
  KOKKOS_FORCEINLINE_FUNCTION Sum sum(std::uint32_t mixture, T x) const {
    Sum total{};
    tables.add(total, x, first_term(mixture), first_term(mixture + 1),
               [&](std::uint32_t k) { return terms[k]; });
    return total;
  }
};

}  // namespace detail
}  // namespace theca
