#include <theca/hierarchy/mirror.hpp>
#include <theca/table/presum.hpp>

#include <memory>

#include "support/tools.hpp"
#include "table/mixture_case.hpp"

namespace theca::test::tables::mixing {

/// The values of a table alone, in a set and as a mixture, each on every path.
std::vector<std::vector<double>> on_every_path(const Table<double>& table,
                                               const std::vector<double>& xs) {
  const std::vector<Table<double>> tables{{{0, 10, 20}, {1, 2, 3}}, table, {{5, 20}, {7, 7}}};
  auto set = make_table_set("set", tables);
  // The terms of no weight make a long batch sort, and share its sums.
  auto mixtures = make_mixtures("alone", set, {{}, {{0, 0}, {1, 1}, {2, 0}}});
  auto sums = presum(mixtures);
  set.sync_host();
  mixtures.sync_host();
  sums.sync_host();
  const Queries<double> few{std::vector<int>(xs.size(), 1), xs};
  Queries<double> many{std::vector<int>(many_queries, 1), {}};
  for (std::size_t i = 0; i < many_queries; ++i) many.xs.push_back(xs[i % xs.size()]);
  std::vector<double> shared = in_batch(mixtures, many);
  shared.resize(xs.size());
  return {on_host<1>([&](int, double x) { return table(x); }, few),
          on_host<1>(set.view_host(), few),
          in_kernel<1>(set.view_device(), few),
          on_host<1>(mixtures.view_host(), few),
          in_kernel<1>(mixtures.view_device(), few),
          on_host<1>(sums.view_host(), few),
          in_kernel<1>(sums.view_device(), few),
          in_batch(mixtures, few),
          shared};
}

void expect_everywhere(const Table<double>& table, const std::vector<double>& xs,
                       const std::vector<double>& expected) {
  int path = 0;
  for (const auto& values : on_every_path(table, xs))
    EXPECT_EQ(values, expected) << "path " << path++;
}

TEST(Lookups, TakeTheRightHandValueAtAJump) {
  expect_everywhere({{1, 2, 2, 3}, {10, 20, 40, 50}}, {1.5, 2, 2.5}, {15, 40, 45});
}

TEST(Lookups, StopAtTheEndOfAShortTable) {
  expect_everywhere({{1, 2, 3}, {9, 5, 1}}, {3, 4}, {1, 1});
}

TEST(Lookups, ClampOrGiveZeroOutside) {
  expect_everywhere({{1, 2, 3}, {4, 5, 6}}, {0, 3, 9}, {4, 6, 6});
  expect_everywhere({{1, 2, 3}, {4, 5, 6}, Law::linear, Outside::zero}, {0, 3, 9}, {0, 6, 0});
}

TEST(Lookups, SurviveZerosUnderALogLaw) {
  for (const auto& values :
       on_every_path({{1, 2, 4, 16}, {0, 0, 1, 16}, Law::log_log}, {1.5, 3, 8})) {
    EXPECT_EQ(values[0], 0);
    EXPECT_TRUE(values[1] > 0 && values[1] < 1);
    EXPECT_DOUBLE_EQ(values[2], 4);
  }
}

TEST(Mixtures, AgreeWithTheReferenceAsWeightsChange) {
  for (const Kind kind : {Kind::linear, Kind::any_law}) {
    MixtureCase<double, 3> test(kind, {0, 1, 2, 7, 40, 300});
    const auto queries = test.queries(1000);
    const auto view = test.mixtures.view_device();
    EXPECT_TRUE(test.agrees(queries, in_kernel<3>(view, queries)));
    test.mixtures.set_weights(test.reweigh());
    EXPECT_TRUE(test.agrees(queries, in_kernel<3>(view, queries)));
    test.mixtures.sync_host();
    test.mixtures.set_weights(to_view(test.reweigh()));
    EXPECT_TRUE(fails_with([&] { test.mixtures.view_host(); }, {"stale"}));
    test.mixtures.sync_host();
    EXPECT_TRUE(test.agrees(queries, on_host<3>(test.mixtures.view_host(), queries)));
  }
}

struct Nuclide {
  int number;
  Table<double> total;
  THECA_MEMBERS(number, total);
};
struct Component {
  std::shared_ptr<Nuclide> nuclide;
  double density;
  THECA_MEMBERS(nuclide, density);
};
struct Model {
  std::vector<std::shared_ptr<Nuclide>> nuclides;
  Vector<Vector<Component>> materials;
  Mixtures<double> mixtures;
  THECA_MEMBERS(nuclides, materials, mixtures);
};

KERNEL_TEST(Mixtures, ComeStraightFromAMirroredHierarchy) {
  Model host;
  for (const int n : {0, 1})
    host.nuclides.push_back(std::make_shared<Nuclide>(Nuclide{n, {{0, 2}, {0, 2 + 18.0 * n}}}));
  host.materials = {{{host.nuclides[1], 2}}, {}, {{host.nuclides[0], 3}, {host.nuclides[1], 4}}};
  const auto set = make_table_set("nuclides", host.nuclides, &Nuclide::total);
  auto mirrored = mirror(host);
  const auto model = mirrored.view_device();
  const auto size_of = KOKKOS_LAMBDA(std::size_t m) { return model->materials[m].size(); };
  const auto term_of = KOKKOS_LAMBDA(std::size_t m, std::size_t k) {
    const Component& component = model->materials[m][k];
    return Term<double>{get(component.nuclide)->number, component.density};
  };
  auto mixtures = make_mixtures("materials", set, 3, size_of, term_of);
  const Queries<double> queries{{0, 1, 2}, {1, 1, 1}};
  EXPECT_EQ(in_batch(mixtures, queries), (std::vector<double>{20, 0, 43}));

  host.materials[2][0].density = 5;
  host.mixtures = mixtures;
  mirrored.modify_host();
  mirrored.sync_device();
  const auto tables = set.view_device();
  const auto without_a_copy = KOKKOS_LAMBDA {
    return tables.sum(1.0, size_of(2), [&](std::size_t k) { return term_of(2, k); });
  };
  EXPECT_EQ(kernel_value(without_a_copy), 45);

  mixtures.set_weights(
      KOKKOS_LAMBDA(std::size_t m, std::size_t k) { return term_of(m, k).weight; });
  const auto as_a_member = KOKKOS_LAMBDA { return model->mixtures.view_device()(2, 1.0); };
  EXPECT_EQ(kernel_value(as_a_member), 45);
}

KERNEL_TEST(Mixtures, TakeNewWeightsThatDependOnTheOld) {
  const std::vector<Table<double>> tables{{{0}, {1}}, {{0}, {100}}};
  auto mixtures = make_mixtures("shares", make_table_set("set", tables), {{{0, 1}, {1, 3}}});
  const auto view = mixtures.view_device();
  mixtures.set_weights(KOKKOS_LAMBDA(std::size_t m, std::size_t k) {
    const auto terms = view.terms(m);
    return terms[k].weight / (terms[0].weight + terms[1].weight);
  });
  EXPECT_EQ(in_batch(mixtures, {{0}, {0}}), std::vector<double>{75.25});
}

KERNEL_TEST(Mixtures, RefuseBadTermsAndKeepTheirWeights) {
  const std::vector<Table<double>> tables{{{0}, {1}}, {{0}, {10}}};
  const auto set = make_table_set("set", tables);
  const auto from = [&](Term<double> term) {
    return [&, term] { return make_mixtures("bad", set, {{}, {{0, 1}, term}}); };
  };
  EXPECT_TRUE(fails_with(from({2, 1}), {"no table 2 for mixture 1", "2 tables"}));
  EXPECT_TRUE(fails_with(from({-1, 1}), {"no table -1"}));
  EXPECT_TRUE(fails_with(from({1, NAN}), {"weight of table 1 in mixture 1 is nan"}));
  const auto one = KOKKOS_LAMBDA(std::size_t) { return 1; };
  const auto huge = KOKKOS_LAMBDA(std::size_t) { return std::size_t{1} << 31; };
  const auto own = KOKKOS_LAMBDA(std::size_t m, std::size_t) { return Term<double>{int(m), 1}; };
  EXPECT_TRUE(fails_with([&] { return make_mixtures("bad", set, 3, one, own); }, {"no table 2"}));
  EXPECT_TRUE(
      fails_with([&] { return make_mixtures("bad", set, 2, huge, own); }, {"4294967296 terms"}));
  EXPECT_TRUE(fails_with([] { return make_table_set("set", std::vector<Table<double>>(1)); },
                         {"table 0 of \"set\" has no points"}));

  auto mixtures = make_mixtures("good", set, {{{0, 1}, {1, 2}}});
  EXPECT_TRUE(fails_with(
      [&] {
        mixtures.set_weights({5, INFINITY});
      },
      {"table 1 in mixture 0 is inf"}));
  EXPECT_TRUE(fails_with([&] { mixtures.set_weights({5}); }, {"2 terms, but 1 weights"}));
  EXPECT_EQ(in_batch(mixtures, {{0}, {0}}), std::vector<double>{21});
}

KERNEL_TEST(Mixtures, KeepOrRefuseEachOfManyTerms) {
  const auto set = make_table_set("set", std::vector<Table<float>>(7, {{0}, {1}}));
  std::vector<std::vector<Term<float>>> lists(20'000);
  float weight = 0;
  for (std::size_t m = 0; m < lists.size(); ++m)
    while (lists[m].size() < (m == 9 ? 70'000 : m % 7))
      lists[m].push_back({static_cast<int>(m % 7), ++weight});
  auto listed = make_mixtures("many", set, lists);
  listed.sync_host();
  const auto terms = listed.view_host();
  for (std::size_t m = 0; m < lists.size(); ++m)
    ASSERT_TRUE(std::ranges::equal(terms.terms(m), lists[m], [](auto p, auto q) {
      return p.table == q.table && p.weight == q.weight;
    })) << m;

  const auto view = listed.view_device();
  const auto size_of = KOKKOS_LAMBDA(std::size_t m) { return view.terms(m).size(); };
  for (const std::size_t bad : {1, 9, 12'345, 19'998}) {
    const auto term_of = KOKKOS_LAMBDA(std::size_t m, std::size_t k) {
      return m == bad && k + 1 == size_of(m) ? Term<float>{1, NAN} : view.terms(m)[k];
    };
    const auto weight_of = KOKKOS_LAMBDA(std::size_t m, std::size_t k) {
      return term_of(m, k).weight;
    };
    const std::string words = detail::text("in mixture ", bad, " is nan");
    auto changed = lists;
    changed[bad].back().weight = NAN;
    EXPECT_TRUE(fails_with([&] { return make_mixtures("bad", set, changed); }, {words}));
    EXPECT_TRUE(fails_with(
        [&] { return make_mixtures("bad", set, lists.size(), size_of, term_of); }, {words}));
    EXPECT_TRUE(fails_with([&] { listed.set_weights(weight_of); }, {words}));
  }
}

TEST(Mixtures, ReportUnknownNumbersFromKernelsAndOnTheHost) {
  MixtureCase<double, 1> test(Kind::linear, {3, 3});
  const auto expect_fault = [](const auto& view, int number, std::string_view words) {
    EXPECT_TRUE(std::isnan(in_kernel<1>(view, Queries<double>{{0, number}, {1, 1}})[1]));
    EXPECT_TRUE(fails_with([] { check_lookups(); }, {words}));
  };
  expect_fault(test.set.view_device(), 40, "no table 40: there are 40 tables");
  expect_fault(test.mixtures.view_device(), -1, "no mixture -1: there are 2 mixtures");
  expect_fault(presum(test.mixtures).view_device(), 2, "no mixture 2");
  expect_fault(TableSet<double>().view_device(), 0, "no table 0");
  test.mixtures.sync_host();
  EXPECT_TRUE(fails_with([&] { test.mixtures.view_host()(2, 1.0); }, {"no mixture 2"}));
  EXPECT_EQ(test.mixtures.view_host().terms(1)[2].weight, test.lists[1][2].weight);
}

struct Tallies {
  double sum;
  Mixtures<double> first, second;
  THECA_MEMBERS(sum, first, second);
};

KERNEL_TEST(Lookups, ThatFailInAKernelThrowFromTheNextCallThatWaits) {
  MixtureCase<double, 1> test(Kind::linear, {3}), other(Kind::linear, {2});
  Tallies host{0, test.mixtures, other.mixtures};
  auto mirrored = mirror(host);
  const auto tallies = mirrored.modify_device();
  const auto fail_in_kernel = KOKKOS_LAMBDA {
    tallies->sum += 1;
    tallies->first.view_device()(7, 1.0);
  };
  const auto expect_thrown_once = [&](const std::function<void()>& call) {
    run_kernel(fail_in_kernel);
    Kokkos::fence();
    EXPECT_TRUE(fails_with(call, {"in an earlier kernel", "no mixture 7"}));
    EXPECT_NO_THROW(check_lookups());
  };
  expect_thrown_once([&] { mirrored.sync_host(); });
  EXPECT_EQ(host.sum, 1);
  EXPECT_FALSE(host.second.need_sync_host());
  expect_thrown_once([&] { test.set.sync_host(); });
  EXPECT_FALSE(test.set.need_sync_host());
  expect_thrown_once([&] { in_batch(test.mixtures, {{0}, {1}}); });
  expect_thrown_once([&] { test.mixtures.set_weights({1, 2, 3}); });
}

TEST(Mixtures, ViewsKeepTheirStorageAndThenFreeIt) {
  const WithoutPool without_pool;
  const auto before = live_bytes("theca::table_set");
  {
    MixtureCase<double, 1> test(Kind::linear, {5});
    const auto view = test.mixtures.view_device();
    test.mixtures = {};
    test.set = {};
    const auto queries = test.queries(100);
    EXPECT_TRUE(test.agrees(queries, in_kernel<1>(view, queries)));
    EXPECT_GT(live_bytes("theca::table_set"), before);
  }
  EXPECT_EQ(live_bytes("theca::table_set"), before);
}

}  // namespace theca::test::tables::mixing
