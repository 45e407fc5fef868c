// The three ways to look up mixtures, each beside a binary search in every table.

#include <theca/table/batch.hpp>
#include <theca/table/presum.hpp>

#include <algorithm>
#include <optional>

#include "table/mixture_problem.hpp"

namespace theca::perf::tables::mixtures {

constexpr int channels = 5;
using Problem = MixtureProblem<double, channels>;
using Results = Kokkos::View<double* [channels], Kokkos::LayoutRight>;

/// 355 tables of 11,303 points, as in XSBench's "large". Unless there are 12 mixtures, each has 4
/// to 40 random tables. The problem is kept until another is asked for.
const Problem& mixture_problem(Grids grids, std::size_t count) {
  static std::optional<Problem> kept;
  static const detail::AtFinalize release([] { kept.reset(); });
  const std::size_t points = std::clamp<std::size_t>(scaled(113'030), 2, 11'303);
  if (!kept || kept->grids != grids || kept->mixtures.size() != count)
    kept.emplace(grids, Library<double, channels>(grids, reactor_tables, points),
                 count == reactor_materials ? reactor_lists()
                                            : random_lists<double>(count, 4, 40, reactor_tables));
  return *kept;
}

/// Times `look_up(queries, results)`. The baseline is so slow that it does the first few queries
/// only, and its time is scaled up to all of them. Those results are compared.
template <class F>
void compare(Comparison& comparison, const Problem& problem, std::size_t count, const F& look_up) {
  const Queries<double> queries = problem.draw_queries(count);
  const Results found("found", count), expected("expected", std::min(count, scaled(2'000'000)));
  const double ms = median_ms([&] { look_up(queries, found); });
  const double plain_ms = median_ms([&] { look_up_each(problem.plain, queries, expected); }, 1);
  comparison.require(agree(found.data(), expected.data(), expected.size()),
                     "the lookup and the search differ");
  comparison.theca(ms);
  comparison.baseline("binary_search", plain_ms * count / expected.extent(0));
  comparison.figure("G_per_s", static_cast<double>(count) / ms / 1e6);
}

Benchmark in_kernel(std::size_t mixture_count, std::size_t count) {
  return [=](Comparison& comparison, Grids grids) {
    const Problem& problem = mixture_problem(grids, mixture_count);
    compare(comparison, problem, scaled(count),
            [&](const Queries<double>& queries, const Results& found) {
              look_up_each(problem.mixtures.view_device(), queries, found);
            });
    comparison.figure("table_MB", static_cast<double>(problem.mixtures.bytes()) / 1e6);
  };
}

Benchmark batch(std::size_t mixture_count, std::size_t count, Rounding rounding) {
  return [=](Comparison& comparison, Grids grids) {
    const Problem& problem = mixture_problem(grids, mixture_count);
    Batch lookups(rounding);
    compare(comparison, problem, scaled(count),
            [&](const Queries<double>& queries, const Results& found) {
              lookups.lookup(problem.mixtures, queries.ids, queries.xs, found);
            });
  };
}

void presummed(Comparison& comparison, Grids grids) {
  const Problem& problem = mixture_problem(grids, 12);
  Presummed<double, channels> sums;
  comparison.figure("presum_ms", once_ms([&] { sums = presum(problem.mixtures); }));
  comparison.figure("update_ms", median_ms([&] { sums.update(problem.mixtures); }));
  comparison.figure("table_MB", static_cast<double>(sums.bytes()) / 1e6);
  compare(comparison, problem, scaled(170'000'000),
          [&](const Queries<double>& queries, const Results& found) {
            look_up_each(sums.view_device(), queries, found);
          });
}

const bool registered = [] {
  for (const Grids grids : {Grids::uniform, Grids::clustered, Grids::real}) {
    add_for(grids, "in_kernel/17M", in_kernel(12, 17'000'000));
    add_for(grids, "batch/170M", batch(12, 170'000'000, Rounding::shared));
    add_for(grids, "batch/17M", batch(12, 17'000'000, Rounding::shared));
    add_for(grids, "batch/1M", batch(12, 1'000'000, Rounding::shared));
    add_for(grids, "independent/17M", batch(12, 17'000'000, Rounding::independent));
    add_for(grids, "presummed/170M", presummed);
    add_for(grids, "100k_mixtures/in_kernel/17M", in_kernel(100'000, 17'000'000));
    add_for(grids, "100k_mixtures/batch/17M", batch(100'000, 17'000'000, Rounding::shared));
  }
  return true;
}();

}  // namespace theca::perf::tables::mixtures
