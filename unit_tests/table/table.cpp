#include <theca/hierarchy/mirror.hpp>
#include <theca/table/table.hpp>

#include <array>
#include <numeric>

#include "support/test.hpp"
#include "table/mixture_case.hpp"

namespace theca::test::tables::single {

/// Many tables in a hierarchy, called like a set.
template <class T, int Channels>
struct Library {
  Vector<Table<T, Channels>> tables;
  KOKKOS_FUNCTION auto operator()(int table, T x) const { return tables[table](x); }
  THECA_MEMBERS(tables);
};

template <class Handle>
struct Through {
  Handle handle;
  template <class T>
  KOKKOS_FUNCTION auto operator()(int table, T x) const {
    return (*handle)(table, x);
  }
};

template <class T, int Channels>
void expect_reference_values(int seed) {
  Random random(seed);
  Library<T, Channels> library;
  std::vector<Reference<T, Channels>> references;
  Queries<T> queries;
  for (int t = 0; t < 200; ++t) {
    references.push_back(random_table<T, Channels>(random, 1 + t * t / 50,
                                                   t % 3 == 0 ? Kind::linear : Kind::any_law));
    library.tables.push_back(references.back().table());
    for (int q = 0; q < 100; ++q) {
      queries.ids.push_back(t);
      queries.xs.push_back(hard_query(random, references.back().x));
    }
  }
  const auto mirrored = mirror(library);
  const Through<decltype(mirrored.view_device())> device{mirrored.view_device()};
  for (const auto& results :
       {on_host<Channels>(library, queries), in_kernel<Channels>(device, queries)})
    for (std::size_t i = 0; i < results.size(); ++i) {
      const std::size_t q = i / Channels;
      const Exact exact = references[queries.ids[q]](queries.xs[q], i % Channels);
      ASSERT_TRUE(exact.admits(results[i]))
          << "seed " << seed << ", result " << i << ": " << results[i] << ", not " << exact.value;
    }
}

TEST(Table, AgreesWithTheReferenceOnHostAndDevice) {
  for (int seed = 0; seed < seed_count(1); ++seed) {
    expect_reference_values<double, 1>(seed);
    expect_reference_values<float, 3>(seed);
  }
}

TEST(Table, IsExactAtItsPointsAndWhereLevel) {
  for (int law = 1; law <= 5; ++law) {
    const Table<double> table({0.1, 0.7, 1.9, 49}, {0.3, 1e9 / 7, 0.1, 0.1}, Law(law));
    for (std::size_t i = 0; i < table.size(); ++i) EXPECT_EQ(table(table.x(i)), table.y(i));
    for (int x = 2; x < 60; ++x) EXPECT_EQ(table(x), 0.1);
  }
}

TEST(Table, FollowsEachLaw) {
  const auto at_two = [](Law law) { return Table<double>({1, 4}, {1, 64}, law)(2); };
  EXPECT_EQ(at_two(Law::histogram), 1);
  EXPECT_DOUBLE_EQ(at_two(Law::linear), 22);
  EXPECT_DOUBLE_EQ(at_two(Law::lin_log), 32.5);
  EXPECT_DOUBLE_EQ(at_two(Law::log_lin), 4);
  EXPECT_DOUBLE_EQ(at_two(Law::log_log), 8);
  const Table<double> ranged({0, 1, 4, 6}, {5, 1, 64, 0},
                             {{2, Law::histogram}, {3, Law::log_log}, {4, Law::linear}});
  EXPECT_EQ(ranged(0.5), 5);
  EXPECT_DOUBLE_EQ(ranged(2), 8);
  EXPECT_EQ(ranged(5), 32);
}

TEST(Table, ExtrapolatesTheLawOfTheNearestInterval) {
  const auto make = [](Law law) {
    return Table<double>({2, 4, 8}, {4, 16, 64}, law, Outside::extrapolate);
  };
  EXPECT_EQ(make(Law::linear)(1), -2);
  EXPECT_EQ(make(Law::linear)(9), 76);
  EXPECT_DOUBLE_EQ(make(Law::log_log)(1), 1);
  EXPECT_DOUBLE_EQ(make(Law::log_log)(16), 256);
  EXPECT_EQ(make(Law::log_log)(0), 0);
  EXPECT_EQ(make(Law::log_log)(-0.0), 0);
  EXPECT_TRUE(std::isnan(make(Law::log_log)(-1)));
  EXPECT_DOUBLE_EQ(make(Law::lin_log)(16), 112);
  EXPECT_DOUBLE_EQ(make(Law::log_lin)(0), 1);
  EXPECT_EQ(make(Law::histogram)(9), 64);
  const Table<double> jumps({1, 1, 2, 2}, {7, 1, 2, 9}, Law::linear, Outside::extrapolate);
  EXPECT_EQ(jumps(0), 7);
  EXPECT_EQ(jumps(3), 9);
}

TEST(Table, HandlesOnePointNoPointsAndExtremeX) {
  const Table<double> constant({3}, {8}, Law::log_log, Outside::extrapolate);
  for (const double x : {-HUGE_VAL, 0.0, 3.0, 1e308, HUGE_VAL}) EXPECT_EQ(constant(x), 8);
  EXPECT_TRUE(std::isnan(constant(NAN)));
  EXPECT_TRUE(std::isnan(Table<double>()(1)));
  const Table<double> wide({-1e307, -0.0, 1e-320, 1e307}, {2, 4, 6, 8});
  EXPECT_EQ(wide(-5e306), 3);
  EXPECT_EQ(wide(0), 4);
  EXPECT_EQ(wide(5e306), 7);
  EXPECT_NEAR(Table<double>({1e-300, 1e300}, {0, 2}, Law::lin_log)(1), 1, 1e-15);
  // The square of such an x overflows, yet the nearer point is found, and nothing cancels.
  const float near_end = std::nextafter(4e20F, 0.F);
  EXPECT_NEAR(Table<float>({2e20F, 4e20F}, {1, 0}, Law::lin_log)(near_end),
              -std::log2(static_cast<double>(near_end) / 4e20F), 1e-12);
}

KERNEL_TEST(Table, ThrowsOutsideOnTheHostAndRecordsInKernels) {
  const Table<double> table({1, 2, 3}, {4, 5, 6}, Law::linear, Outside::error);
  EXPECT_EQ(table(1), 4);
  EXPECT_EQ(table(3), 6);
  EXPECT_TRUE(std::isnan(table(NAN)));
  EXPECT_TRUE(fails_with([&] { table(0.5); }, {"x = 0.5 is below the first point of a table, 1,"}));
  const auto mirrored = mirror(table);
  const auto device = mirrored.view_device();
  const auto inside = KOKKOS_LAMBDA { return (*device)(2.5); };
  const auto outside = KOKKOS_LAMBDA { return (*device)(3.25); };
  EXPECT_EQ(kernel_value(inside), 5.5);
  EXPECT_NO_THROW(check_lookups());
  EXPECT_TRUE(std::isnan(kernel_value(outside)));
  EXPECT_TRUE(fails_with([] { check_lookups(); }, {"x = 3.25 is above the last", ", 3,"}));
  EXPECT_NO_THROW(check_lookups());
}

TEST(Table, TakesVectorsRowsAndViewsOfAnyLayout) {
  const Kokkos::View<double**, Kokkos::LayoutLeft> y("y", 2, 2);
  const auto host_y = Kokkos::create_mirror_view(y);
  for (int i = 0; i < 4; ++i) host_y(i / 2, i % 2) = 1 + i;
  Kokkos::deep_copy(y, host_y);
  const std::vector<int> x{1, 2};
  const std::vector<std::array<float, 2>> rows{{1, 2}, {3, 4}};
  using Pair = Table<double, 2>;
  for (const Pair& table :
       {Pair(x, rows), Pair(x, {1, 2, 3, 4}), Pair({1, 2}, {{1, 2}, {3, 4}}), Pair(to_view(x), y),
        Pair(Kokkos::subview(y, 0, Kokkos::ALL), host_y)}) {
    EXPECT_EQ(table(1.5)[0], 2);
    EXPECT_EQ(table(1.5)[1], 3);
  }
}

TEST(Table, TakesLogarithmsOfAnyRatio) {
  Random random(1);
  const auto expect_logs = [&]<class T>(T least, int octaves) {
    for (int i = 0; i < 2000; ++i) {
      const auto any = [&] {
        return std::ldexp(least * static_cast<T>(1 + random() % 1000), random() % octaves);
      };
      const T q = any(), factor = 1 + std::pow(between(random, -0.9, 1), 1 + random() % 40);
      const T p = i % 2 == 0 ? any() : std::max(q * factor, least);
      const long double exact = p < q / 2 ? std::log(1.L * p / q) : std::log1p((1.L * p - q) / q);
      ASSERT_LE(std::fabs(detail::log_ratio(p, q) - exact),
                4 * std::numeric_limits<T>::epsilon() * std::fabs(exact))
          << p << " / " << q;
    }
  };
  for (const int octaves : {70, 2080}) expect_logs(0x1p-1074, octaves);
  for (const int octaves : {40, 260}) expect_logs(0x1p-149F, octaves);
  EXPECT_EQ(detail::log_ratio(HUGE_VAL, 2.0), HUGE_VAL);
}

template <class T>
void expect_first_fault_named(std::size_t size, std::size_t at) {
  std::vector<T> x(size), y(2 * size, 1);
  std::iota(x.begin(), x.end(), T{0});
  const auto make = [&] { return Table<T, 2>(x, y, Law::linear, Outside::zero); };
  y[2 * at + 1] = y.back() = -detail::magnitude_limit<T>;
  EXPECT_TRUE(fails_with(make, {detail::text("y at point ", at, " is")}));
  x.back() = -1;
  x[at] = x[at - 1] - 1;
  EXPECT_TRUE(fails_with(make, {detail::text("not sorted: x[", at, "]")}));
  x[at] = NAN;
  EXPECT_TRUE(fails_with(make, {detail::text("x[", at, "] is nan")}));
}

TEST(Table, NamesTheFirstBadPointWhereverItIs) {
  for (const std::size_t at : {1, 2047, 65'535, 65'536, 199'999}) {
    expect_first_fault_named<float>(200'000, at);
    expect_first_fault_named<double>(200'000, at);
  }
  EXPECT_EQ(Table<double>({-1, 0.0, -0.0, 1}, {1, 2, 3, 4})(0), 3);
}

TEST(Table, RefusesBadPoints) {
  using List = std::vector<double>;
  const auto make = [](const List& x, const List& y, const Laws& laws = {}) {
    return [=] { return Table<double>(x, y, laws); };
  };
  EXPECT_TRUE(fails_with(make({}, {}), {"x is empty"}));
  EXPECT_TRUE(
      fails_with(make({1, 1.0000001, 1}, {1, 2, 3}), {"x[2] = 1 follows x[1] = 1.0000001"}));
  EXPECT_TRUE(fails_with(make({1, NAN}, {1, 2}), {"x[1] is nan", "finite"}));
  EXPECT_TRUE(fails_with(make({1, INFINITY}, {1, 2}), {"x[1] is inf"}));
  EXPECT_TRUE(fails_with(make({1, 2}, {1, NAN}), {"y at point 1 is nan"}));
  EXPECT_TRUE(fails_with(make({1, 2}, {1, 2, 3}), {"2 points", "3 values"}));
  EXPECT_TRUE(fails_with(make({0, 2}, {1, 2}, Law::log_log), {"x[0] is 0", "log x"}));
  EXPECT_TRUE(fails_with(make({1, 2}, {1, 2}, Law{6}), {"law 6"}));
  EXPECT_TRUE(fails_with(make({1, 2}, {1, 2}, {{3, Law::linear}}), {"ends at point 3", "1 and 2"}));
  EXPECT_TRUE(
      fails_with(make({1, 2, 3}, {1, 2, 3}, {{2, Law::linear}}), {"end at point 2", "has 3"}));
  EXPECT_TRUE(fails_with([] { Table<double>({1}, {1}, {}, Outside{9}); }, {"Outside(9)"}));
  const std::vector<List> rows{{1, 2}, {3, 4}};
  EXPECT_TRUE(fails_with([&] { Table<double>(rows, {1, 2, 3, 4}); }, {"x has rows of 2"}));
  using Pair = Table<double, 2>;
  EXPECT_TRUE(fails_with(
      [] {
        Pair({1, 2, 3}, {{1, 2, 3}, {4, 5, 6}});
      },
      {"2 channels", "rows of 3"}));
  EXPECT_TRUE(fails_with([] { Pair({1, 2}, {{1, 2}, {3, 4, 5}}); }, {"row 1 has 3"}));
}

TEST(Table, InterpolatesLogarithmsOverTheWholeRangeOfNumbers) {
  const Table<double> wide({1, 2}, {1e-300, 1e300}, Law::log_log);
  EXPECT_NEAR(std::log10(wide(1.49)), 600 * std::log2(1.49) - 300, 1e-12);
  const Table<double> falling({1, 2}, {1e300, 1e-300}, Law::log_log);
  EXPECT_NEAR(wide(1.49) * falling(1.49), 1, 1e-12);
}

}  // namespace theca::test::tables::single
