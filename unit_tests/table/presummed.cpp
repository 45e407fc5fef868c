#include <theca/table/presum.hpp>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "table/mixture_case.hpp"

namespace theca::test::tables::presums {

template <class T, int Channels>
void expect_right_sums(Kind kind, int most_terms) {
  MixtureCase<T, Channels> test(kind, {0, 1, 2, 7, 20, most_terms}, 200);
  const auto queries = test.queries(4000);
  auto sums = presum(test.mixtures);
  const auto view = sums.view_device();
  const std::vector<T> results = in_kernel<Channels>(view, queries);
  EXPECT_TRUE(test.agrees(queries, results));

  test.mixtures.set_weights(test.reweigh());
  EXPECT_EQ(in_kernel<Channels>(view, queries).back(), results.back());
  sums.update(test.mixtures);
  test.mixtures = {};
  test.set = {};
  EXPECT_TRUE(test.agrees(queries, in_kernel<Channels>(view, queries)));
}

TEST(Presummed, AgreesWithTheReferenceBeforeAndAfterAnUpdate) {
  // Short and long mixtures are summed in different ways.
  for (const int most_terms : {30, 300}) {
    expect_right_sums<double, 3>(Kind::linear, most_terms);
    expect_right_sums<double, 1>(Kind::any_law, most_terms);
    expect_right_sums<float, 1>(Kind::any_law, most_terms);
  }
}

TEST(Presummed, KeepsEndsThatExtrapolateOrFail) {
  const std::vector<Table<double>> tables{
      {{1, 2}, {1, 2}, Law::linear, {Outside::error, Outside::extrapolate}}, {{0, 4}, {0, 40}}};
  auto sums = presum(make_mixtures("ends", make_table_set("set", tables), {{{0, 1}, {1, 1}}}));
  sums.sync_host();
  EXPECT_EQ(sums.view_host()(0, 3.0), 33);
  EXPECT_EQ(sums.view_host()(0, 9.0), 49);
  EXPECT_TRUE(fails_with([&] { sums.view_host()(0, 0.0); }, {"below the first point of table 0"}));
}

TEST(Presummed, RefusesOtherMixturesAndTooMuchMemory) {
  const MixtureCase<double, 1> test(Kind::linear, {30, 30}), other(Kind::linear, {30, 30});
  auto sums = presum(test.mixtures);
  EXPECT_EQ(sums.size(), 2U);
  EXPECT_TRUE(fails_with([&] { sums.update(other.mixtures); }, {"not made from these mixtures"}));
  for (const std::size_t limit : {100, 10'000})
    EXPECT_TRUE(
        fails_with([&] { return presum(test.mixtures, limit); }, {"needs at least", "Batch"}));
  EXPECT_EQ(presum(Mixtures<double>()).size(), 0U);
}

#ifdef __x86_64__
TEST(Presummed, KeepsAJumpAtZeroWhereSubnormalsAreFlushed) {
  const unsigned flags = _mm_getcsr();
  _mm_setcsr(flags | 0x8040);
  const std::vector<Table<float>> tables{{{-2, 0, 0, 2}, {1, 1, 9, 9}},
                                         {{-1, 0}, {3, 7}, Law::linear, Outside::zero}};
  auto sums = presum(make_mixtures("jumps", make_table_set("set", tables), {{{0, 1}}, {{1, 1}}}));
  sums.sync_host();
  EXPECT_EQ(sums.view_host()(0, -0.5F), 1);
  EXPECT_EQ(sums.view_host()(1, 0), 7);
  EXPECT_EQ(tables[1](0), 7);
  _mm_setcsr(flags);
}
#endif

}  // namespace theca::test::tables::presums
