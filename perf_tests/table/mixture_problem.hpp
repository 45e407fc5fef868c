#pragma once
// Tables and mixtures in Theca's form and in the plain one, and queries for them.

#include <theca/table/make_mixtures.hpp>

#include "table/plain.hpp"

namespace theca::perf::tables {

/// The mixtures of XSBench's "large" problem, which has this many tables.
inline constexpr std::size_t reactor_materials = 12, reactor_tables = 355;

/// Mixtures with the sizes and overlaps of those.
Lists<Term<double>> reactor_lists();

/// One of `count` mixtures: with XSBench's odds if there are 12, else all equally likely.
KOKKOS_INLINE_FUNCTION int pick_mixture(std::size_t count, double roll) {
  if (count != reactor_materials) return static_cast<int>(roll * count);
  const int per_mille[reactor_materials] = {139, 52, 275, 134, 154, 64, 66, 55, 8, 15, 25, 13};
  int material = 0;
  for (int left = static_cast<int>(roll * 1000); left >= per_mille[material];)
    left -= per_mille[material++];
  return material;
}

/// `count` mixtures, each of `least` to `most` random tables.
template <class T>
Lists<Term<T>> random_lists(std::size_t count, int least, int most, std::size_t tables) {
  std::uint64_t draws = 0;
  Lists<Term<T>> lists(count);
  for (auto& list : lists)
    for (int left = least + static_cast<int>((most - least + 1) * draw(draws++)); left > 0; --left)
      list.push_back({static_cast<int>(tables * draw(draws++)), static_cast<T>(draw(draws++))});
  return lists;
}

/// Tables on the host. With `LogLog`, every other one is log-log.
template <class T, int Channels, bool LogLog = false>
struct Library {
  Library(Grids grids, std::size_t count, std::size_t points) {
    std::uint64_t draws = 0;
    for (const Curve& curve : make_curves(grids, count, points)) {
      x.emplace_back(curve.x.begin(), curve.x.end());
      std::vector<T>& rows = y.emplace_back();
      rows.reserve(curve.y.size() * Channels);
      for (const double value : curve.y)
        for (int c = 0; c < Channels; ++c) rows.push_back(value * (c + draw(draws++)));
      tables.emplace_back(x.back(), rows, LogLog && x.size() % 2 == 1 ? Law::log_log : Law::linear);
    }
  }

  /// Linear tables on other uniform grids, which threads can draw apart.
  Library(std::size_t count, std::size_t points) : x(count), y(count), tables(count) {
#pragma omp parallel for
    for (std::size_t t = 0; t < count; ++t) {
      std::uint64_t draws = t << 40;
      x[t].resize(points);
      y[t].resize(points * Channels);
      std::vector<double> sums(points + 1);
      double sum = 0;
      for (double& partial : sums) partial = sum -= std::log(1 - draw(draws++));
      for (std::size_t i = 0; i < points; ++i) x[t][i] = static_cast<T>(sums[i] / sum);
      for (T& value : y[t]) value = static_cast<T>(draw(draws++));
      tables[t] = {x[t], y[t]};
    }
  }

  Lists<T> x, y;
  std::vector<Table<T, Channels>> tables;
};

template <class T>
struct Queries {
  Kokkos::View<int*> ids;
  Kokkos::View<T*> xs;
};

template <class T, int Channels, bool LogLog = false>
struct MixtureProblem {
  MixtureProblem(Grids kind, const Library<T, Channels, LogLog>& library,
                 const Lists<Term<T>>& lists)
      : grids(kind),
        set(make_table_set("nuclides", library.tables)),
        mixtures(make_mixtures("materials", set, lists)),
        plain{Joined(library.x), Joined(library.y), Joined(lists)} {}

  /// Each query follows one of its mixture's tables.
  Queries<T> draw_queries(std::size_t count) const {
    Queries<T> queries{Kokkos::View<int*>("ids", count), Kokkos::View<T*>("xs", count)};
    const Joined<T> x = plain.x;
    const Joined<Term<T>> terms = plain.terms;
    const Grids kind = grids;
    Kokkos::parallel_for(
        "queries", count, KOKKOS_LAMBDA(std::size_t i) {
          const int m = pick_mixture(terms.first.size() - 1, draw(4 * i + 2));
          const std::size_t length = terms.first(m + 1) - terms.first(m);
          const auto k = static_cast<std::size_t>(draw(4 * i + 3) * length);
          const int table = terms.values(terms.first(m) + k).table;
          const std::size_t first = x.first(table);
          queries.ids(i) = m;
          queries.xs(i) = draw_query(kind, i, &x.values(first), x.first(table + 1) - first);
        });
    return queries;
  }

  Grids grids;
  TableSet<T, Channels> set;
  Mixtures<T, Channels> mixtures;
  PlainMixtures<T, Channels, LogLog> plain;
};

/// A user's kernel: one thread a query, in the caller's order.
template <class Lookup, class T, class Results>
void look_up_each(const Lookup& lookup, const Queries<T>& queries, const Results& results) {
  Kokkos::parallel_for(
      "user kernel", results.extent(0), KOKKOS_LAMBDA(std::size_t i) {
        const auto values = lookup(queries.ids(i), queries.xs(i));
        const T* const channels = reinterpret_cast<const T*>(&values);
        for (std::size_t c = 0; c < Results::static_extent(1); ++c) results(i, c) = channels[c];
      });
}

}  // namespace theca::perf::tables
