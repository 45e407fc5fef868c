// Every way to make or change tables. The plain way has no index, but makes the same checks.

#include <theca/hierarchy/mirror.hpp>
#include <theca/table/presum.hpp>

#include <algorithm>
#include <iterator>

#include "support/views.hpp"
#include "table/mixture_problem.hpp"

namespace theca::perf::tables::builds {

/// From host vectors of `size` points, which crowd around one x, to a table that kernels can use.
void table(Comparison& comparison, std::size_t size) {
  Curve curve{std::vector<double>(size), std::vector<double>(size, 1)};
#pragma omp parallel for
  for (std::size_t i = 0; i < size; ++i) {
    const double u = (static_cast<double>(i) + draw(i)) / static_cast<double>(size) - 0.4;
    curve.x[i] = 1 + u * u * u;
  }
  const auto finite = [](double value) { return std::isfinite(value); };
  comparison.race([&] { static_cast<void>(make_mirror<Table<double>>(curve.x, curve.y)); },
                  [&] {
                    comparison.require(std::ranges::is_sorted(curve.x) &&
                                           std::ranges::all_of(curve.x, finite) &&
                                           std::ranges::all_of(curve.y, finite),
                                       "the points are invalid");
                    const Kokkos::View<double*> x = on_device(curve.x), y = on_device(curve.y);
                  });
}

/// From host tables of `size` points in all.
template <std::size_t points>
void table_set(Comparison& comparison, std::size_t size) {
  const Library<float, 1> library(detail::ceil_div(size, points), std::min(size, points));
  comparison.race([&] { static_cast<void>(make_table_set("set", library.tables)); },
                  [&] { const Joined x(library.x), y(library.y); });
}

constexpr int set_size = 100;

KOKKOS_INLINE_FUNCTION bool is_valid(Term<float> term) {
  return term.table >= 0 && term.table < set_size && std::isfinite(term.weight);
}

/// Mixtures have 1 to 19 terms, of random tables.
struct DrawSize {
  KOKKOS_FUNCTION std::size_t operator()(std::size_t m) const {
    return 1 + static_cast<std::size_t>(19 * draw(64 * m));
  }
};
struct DrawTerm {
  KOKKOS_FUNCTION Term<float> operator()(std::size_t m, std::size_t k) const {
    return {static_cast<int>(set_size * draw(64 * m + 2 * k + 1)),
            static_cast<float>(draw(64 * m + 2 * k + 2))};
  }
};

TableSet<float> small_set() { return make_table_set("set", Library<float, 1>(set_size, 9).tables); }

void mixtures_from_lists(Comparison& comparison, std::size_t size) {
  const TableSet<float> set = small_set();
  Lists<Term<float>> lists(size / 10);
#pragma omp parallel for
  for (std::size_t m = 0; m < lists.size(); ++m) {
    lists[m].resize(DrawSize()(m));
    for (std::size_t k = 0; k < lists[m].size(); ++k) lists[m][k] = DrawTerm()(m, k);
  }
  comparison.race([&] { static_cast<void>(make_mixtures("mixtures", set, lists)); },
                  [&] {
                    const auto valid = [](auto& list) {
                      return std::ranges::all_of(list, is_valid);
                    };
                    comparison.require(std::ranges::all_of(lists, valid), "a bad term");
                    const Joined plain(lists);
                  });
}

/// With a thread for each mixture, counts the invalid `term_of(m, k)`, and stores all if asked to.
template <class TermOf>
int visit_plainly(const Joined<Term<float>>& terms, const TermOf& term_of, bool store) {
  int invalid = 0;
  Kokkos::parallel_reduce(
      "terms", terms.first.size() - 1,
      KOKKOS_LAMBDA(std::size_t m, int& sum) {
        for (std::size_t i = terms.first(m); i < terms.first(m + 1); ++i) {
          const Term<float> term = term_of(m, i - terms.first(m));
          sum += !is_valid(term);
          if (store) terms.values(i) = term;
        }
      },
      invalid);
  return invalid;
}

template <class SizeOf>
Joined<Term<float>> allocate_plainly(std::size_t count, const SizeOf& size_of) {
  Joined<Term<float>> terms;
  terms.first = uninitialized<std::size_t>(count + 1);
  terms.values = uninitialized<Term<float>>(plain_scan(terms.first, size_of));
  return terms;
}

/// Mixtures of about `size` terms in all, on the device in both forms.
struct Terms {
  explicit Terms(std::size_t size)
      : mixtures(make_mixtures("mixtures", set, size / 10, DrawSize(), DrawTerm())),
        plain(allocate_plainly(size / 10, DrawSize())) {
    visit_plainly(plain, DrawTerm(), true);
  }

