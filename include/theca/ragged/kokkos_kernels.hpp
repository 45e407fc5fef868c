#pragma once
// Hands a Ragged to Kokkos Kernels as a sparse graph or matrix, and takes one back. It is not part
// of theca.hpp, since Kokkos Kernels' headers take long to compile.

#ifndef THECA_ENABLE_KOKKOS_KERNELS
#error "theca: this Theca was built without Kokkos Kernels. Set KokkosKernels_ROOT and rebuild it."
#endif

#include <theca/core/dual_container.hpp>
#include <theca/core/error.hpp>
#include <theca/core/error_slot.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/ragged/build/adopt.hpp>
#include <theca/ragged/build/allocate.hpp>
#include <theca/ragged/ragged.hpp>
#include <theca/ragged/same_shape.hpp>
#include <theca/ragged/walk.hpp>

#include <KokkosSparse_CrsMatrix.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <type_traits>

namespace theca {

/// The `CrsMatrix` whose offsets are a Ragged's own.
template <class Scalar, class Ordinal = int, KokkosDevice Device = DefaultDevice>
using CrsMatrix = KokkosSparse::CrsMatrix<Scalar, Ordinal, Device, void, std::size_t>;

/// The graph of such a matrix.
template <class Ordinal = int, KokkosDevice Device = DefaultDevice>
using CrsGraph = typename CrsMatrix<double, Ordinal, Device>::staticcrsgraph_type;

/// The rows of a sparse matrix, as two Raggeds of one shape.
template <class Scalar, class Ordinal = int, KokkosDevice Device = DefaultDevice>
struct SparseRows {
  Ragged<Ordinal, Device> columns;
  Ragged<Scalar, Device> values;
};

namespace detail {

template <class Given, class Default>
using GivenOr = std::conditional_t<std::is_void_v<Given>, Default, Given>;

template <std::integral Integer>
void require_fits(const std::string& label, std::size_t count, const char* what, const char* type) {
  constexpr auto most = static_cast<std::size_t>(std::numeric_limits<Integer>::max());
  if (count > most)
    fail("\"", label, "\" has ", count, " ", what, ", but the ", type, " type holds at most ", most,
         ". Use a wider one.");
}

/// The offsets of `ragged` as a `RowMap`: its own if the types match, else a narrowed copy.
template <class RowMap, ExecutionSpace Exec, class Ordinal, KokkosDevice Device>
RowMap row_map_of(const Exec& exec, const Ragged<Ordinal, Device>& ragged) {
  using Offset = typename RowMap::non_const_value_type;
  if constexpr (std::same_as<Offset, std::size_t>) {
    return ragged.offsets();
  } else {
    require_fits<Offset>(ragged.label(), ragged.value_count(), "values", "offset");
    const auto wide = ragged.offsets();
    const RaggedBuilder<Exec> builder(exec, ragged.label(), nullptr);
    return builder.template converted<Offset>(wide.data(), wide.size()).view();
  }
}

template <ExecutionSpace Exec, class Ordinal, KokkosDevice Device>
void require_columns_below(const Exec& exec, const Ragged<Ordinal, Device>& columns,
                           std::size_t column_count) {
  require_fits<Ordinal>(columns.label(), column_count, "columns", "ordinal");
  const auto& contents = Internals::read(columns);
  const Ordinal* const numbers = contents.values.data();
  ErrorSlot slot;
  const FaultRecorder faults = slot.recorder();
  visit_elements(
      "theca::to_crs_matrix::check", exec, contents.last_level(),
      KOKKOS_LAMBDA(std::size_t row, std::size_t, std::size_t element) {
        const auto column = static_cast<std::size_t>(numbers[element]);
        if (column >= column_count) faults.record(0, row, column);
      },
      Cost::nanoseconds);
  if (const auto fault = slot.take(exec))
    fail("row ", fault->first, " of \"", columns.label(), "\" names column ",
         static_cast<std::int64_t>(fault->second), ", but there are ", column_count,
         " columns. Check the column numbers, or ask for more columns.");
}

}  // namespace detail

/// A graph that shares the values of `columns`, which are its entries. `Graph` is a
/// `StaticCrsGraph`; the default shares the offsets too.
template <class Graph = void, std::integral Ordinal, KokkosDevice Device>
detail::GivenOr<Graph, CrsGraph<Ordinal, Device>> to_crs_graph(const detail::ExecOf<Device>& exec,
                                                               Ragged<Ordinal, Device> columns) {
  using Result = detail::GivenOr<Graph, CrsGraph<Ordinal, Device>>;
  static_assert(std::same_as<typename Result::data_type, Ordinal>,
                "theca: the ordinal type must be the type of the values of the Ragged of columns. "
                "transform_values converts those.");
  detail::require_fits<Ordinal>(columns.label(), columns.size(), "rows", "ordinal");
  const auto row_map = detail::row_map_of<typename Result::row_map_type>(exec, columns);
  // Kokkos Kernels may go on with another instance.
  detail::fence(exec, "theca::to_crs_graph");
  return Result(typename Result::entries_type(columns.modify_values()), row_map);
}

template <class Graph = void, std::integral Ordinal, KokkosDevice Device>
auto to_crs_graph(const Ragged<Ordinal, Device>& columns) {
  return to_crs_graph<Graph>(detail::ExecOf<Device>(), columns);
}

/// A matrix that shares the values of `columns` and of `values`, which have one shape. `Matrix` is
/// a `KokkosSparse::CrsMatrix`; the default shares the offsets too.
template <class Matrix = void, class Scalar, std::integral Ordinal, KokkosDevice Device>
detail::GivenOr<Matrix, CrsMatrix<Scalar, Ordinal, Device>> to_crs_matrix(
    const detail::ExecOf<Device>& exec, const Ragged<Ordinal, Device>& columns,
    Ragged<Scalar, Device> values, std::size_t column_count) {
  using Result = detail::GivenOr<Matrix, CrsMatrix<Scalar, Ordinal, Device>>;
  static_assert(std::same_as<typename Result::value_type, Scalar>,
                "theca: the scalar type must be the type of the values of the Ragged. "
                "transform_values converts those.");
  detail::require_same_shape(exec, columns, values);
  detail::require_columns_below(exec, columns, column_count);
  const auto graph = to_crs_graph<typename Result::staticcrsgraph_type>(exec, columns);
  return Result(values.label(), static_cast<Ordinal>(column_count), values.modify_values(), graph);
}

template <class Matrix = void, class Scalar, std::integral Ordinal, KokkosDevice Device>
auto to_crs_matrix(const Ragged<Ordinal, Device>& columns, const Ragged<Scalar, Device>& values,
                   std::size_t column_count) {
  return to_crs_matrix<Matrix>(detail::ExecOf<Device>(), columns, values, column_count);
}

/// A Ragged that shares the entries of a graph, and its offsets if they are `std::size_t`.
template <ExecutionSpace Exec, class Graph>
auto from_crs_graph(const Exec& exec, const std::string& label, const Graph& graph) {
  return adopt_ragged(exec, label, graph.row_map, graph.entries);
}

template <class Graph>
auto from_crs_graph(const std::string& label, const Graph& graph) {
  return from_crs_graph(typename Graph::execution_space(), label, graph);
}

/// Raggeds that share the columns and the values of a matrix, and one array of offsets.
template <ExecutionSpace Exec, class Matrix>
SparseRows<typename Matrix::value_type, typename Matrix::ordinal_type, typename Exec::device_type>
from_crs_matrix(const Exec& exec, const std::string& label, const Matrix& matrix) {
  const auto columns = from_crs_graph(exec, label + "::columns", matrix.graph);
  return {columns, adopt_ragged(exec, label, columns.offsets(), matrix.values)};
}

template <class Matrix>
auto from_crs_matrix(const std::string& label, const Matrix& matrix) {
  return from_crs_matrix(typename Matrix::execution_space(), label, matrix);
}

}  // namespace theca
