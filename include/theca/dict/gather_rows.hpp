#pragma once

#include <theca/core/builder.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/span.hpp>
#include <theca/dict/build/records.hpp>
#include <theca/ragged/build/by_element.hpp>
#include <theca/ragged/ragged.hpp>

#include <cstddef>
#include <string>

namespace theca::detail {

/// A Ragged of copies of the rows `row_at(i)`, each a Span, for i below `count`.
template <class V, ExecutionSpace Exec, class RowAt>
RaggedOn<V, Exec> gather_rows(const Builder<Exec>& builder, const std::string& label,
                              std::size_t count, const RowAt& row_at) {
  return make_ragged<V>(
      builder.exec, label, count, KOKKOS_LAMBDA(std::size_t i) { return row_at(i).size(); },
      KOKKOS_LAMBDA(std::size_t i, std::size_t j) { return row_at(i)[j]; }, builder.workspace);
}

template <class V, ExecutionSpace Exec, class Device>
RaggedOn<V, Exec> gather_rows(const Builder<Exec>& builder, const std::string& label,
                              const DualArray<Span<const V>, Device>& rows) {
  return gather_rows<V>(builder, label, rows.size(), ValuesAt<Span<const V>>{rows.data()});
}

}  // namespace theca::detail
