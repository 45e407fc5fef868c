#include <theca/ragged/kokkos_kernels.hpp>

#include <KokkosSparse_spgemm.hpp>
#include <KokkosSparse_spmv.hpp>

#include "ragged/shapes.hpp"

namespace theca::test::sparse {

using Narrow = KokkosSparse::CrsMatrix<double, int, DefaultDevice, void, int>;

SparseRows<double> example() {
  return {make_ragged("columns", Vectors<int>{{0, 2}, {1}, {}}),
          make_ragged("values", Vectors<double>{{2, 1}, {3}, {}})};
}

TEST(KokkosKernels, MultipliesAVectorWithoutACopy) {
  const auto [columns, values] = example();
  const CrsMatrix<double> matrix = to_crs_matrix(columns, values, 3);
  EXPECT_EQ(matrix.values.data(), values.values().data());
  EXPECT_EQ(matrix.graph.entries.data(), columns.values().data());
  EXPECT_EQ(matrix.graph.row_map.data(), columns.offsets().data());
  const auto y = to_view(std::vector<double>(3, 99));
  KokkosSparse::spmv("N", 1.0, matrix, to_view(std::vector<double>{1, 2, 3}), 0.0, y);
  EXPECT_EQ(to_vector(y), (std::vector<double>{5, 6, 0}));

  EXPECT_EQ(to_vectors(values)[1][0], 3);
  Kokkos::deep_copy(matrix.values, 8.0);
  EXPECT_EQ(to_vectors(values)[1][0], 8);
  EXPECT_EQ(from_crs_matrix("back", matrix).values.offsets().data(), columns.offsets().data());
}

TEST(KokkosKernels, SquaresAMatrixWithNarrowOffsets) {
  using Memory = DefaultDevice::memory_space;
  const auto rows = example();
  const auto matrix = to_crs_matrix<Narrow>(rows.columns, rows.values, 3);
  EXPECT_EQ(to_vector(matrix.graph.row_map), (std::vector{0, 2, 3, 3}));
  KokkosKernels::Experimental::KokkosKernelsHandle<int, int, double, Kokkos::DefaultExecutionSpace,
                                                   Memory, Memory>
      handle;
  handle.create_spgemm_handle();
  Narrow square;
  KokkosSparse::spgemm_symbolic(handle, matrix, false, matrix, false, square);
  KokkosSparse::spgemm_numeric(handle, matrix, false, matrix, false, square);

  auto [columns, values] = from_crs_matrix("square", square);
  EXPECT_EQ(values.values().data(), square.values.data());
  sort_rows_by_key(columns, values);
  EXPECT_EQ(to_vectors(columns), (Vectors<int>{{0, 2}, {1}, {}}));
  EXPECT_EQ(to_vectors(values), (Vectors<double>{{4, 2}, {9}, {}}));
}

TEST(KokkosKernels, RunsTheManual) {
  const auto [columns, values] = example();
  const std::size_t column_count = 3;
  const auto x = to_view(std::vector<double>{1, 2, 3}), y = to_view(std::vector<double>(3));
  const auto product = to_crs_matrix(make_ragged("columns", Vectors<int>{{2, 0}}),
                                     make_ragged("values", Vectors<double>{{5, 6}}), 3);
#include "manual/ragged/sparse.inc"
  EXPECT_EQ(to_vector(y), (std::vector<double>{5, 6, 0}));
  EXPECT_EQ(to_vectors(product_values), (Vectors<double>{{6, 5}}));
}

TEST(KokkosKernels, GraphsGoBothWaysAndOutliveTheirRagged) {
  for (const auto& rows : {Vectors<int>{{1}, {}, {0, 1}}, Vectors<int>{}}) {
    const CrsGraph<int> graph = to_crs_graph(make_ragged("graph", rows));
    EXPECT_EQ(graph.numRows(), rows.size());
    EXPECT_EQ(to_vectors(from_crs_graph("back", graph)), rows);
  }
  EXPECT_TRUE(from_crs_matrix("none", Narrow()).values.empty());
}

TEST(KokkosKernels, RefusesWhatDoesNotFit) {
  using Tiny = KokkosSparse::CrsMatrix<double, int, DefaultDevice, void, std::int8_t>;
  const auto many = make_ragged("many", Vectors<int>{std::vector(128, 0)});
  EXPECT_TRUE(fails_with([&] { to_crs_graph<Tiny::staticcrsgraph_type>(many); },
                         {"\"many\" has 128 values", "at most 127"}));
  const auto rows = example();
  EXPECT_TRUE(fails_with([&] { to_crs_matrix(rows.columns, rows.values, 2); },
                         {"row 0", "column 2", "2 columns"}));
  EXPECT_TRUE(fails_with([&] { to_crs_matrix(rows.columns, rows.values, std::size_t{1} << 31); },
                         {"ordinal type"}));
  EXPECT_TRUE(fails_with([&] { to_crs_matrix(many, rows.values, 3); }, {"same shape"}));
}

}  // namespace theca::test::sparse
