#include <algorithm>
#include <cmath>
#include <numeric>

#include "ragged/shapes.hpp"

namespace theca::test::algorithms {

/// x -> scale * x + shift, modulo 2^32. Composing these is associative but not commutative.
struct Affine {
  unsigned scale = 1, shift = 0;
  bool operator==(const Affine&) const = default;
};

struct Compose {
  KOKKOS_FUNCTION Affine operator()(const Affine& first, const Affine& then) const {
    return {first.scale * then.scale, first.shift * then.scale + then.shift};
  }
};

struct ToAffine {
  KOKKOS_FUNCTION Affine operator()(std::size_t row, std::size_t position, int value) const {
    return {2 * static_cast<unsigned>(value) + 1, static_cast<unsigned>(row + position)};
  }
};

TEST(ReduceRows, CombinesInOrderAfterTheInitialValue) {
  const Affine initial{3, 7};
  std::vector<Lengths> all = shapes();
  all.push_back(many_short_rows());
  for (const Lengths& lengths : all) {
    const Vectors<int> rows = random_rows(lengths, 1000);
    std::vector<int> sums;
    std::vector<Affine> products(rows.size(), initial);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      sums.push_back(std::accumulate(rows[row].begin(), rows[row].end(), 0));
      for (std::size_t j = 0; j < rows[row].size(); ++j)
        products[row] = Compose()(products[row], ToAffine()(row, j, rows[row][j]));
    }
    const auto ragged = make_ragged("r", rows);
    EXPECT_TRUE(to_vector(reduce_rows(ragged)) == sums);
    EXPECT_TRUE(to_vector(reduce_rows(ragged, initial, Compose(), ToAffine())) == products);
  }
}

KERNEL_TEST(ReduceRows, AddsLongRowsOfNumbers) {
  const auto weighted = KOKKOS_LAMBDA(std::size_t, std::size_t position, int value) {
    return 0.5 * static_cast<double>(position) * value;
  };
  const Vectors<int> rows = random_rows({31, 32, 33, 63, 64, 71, 72, 129, 1000}, 99);
  std::vector<double> expected(rows.size(), 2);
  for (std::size_t row = 0; row < rows.size(); ++row)
    for (std::size_t j = 0; j < rows[row].size(); ++j)
      expected[row] += weighted(row, j, rows[row][j]);
  EXPECT_EQ(to_vector(reduce_rows(make_ragged("r", rows), 2.0, Plus(), weighted)), expected);

  Vectors<int> alternating{std::vector(201, 2'000'000'000)};
  for (std::size_t j = 1; j < 201; j += 2) alternating[0][j] *= -1;
  EXPECT_EQ(to_vector(reduce_rows(make_ragged("r", alternating)))[0], 2'000'000'000);
  const auto zeros = make_ragged("zeros", Vectors<double>{std::vector(100, -0.0)});
  EXPECT_TRUE(std::signbit(to_vector(reduce_rows(zeros, -0.0))[0]));
}

TEST(UniqueRows, DropsAdjacentRepeatsWithinEachRow) {
  for (const Lengths& lengths : shapes())
    for (const int spread : {0, 1}) {
      Vectors<int> rows = random_rows(lengths, spread);
      auto ragged = make_ragged("r", rows);
      const auto copy = ragged;  // NOLINT(performance-unnecessary-copy-initialization): shares
      unique_rows(ragged);
      for (auto& row : rows) row.erase(std::unique(row.begin(), row.end()), row.end());
      EXPECT_TRUE(to_vectors(copy) == rows);
    }
}

KERNEL_TEST(FilterRows, KeepsOrder) {
  const auto is_even = KOKKOS_LAMBDA(int value) { return value % 2 == 0; };
  const auto is_early = KOKKOS_LAMBDA(std::size_t row, std::size_t position, int) {
    return position < row;
  };
  for (const Lengths& lengths : shapes()) {
    Vectors<int> rows = random_rows(lengths, 1000);
    auto ragged = make_ragged("r", rows);
    filter_rows(ragged, is_even);
    for (auto& row : rows) std::erase_if(row, [](int value) { return value % 2 != 0; });
    EXPECT_TRUE(to_vectors(ragged) == rows);
    filter_rows(ragged, is_early);
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i].resize(std::min(i, rows[i].size()));
    EXPECT_TRUE(to_vectors(ragged) == rows);
  }
}

KERNEL_TEST(ForEachValue, MarksOnlyWhenItMayWrite) {
  auto ragged = make_ragged("r", Vectors<int>{{1, 2}, {}, {3}});
  ragged.sync_host();
  const Kokkos::View<int> sum("test::sum");
  for_each_value(
      ragged, KOKKOS_LAMBDA(int value) { Kokkos::atomic_add(&sum(), value); });
  EXPECT_EQ(kernel_value(KOKKOS_LAMBDA() { return sum(); }), 6);
  EXPECT_FALSE(ragged.need_sync_host());
  for_each_value(
      ragged, KOKKOS_LAMBDA(std::size_t row, std::size_t position, int& value) {
        value += static_cast<int>(100 * row + 10 * position);
      });
  EXPECT_TRUE(ragged.need_sync_host());
  EXPECT_EQ(to_vectors(ragged), (Vectors<int>{{1, 12}, {}, {203}}));
}

KERNEL_TEST(TransformValues, SharesTheOffsets) {
  const auto ragged = make_ragged("r", Vectors<int>{{1, 2}, {}, {3}});
  const Ragged<double> halves = transform_values(
      "halves", ragged, KOKKOS_LAMBDA(int value) { return value / 2.0; });
  EXPECT_EQ(to_vectors(halves), (Vectors<double>{{0.5, 1}, {}, {1.5}}));
  EXPECT_EQ(halves.offsets().data(), ragged.offsets().data());
}

struct Double {
  template <class T>
  KOKKOS_FUNCTION auto operator()(T& value) const {
    value *= 2;
  }
};

TEST(RowAlgorithms, TakeATemporaryThatSharesAndAGenericCallbackThatWrites) {
  auto ragged = make_ragged("r", Vectors<int>{{2, 1, 2}});
  const auto rows = [&] { return ragged; };  // as a Dict's
  sort_rows(rows());
  unique_rows(rows());
  ragged.sync_host();
  for_each_value(rows(), Double());
  EXPECT_TRUE(ragged.need_sync_host());
  EXPECT_EQ(to_vectors(ragged), (Vectors<int>{{2, 4}}));
}

}  // namespace theca::test::algorithms
