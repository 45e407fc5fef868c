// One Table in a user's kernel, beside a binary search and the same kernel with no lookup.

#include <theca/hierarchy/mirror.hpp>
#include <theca/table/table.hpp>

#include <algorithm>

#include "table/plain.hpp"

namespace theca::perf::tables::single {

/// With one lookup a thread, fetching the query and storing the result take much of the time.
/// With many, of queries that are in a cache, the lookups themselves do.
enum class Use : std::uint8_t { once, repeated };

template <class Lookup>
double time_lookups(Use use, const Lookup& lookup, const Kokkos::View<double*>& queries,
                    const Kokkos::View<double*>& results) {
  constexpr std::size_t repeats = 32, in_cache = 1 << 18;
  const auto once = KOKKOS_LAMBDA(std::size_t i) { results(i) = lookup(queries(i)); };
  const auto repeated = KOKKOS_LAMBDA(std::size_t i) {
    const double* const own = &queries((i / 32 * 32 * repeats) % in_cache + i % 32);
    double sum = 0;
    for (std::size_t k = 0; k < repeats; ++k) sum += lookup(own[32 * k]);
    results(i) = sum;
  };
  if (use == Use::once)
    return median_ms([&] { Kokkos::parallel_for("once", queries.size(), once); });
  return median_ms([&] { Kokkos::parallel_for("repeated", queries.size() / repeats, repeated); });
}

struct Times {
  double table = 0, search = 0, nothing = 0;
};

Times time_curve(Comparison& comparison, Grids grids, Use use, const Curve& curve,
                 std::size_t count) {
  const Kokkos::View<double*> x = on_device(curve.x), y = on_device(curve.y);
  const Kokkos::View<double*> queries("queries", count), found("found", count),
      expected("expected", count);
  Kokkos::parallel_for(
      "queries", count,
      KOKKOS_LAMBDA(std::size_t i) { queries(i) = draw_query(grids, i, x.data(), x.size()); });
  const auto mirrored = make_mirror<Table<double>>(curve.x, curve.y);
  const auto table = mirrored.view_device();

  const auto nothing = KOKKOS_LAMBDA(double at) { return at; };
  const auto look_up = KOKKOS_LAMBDA(double at) { return (*table)(at); };
  const auto search = KOKKOS_LAMBDA(double at) {
    const auto [left, fraction] = binary_search(x.data(), x.size(), at);
    return y(left) + fraction * (y(left + 1) - y(left));
  };
  Times times;
  times.nothing = time_lookups(use, nothing, queries, found);
  times.table = time_lookups(use, look_up, queries, found);
  times.search = time_lookups(use, search, queries, expected);
  comparison.require(agree(found.data(), expected.data(), count), "Table and the search differ");
  return times;
}

/// Each of the curves in turn.
void compare(Comparison& comparison, Grids grids, Use use, const std::vector<Curve>& curves) {
  const std::size_t count = (scaled(30'000'000) / 1024 + 1) * 1024;
  Times total;
  double least_gain = INFINITY;
  for (const Curve& curve : curves) {
    const Times times = time_curve(comparison, grids, use, curve, count);
    total = {total.table + times.table, total.search + times.search, total.nothing + times.nothing};
    least_gain = std::min(least_gain, times.search / times.table);
  }
  comparison.theca(total.table);
  comparison.baseline("binary_search", total.search);
  comparison.baseline("no_lookup", total.nothing);
  comparison.figure("G_per_s", static_cast<double>(count * curves.size()) / total.table / 1e6);
  if (curves.size() > 1) comparison.figure("least_vs_binary_search", least_gain);
}

void add_use(Use use, const std::string& name) {
  for (const Grids grids : {Grids::uniform, Grids::clustered})
    for (const std::size_t points : {10, 300, 11'303, 1'000'000})
      add_for(grids, name + "/" + std::to_string(points), [=](Comparison& comparison, Grids) {
        compare(comparison, grids, use, make_curves(grids, 1, points));
      });
  add_for(Grids::real, name, [=](Comparison& comparison, Grids grids) {
    compare(comparison, grids, use, read_curves(option("grids")));
  });
}

const bool registered =
    (add_use(Use::once, "single/once"), add_use(Use::repeated, "single/repeated"), true);

}  // namespace theca::perf::tables::single
