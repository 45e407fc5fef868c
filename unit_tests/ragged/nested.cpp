#include "ragged/shapes.hpp"

namespace theca::test::nesting {

using Twice = std::vector<Vectors<int>>;

KERNEL_TEST(NestedRagged, IsReadLevelByLevelInAKernel) {
  const Twice expected{{{1, 2}, {}, {3}}, {}, {{4}}};
  const Ragged<Ragged<int>> ragged = make_ragged("twice", expected);
  EXPECT_EQ(to_vectors(ragged), expected);
  EXPECT_EQ(to_vector(ragged.offsets(1)), (Lengths{0, 2, 2, 3, 4}));
  EXPECT_TRUE(fails_with([&] { ragged.offsets(2); }, {"no level 2"}));
  const auto view = ragged.view_device();
  const auto digits = KOKKOS_LAMBDA() {
    int number = view[2][0][0];
    for (const Rows<const int> rows : view)
      for (const Span<const int> row : rows)
        for (const int digit : row) number = 10 * number + digit;
    return number;
  };
  EXPECT_EQ(kernel_value(digits), 41234);
}

KERNEL_TEST(NestedRagged, IsEmittedToThreeLevels) {
  using Inner = Ragged<Ragged<int>>;
  const auto f = KOKKOS_LAMBDA(std::size_t i, Emitter<Inner> & emit) {
    for (std::size_t j = 0; j < i % 4; ++j) {
      Emitter<Ragged<int>>& middle = emit.row();
      for (std::size_t k = 0; k < (i + j) % 3; ++k) {
        Emitter<int>& values = middle.row();
        for (std::size_t l = 0; l < j + k; ++l) values(static_cast<int>(i + l));
      }
    }
  };
  for (const int rows : {0, 1, 700}) {
    std::vector<Twice> expected(rows);
    for (int i = 0; i < rows; ++i)
      for (int j = 0; j < i % 4; ++j) {
        Vectors<int>& middle = expected[i].emplace_back((i + j) % 3);
        for (int k = 0; k < (i + j) % 3; ++k)
          for (int l = 0; l < j + k; ++l) middle[k].push_back(i + l);
      }
    EXPECT_TRUE(to_vectors(make_ragged<Inner>("thrice", rows, f)) == expected);
  }
}

KERNEL_TEST(NestedRagged, RefusesACountOfRowsThatDiffers) {
  const Kokkos::View<int> calls("test::calls");
  const auto fickle = KOKKOS_LAMBDA(std::size_t, Emitter<Ragged<int>> & emit) {
    for (int rows = ++calls(); rows > 0; --rows) emit.row();
  };
  EXPECT_TRUE(fails_with([&] { make_ragged<Ragged<int>>("r", 1, fickle); }, {"1 rows", "and 2"}));
}

TEST(NestedRagged, GoesOnTopOfAnotherAndSortsItsInnermostRows) {
  const auto inner = make_ragged("inner", Vectors<int>{{2, 1, 2}, {}, {3}});
  auto outer = adopt_ragged("outer", to_view(std::vector{0, 1, 1, 3}), inner);
  EXPECT_EQ(outer.values().data(), inner.values().data());
  sort_rows(outer);
  EXPECT_EQ(to_vectors(inner)[0], (std::vector{1, 2, 2}));
  unique_rows(outer);
  EXPECT_EQ(to_vectors(outer), (Twice{{{1, 2}}, {}, {{}, {3}}}));
  EXPECT_TRUE(fails_with(
      [&] {
        adopt_ragged("r", to_view(std::vector{0, 2}), inner);
      },
      {"rows, 3"}));
}

struct Levels {
  Ragged<int> inner;
  Ragged<Ragged<int>> outer;
  THECA_MEMBERS(inner, outer);
};

TEST(NestedRagged, GoesStaleWithTheRaggedThatItShares) {
  Levels levels;
  auto& [inner, outer] = levels;
  inner = make_ragged("inner", Vectors<int>{{2, 1}});
  outer = adopt_ragged("outer", to_view(std::vector{0, 1}), inner);
  outer.sync_host();
  sort_rows(inner);
  EXPECT_TRUE(fails_with([&] { levels.outer.view_host(); }, {"\"outer\" is stale"}));
  inner.sync_host();
  outer.sync_host();
  outer.modify_host()[0][0][1] = 5;
  outer.sync_device();
  EXPECT_TRUE(inner.need_sync_host());
  EXPECT_EQ(to_vectors(inner), (Vectors<int>{{1, 5}}));

  auto mirror = theca::mirror(levels);
  static_cast<void>(mirror.modify_device());
  mirror.sync_host();
  EXPECT_FALSE(inner.need_sync_host() || outer.need_sync_host());
}

KERNEL_TEST(NestedRagged, CountsEachRowFromZero) {
  const auto rows = make_ragged<Ragged<int>>(
      "rows", 1, KOKKOS_LAMBDA(std::size_t, Emitter<Ragged<int>> & emit) {
        while (emit.count() < 2)
          for (Emitter<int>& row = emit.row(); row.count() < 2;) row(emit.count());
      });
  EXPECT_EQ(to_vector(rows.values()), (std::vector{1, 1, 2, 2}));
}

KERNEL_TEST(NestedRagged, SharesWhatKeptViewsWriteAndComesBackWithItsMirror) {
  std::pair<Ragged<Ragged<int>>, Ragged<int>> both;
  Ragged<int>& inner = both.second = make_ragged("inner", Vectors<int>{{1, 2}});
  both.first = adopt_ragged("outer", to_view(std::vector{0, 1}), inner);
  auto mirror = theca::mirror(both);
  const auto on_device = inner.modify_device();
  mirror.sync_host();
  run_kernel(KOKKOS_LAMBDA { on_device[0][0] = 7; });
  inner.sync_host();
  EXPECT_TRUE(both.first.need_sync_host());

  const auto on_host = inner.modify_host();
  mirror.sync_device();
  on_host[0][1] = 8;
  mirror.modify_host(inner);
  mirror.sync_device();
  mirror.modify_device();
  mirror.sync_host();
  EXPECT_EQ(both.first.view_host()[0][0][0] + both.first.view_host()[0][0][1], 15);
}

}  // namespace theca::test::nesting