  TableSet<float> set = small_set();
  Mixtures<float> mixtures;
  Joined<Term<float>> plain;
};

void mixtures_from_functions(Comparison& comparison, std::size_t size) {
  const Terms terms(size);
  const Joined source = terms.plain;
  const std::size_t count = terms.mixtures.size();
  const auto size_of = KOKKOS_LAMBDA(std::size_t m) {
    return source.first(m + 1) - source.first(m);
  };
  const auto term_of = KOKKOS_LAMBDA(std::size_t m, std::size_t k) {
    return source.values(source.first(m) + k);
  };
  comparison.race(
      [&] { static_cast<void>(make_mixtures("mixtures", terms.set, count, size_of, term_of)); },
      [&] {
        const int invalid = visit_plainly(allocate_plainly(count, size_of), term_of, true);
        comparison.require(invalid == 0, "a bad term");
      });
}

void weights_from_function(Comparison& comparison, std::size_t size) {
  Terms terms(size);
  const Joined plain = terms.plain;
  const auto weight_of = KOKKOS_LAMBDA(std::size_t m, std::size_t k) { return 1.F * (m + k); };
  const auto term_of = KOKKOS_LAMBDA(std::size_t m, std::size_t k) {
    return Term<float>{plain.values(plain.first(m) + k).table, weight_of(m, k)};
  };
  comparison.race([&] { terms.mixtures.set_weights(weight_of); },
                  [&] {
                    if (visit_plainly(plain, term_of, false) == 0)
                      visit_plainly(plain, term_of, true);
                  });
}

void weights_from_view(Comparison& comparison, std::size_t size) {
  Terms terms(size);
  const Joined plain = terms.plain;
  const Kokkos::View<float*> weights("weights", plain.values.size());
  Kokkos::deep_copy(weights, 0.5F);
  const auto check = KOKKOS_LAMBDA(std::size_t i, int& sum) { sum += !std::isfinite(weights(i)); };
  const auto store = KOKKOS_LAMBDA(std::size_t i) { plain.values(i).weight = weights(i); };
  comparison.race([&] { terms.mixtures.set_weights(weights); },
                  [&] {
                    int invalid = 0;
                    Kokkos::parallel_reduce("check", weights.size(), check, invalid);
                    if (invalid == 0) Kokkos::parallel_for("store", weights.size(), store);
                  });
}

/// Ten mixtures of ten tables, whose grids have about `size` points in all.
struct Sums {
  explicit Sums(std::size_t size)
      : library(30, std::max<std::size_t>(size / 100, 2)),
        lists(random_lists<double>(10, 10, 10, 30)),
        problem(Grids::uniform, library, lists) {}

  /// Sorts each mixture's points in the host's execution space.
  Queries<double> plain_grids() const {
    Lists<double> grids(lists.size());
    const Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace> each(0, lists.size());
    Kokkos::parallel_for("grids", each, [&](std::size_t m) {
      std::vector<double>& grid = grids[m];
      for (const Term<double>& term : lists[m])
        grid.insert(grid.end(), library.x[term.table].begin(), library.x[term.table].end());
      std::sort(grid.begin(), grid.end());
      grid.erase(std::unique(grid.begin(), grid.end()), grid.end());
    });
    return queries_of(grids);
  }

  /// The same grids, merged by threads, for where they are not timed.
  Queries<double> merged_grids() const {
    Lists<double> grids(lists.size());
#pragma omp parallel for
    for (std::size_t m = 0; m < lists.size(); ++m)
      for (const Term<double>& term : lists[m]) {
        std::vector<double> both;
        both.reserve(grids[m].size() + library.x[term.table].size());
        std::ranges::set_union(grids[m], library.x[term.table], std::back_inserter(both));
        grids[m] = std::move(both);
      }
    return queries_of(grids);
  }

  static Queries<double> queries_of(const Lists<double>& grids) {
    Lists<int> ids;
    for (const auto& grid : grids) ids.emplace_back(grid.size(), static_cast<int>(ids.size()));
    return {Joined(ids).values, Joined(grids).values};
  }

  Library<double, 5> library;
  Lists<Term<double>> lists;
  MixtureProblem<double, 5> problem;
};

using Rows = Kokkos::View<double* [5], Kokkos::LayoutRight>;

void make_sums(Comparison& comparison, std::size_t size) {
  const Sums sums(size);
  comparison.race([&] { static_cast<void>(presum(sums.problem.mixtures)); },
                  [&] {
                    const Queries<double> grids = sums.plain_grids();
                    const Rows rows(Kokkos::view_alloc(Kokkos::WithoutInitializing, "rows"),
                                    grids.xs.size());
                    look_up_each(sums.problem.plain, grids, rows);
                  });
}

void update_sums(Comparison& comparison, std::size_t size) {
  const Sums sums(size);
  auto summed = presum(sums.problem.mixtures, std::size_t{8} << 30);
  const Queries<double> grids = sums.merged_grids();
  const Rows rows("rows", grids.xs.size());
  comparison.race([&] { summed.update(sums.problem.mixtures); },
                  [&] { look_up_each(sums.problem.plain, grids, rows); });
}

const bool registered = [] {
  add_sweep("table/make_table", table);
  add_sweep("table/make_table_set/20_points_each", table_set<20>);
  add_sweep("table/make_table_set/5000_points_each", table_set<5000>);
  add_sweep("table/make_mixtures/from_lists", mixtures_from_lists);
  add_sweep("table/make_mixtures/from_functions", mixtures_from_functions);
  add_sweep("table/set_weights/from_function", weights_from_function);
  add_sweep("table/set_weights/from_view", weights_from_view);
  add_sweep("table/presum", make_sums, 10'000'000);
  return add_sweep("table/presummed_update", update_sums, largest(1e8, 1e8, 1e7));
}();

}  // namespace theca::perf::tables::builds
