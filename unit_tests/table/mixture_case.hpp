#pragma once
// Random mixtures with hard queries, and the ways to look them up.

#include <theca/table/batch.hpp>
#include <theca/table/make_mixtures.hpp>

#include "support/test.hpp"
#include "table/reference.hpp"

namespace theca::test::tables {

template <class T>
struct Queries {
  std::vector<int> ids;
  std::vector<T> xs;
};

/// The results, row after row, of a view called in a kernel.
template <int Channels, class View, class T>
std::vector<T> in_kernel(const View& view, const Queries<T>& queries) {
  const auto ids = to_view(queries.ids);
  const auto xs = to_view(queries.xs);
  const Kokkos::View<T*> results("test::results", ids.size() * Channels);
  Kokkos::parallel_for(
      "test::lookups", ids.size(), KOKKOS_LAMBDA(std::size_t i) {
        const auto values = view(ids(i), xs(i));
        for (int c = 0; c < Channels; ++c) results(i * Channels + c) = channel_of(values, c);
      });
  return to_vector(results);
}

template <int Channels, class View, class T>
std::vector<T> on_host(const View& view, const Queries<T>& queries) {
  std::vector<T> results;
  for (std::size_t i = 0; i < queries.ids.size(); ++i) {
    const auto values = view(queries.ids[i], queries.xs[i]);
    for (int c = 0; c < Channels; ++c) results.push_back(channel_of(values, c));
  }
  return results;
}

template <class T, int Channels>
std::vector<T> in_batch(const Mixtures<T, Channels>& mixtures, const Queries<T>& queries,
                        Rounding rounding = Rounding::shared) {
  const Kokkos::View<T*> results("test::results", queries.ids.size() * Channels);
  Kokkos::deep_copy(results, T{-12345});
  const Kokkos::View<T**, Kokkos::LayoutRight> rows(results.data(), queries.ids.size(), Channels);
  Batch(rounding).lookup(mixtures, to_view(queries.ids), to_view(queries.xs), rows);
  return to_vector(results);
}

/// Enough queries that a batch sorts them and shares sums, on every backend.
inline constexpr std::size_t many_queries =
    detail::host_accessible<DefaultDevice> ? 20'000 : 70'000;

template <class T, int Channels>
struct MixtureCase {
  /// A mixture of each of the lengths, from `count` tables of up to `points` points.
  MixtureCase(Kind kind, const std::vector<int>& lengths, std::size_t points = 60,
              std::size_t count = 40, int seed = 7)
      : random(seed) {
    std::vector<Table<T, Channels>> built;
    for (std::size_t t = 0; t < count; ++t) {
      const std::size_t size = t < 2 ? t + 1 : 1 + random() % points;
      tables.push_back(random_table<T, Channels>(random, size, t % 2 ? kind : Kind::linear));
      built.push_back(tables.back().table());
    }
    for (const int length : lengths)
      for (auto& list = lists.emplace_back(); std::ssize(list) < length;)
        list.push_back(
            {static_cast<int>(random() % count), static_cast<T>(between(random, -1, 3))});
    set = make_table_set("tables", built);
    mixtures = make_mixtures("mixtures", set, lists);
  }

  Queries<T> queries(std::size_t count) {
    constexpr T infinity = std::numeric_limits<T>::infinity();
    Queries<T> made{{}, {std::numeric_limits<T>::quiet_NaN(), infinity, -infinity, 0, -1}};
    while (made.xs.size() < count)
      made.xs.push_back(hard_query(random, tables[random() % tables.size()].x));
    while (made.ids.size() < count) made.ids.push_back(static_cast<int>(random() % lists.size()));
    return made;
  }

  /// Compares every `step`-th result with the reference.
  testing::AssertionResult agrees(const Queries<T>& queries, const std::vector<T>& results,
                                  std::size_t step = 1) const {
    for (std::size_t i = 0; i < queries.ids.size(); i += step)
      for (int c = 0; c < Channels; ++c) {
        Exact exact{std::isnan(queries.xs[i]) ? NAN : 0, 0};
        for (const Term<T>& term : lists[queries.ids[i]])
          exact.add(term.weight, tables[term.table](queries.xs[i], c));
        const T found = results[i * Channels + c];
        if (!exact.admits(found))
          return testing::AssertionFailure()
                 << "query " << i << ", mixture " << queries.ids[i] << " at " << queries.xs[i]
                 << ", gave " << found << ", not " << exact.value << " of " << exact.magnitude;
      }
    return testing::AssertionSuccess();
  }

  /// Draws new weights, and gives them mixture after mixture.
  std::vector<T> reweigh() {
    std::vector<T> weights;
    for (auto& list : lists)
      for (Term<T>& term : list) weights.push_back(term.weight = between(random, -1, 3));
    return weights;
  }

  Random random;
  std::vector<Reference<T, Channels>> tables;
  std::vector<std::vector<Term<T>>> lists;
  TableSet<T, Channels> set;
  Mixtures<T, Channels> mixtures;
};

}  // namespace theca::test::tables
