#include "table/mixture_problem.hpp"

#include <optional>

namespace theca::perf::tables {
namespace materials {

constexpr int table_count = 355, reactor_materials = 12;
using Lists = std::vector<std::vector<Term<double>>>;

Lists make_lists(std::size_t count) {
  std::uint64_t draws = 0;
  Lists lists(count);
  if (count != reactor_materials) {
    for (auto& list : lists)
      for (int left = 4 + static_cast<int>(37 * draw(draws++)); left > 0; --left)
        list.push_back({static_cast<int>(table_count * draw(draws++)), draw(draws++)});
    return lists;
  }
  struct Block {
    int first, size;
  };
  const Block fuel{0, 321}, water{320, 4}, cladding{324, 5}, steel{329, 17}, alloy{346, 9};
  const std::vector<std::vector<Block>> blocks{{fuel},
                                               {cladding},
                                               {water},
                                               {water},
                                               {{0, 1}, steel, alloy},
                                               {water, steel},
                                               {water, steel},
                                               {water, steel},
                                               {water, steel},
                                               {water, steel},
                                               {water, cladding},
                                               {water, cladding}};
  for (std::size_t m = 0; m < count; ++m)
    for (const Block& block : blocks[m])
      for (int t = 0; t < block.size; ++t) lists[m].push_back({block.first + t, draw(draws++)});
  return lists;
}

KOKKOS_INLINE_FUNCTION int pick(int count, double roll) {
  if (count != reactor_materials) return static_cast<int>(roll * count);
  const int per_mille[reactor_materials] = {139, 52, 275, 134, 154, 64, 66, 55, 8, 15, 25, 13};
  int material = 0;
  for (int left = static_cast<int>(roll * 1000); left >= per_mille[material];)
    left -= per_mille[material++];
  return material;
}

void fill(const Queries& queries, Grids grids, const PlainMixtures& plain) {
  Kokkos::parallel_for(
      "queries", queries.ids.size(), KOKKOS_LAMBDA(std::size_t i) {
        const int m = pick(static_cast<int>(plain.first_term.size() - 1), draw(4 * i + 2));
        const std::size_t terms = plain.first_term(m + 1) - plain.first_term(m);
        const auto k = static_cast<std::size_t>(draw(4 * i + 3) * terms);
        const int table = plain.terms(plain.first_term(m) + k).table;
        const std::size_t first = plain.first_point(table);
        queries.ids(i) = m;
        queries.xs(i) = draw_query(grids, i, &plain.x(first), plain.first_point(table + 1) - first);
      });
}

}  // namespace materials

MixtureProblem::MixtureProblem(Grids kind, std::size_t mixture_count) : grids(kind) {
  std::vector<Table<double, channels>> tables;
  std::vector<double> x, y;
  std::vector<std::size_t> first_point{0}, first_term{0};
  const std::size_t points =
      std::max<std::size_t>(std::min<std::size_t>(scaled(113'030), 11'303), 2);
  for (const Curve& curve : make_curves(grids, materials::table_count, points)) {
    std::vector<double> rows;
    for (const double value : curve.y)
      for (int c = 0; c < channels; ++c) rows.push_back(value * (c + draw(y.size() + rows.size())));
    tables.emplace_back(curve.x, rows);
    x.insert(x.end(), curve.x.begin(), curve.x.end());
    y.insert(y.end(), rows.begin(), rows.end());
    first_point.push_back(x.size());
  }
  const materials::Lists lists = materials::make_lists(mixture_count);
  std::vector<Term<double>> terms;
  for (const auto& list : lists) {
    terms.insert(terms.end(), list.begin(), list.end());
    first_term.push_back(terms.size());
  }
  plain = {on_device(x), on_device(y), on_device(first_point), on_device(first_term),
           on_device(terms)};
  build_ms = once_ms(
      [&] { mixtures = make_mixtures("materials", make_table_set("nuclides", tables), lists); });
}

Queries MixtureProblem::draw_queries(std::size_t count) const {
  Queries queries{Kokkos::View<int*>("ids", count), Kokkos::View<double*>("xs", count)};
  materials::fill(queries, grids, plain);
  return queries;
}

const MixtureProblem& mixture_problem(Grids grids, std::size_t mixture_count) {
  static std::optional<MixtureProblem> kept;
  [[maybe_unused]] static const bool hooked =
      (Kokkos::push_finalize_hook([] { kept.reset(); }), true);
  if (!kept || kept->grids != grids || kept->mixtures.size() != mixture_count)
    kept.emplace(grids, mixture_count);
  return *kept;
}

}  // namespace theca::perf::tables
