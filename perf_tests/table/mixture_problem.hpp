#pragma once
// A problem of the shape of XSBench's "large": 355 tables of 11,303 points and 5 channels.

#include <theca/table/make_mixtures.hpp>

#include "table/problem.hpp"

namespace theca::perf::tables {

inline constexpr int channels = 5;
using Results = Kokkos::View<double* [channels], Kokkos::LayoutRight>;

struct Queries {
  Kokkos::View<int*> ids;
  Kokkos::View<double*> xs;
};

/// The tables and mixtures in plain Views, with a binary search in each table: the baseline.
struct PlainMixtures {
  Kokkos::View<double*> x, y;
  Kokkos::View<std::size_t*> first_point, first_term;
  Kokkos::View<Term<double>*> terms;

  KOKKOS_FUNCTION Kokkos::Array<double, channels> operator()(int mixture, double energy) const {
    Kokkos::Array<double, channels> sum{};
    for (std::size_t k = first_term(mixture); k < first_term(mixture + 1); ++k) {
      const std::size_t first = first_point(terms(k).table);
      const Bracket at = binary_search(&x(first), first_point(terms(k).table + 1) - first, energy);
      const double* const left = &y((first + at.left) * channels);
      for (int c = 0; c < channels; ++c)
        sum[c] += terms(k).weight * (left[c] + at.fraction * (left[channels + c] - left[c]));
    }
    return sum;
  }
};

struct MixtureProblem {
  /// With 12 mixtures, they have the sizes, overlaps and odds of XSBench's materials. Otherwise
  /// each has 4 to 40 random tables, and all are equally likely.
  MixtureProblem(Grids grids, std::size_t mixture_count);

  Queries draw_queries(std::size_t count) const;

  Grids grids;
  Mixtures<double, channels> mixtures;
  PlainMixtures plain;
  double build_ms = 0;
};

/// The problem, which is kept until another is asked for.
const MixtureProblem& mixture_problem(Grids grids, std::size_t mixture_count);

}  // namespace theca::perf::tables
