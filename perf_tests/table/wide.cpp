// Every kind of lookup, on shapes that it was not tuned to. The size is the number of queries.

#include <theca/hierarchy/mirror.hpp>
#include <theca/table/batch.hpp>
#include <theca/table/grid.hpp>
#include <theca/table/presum.hpp>

#include "table/mixture_problem.hpp"

namespace theca::perf::tables::wide {

/// A problem of `tables` tables of `points` points, in `mixtures` of `least` to `most` terms.
struct Shape {
  Grids grids;
  std::size_t tables, points, mixtures;
  int least, most;

  template <class T, int Channels, bool LogLog = false>
  MixtureProblem<T, Channels, LogLog> make() const {
    return {grids, {grids, tables, points}, random_lists<T>(mixtures, least, most, tables)};
  }
};

/// Small sizes take fresh queries for each call from this many, or a CPU would learn its branches.
std::size_t drawn(std::size_t count) { return std::max<std::size_t>(count, 200'000); }

/// Races `own(queries, results)` against `plain` in a user's kernel. The layout is Kokkos's own.
template <class T, int Channels, class Own, class Plain>
void race_lookups(Comparison& comparison, std::size_t count, const Queries<T>& all, const Own& own,
                  const Plain& plain, double tolerance = 0) {
  const Kokkos::View<T* [Channels]> found("found", count), expected("expected", count);
  Queries<T> queries;
  std::size_t calls = 0;
  const auto next_queries = [&] {
    const std::size_t first = calls++ / 2 * count % all.xs.size();
    const std::pair range(first, first + count);
    queries = {Kokkos::subview(all.ids, range), Kokkos::subview(all.xs, range)};
  };
  comparison.race([&] { own(queries, found); }, [&] { look_up_each(plain, queries, expected); },
                  next_queries);
  comparison.require(agree(found.data(), expected.data(), found.size(), tolerance),
                     "the results differ");
}

/// The plain log(x / a) / log(b / a) loses most of its digits on the narrowest intervals.
constexpr double tolerance_of(bool log_log) { return log_log ? 1e-2 : 0; }

template <class Lookup>
auto in_kernel(const Lookup& lookup) {
  return [=](const auto& queries, const auto& found) { look_up_each(lookup, queries, found); };
}

template <class T>
Queries<T> queries_for(Grids grids, const Kokkos::View<T*>& x, std::size_t count) {
  Queries<T> queries{Kokkos::View<int*>("ids", count), Kokkos::View<T*>("xs", count)};
  Kokkos::parallel_for(
      "queries", count,
      KOKKOS_LAMBDA(std::size_t i) { queries.xs(i) = draw_query(grids, i, x.data(), x.size()); });
  return queries;
}

template <class T, int Channels, bool LogLog, Grids grids, std::size_t points>
void one_table(Comparison& comparison, std::size_t count) {
  const Library<T, Channels, LogLog> library(grids, 1, points);
  const auto mirrored = mirror(library.tables[0]);
  const auto table = mirrored.view_device();
  const Kokkos::View<T*> x = on_device(library.x[0]), y = on_device(library.y[0]);
  const auto own = KOKKOS_LAMBDA(int, T at) { return (*table)(at); };
  const auto plain = KOKKOS_LAMBDA(int, T at) {
    Kokkos::Array<T, Channels> values{};
    add_table(values, T{1}, x.data(), y.data(), x.size(), LogLog, at);
    return values;
  };
  race_lookups<T, Channels>(comparison, count, queries_for(grids, x, drawn(count)), in_kernel(own),
                            plain, tolerance_of(LogLog));
}

void grid_interval(Comparison& comparison, std::size_t count) {
  const std::vector<double> points = make_curves(Grids::clustered, 1, 2000)[0].x;
  const auto mirrored = make_mirror<Grid<double>>(points);
  const auto grid = mirrored.view_device();
  const Kokkos::View<double*> x = on_device(points);
  const auto own = KOKKOS_LAMBDA(int, double at) { return 1.0 * grid->interval(at); };
  const auto plain = KOKKOS_LAMBDA(int, double at) {
    return 1.0 * binary_search(x.data(), x.size(), at).left;
  };
  race_lookups<double, 1>(comparison, count, queries_for(Grids::clustered, x, drawn(count)),
                          in_kernel(own), plain);
}

constexpr Shape few_short{Grids::uniform, 50, 40, 30, 1, 3};
constexpr Shape many_long{Grids::clustered, 200, 1500, 300, 5, 40};

void one_table_of_set(Comparison& comparison, std::size_t count) {
  const auto problem = Shape{Grids::uniform, 500, 200, 500, 1, 1}.make<float, 1>();
  const Joined<float> x = problem.plain.x, y = problem.plain.y;
  const auto plain = KOKKOS_LAMBDA(int table, float at) {
    Kokkos::Array<float, 1> value{};
    const std::size_t first = x.first(table);
    add_table(value, 1.F, &x.values(first), &y.values(first), x.first(table + 1) - first, false,
              at);
    return value;
  };
  race_lookups<float, 1>(comparison, count, problem.draw_queries(drawn(count)),
                         in_kernel(problem.set.view_device()), plain);
}

template <class T, int Channels, bool LogLog, const Shape& shape>
void mixtures_in_kernel(Comparison& comparison, std::size_t count) {
  const auto problem = shape.make<T, Channels, LogLog>();
  race_lookups<T, Channels>(comparison, count, problem.draw_queries(drawn(count)),
                            in_kernel(problem.mixtures.view_device()), problem.plain,
                            tolerance_of(LogLog));
}

template <class T, int Channels, bool LogLog, const Shape& shape>
void batch(Comparison& comparison, std::size_t count) {
  const auto problem = shape.make<T, Channels, LogLog>();
  Batch kept;
  const auto own = [&](const auto& queries, const auto& found) {
    kept.lookup(problem.mixtures, queries.ids, queries.xs, found);
  };
  race_lookups<T, Channels>(comparison, count, problem.draw_queries(drawn(count)), own,
                            problem.plain, tolerance_of(LogLog));
}

void presummed(Comparison& comparison, std::size_t count) {
  const auto problem = few_short.make<float, 1>();
  race_lookups<float, 1>(comparison, count, problem.draw_queries(drawn(count)),
                         in_kernel(presum(problem.mixtures).view_device()), problem.plain);
}

const bool registered = [] {
  constexpr std::size_t slow = largest(1e8, 1e7, 1e7), slowest = largest(1e8, 1e7, 1e6);
  add_sweep("table/lookup/7_float_points", one_table<float, 1, false, Grids::uniform, 7>);
  add_sweep("table/lookup/90_log_log_points", one_table<double, 1, true, Grids::clustered, 90>);
  add_sweep("table/lookup/50k_points_5_channels",
            one_table<double, 5, false, Grids::clustered, 50'000>, largest(1e8, 1e8, 1e7));
  add_sweep("table/grid_interval/2000_points", grid_interval);
  add_sweep("table/set_lookup/500_float_tables", one_table_of_set);
  add_sweep("table/mixture_lookup/1_to_3_terms", mixtures_in_kernel<float, 1, false, few_short>);
  add_sweep("table/mixture_lookup/5_to_40_terms", mixtures_in_kernel<double, 5, false, many_long>,
            slow);
  add_sweep("table/mixture_lookup/5_to_40_half_log_log",
            mixtures_in_kernel<double, 5, true, many_long>, slowest);
  add_sweep("table/batch/1_to_3_terms", batch<float, 1, false, few_short>);
  add_sweep("table/batch/5_to_40_terms", batch<double, 5, false, many_long>, slow);
  add_sweep("table/batch/5_to_40_half_log_log", batch<double, 5, true, many_long>, slowest);
  return add_sweep("table/presummed_lookup/1_to_3_terms", presummed);
}();

}  // namespace theca::perf::tables::wide
