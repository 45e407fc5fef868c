#pragma once

#include <theca/core/builder.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/ragged/build/allocate.hpp>
#include <theca/ragged/build/mistakes.hpp>
#include <theca/ragged/ragged.hpp>
#include <theca/ragged/walk.hpp>

#include <concepts>
#include <cstddef>
#include <new>
#include <string>

namespace theca {

/// A callback `value_of(row, position)` that gives a T.
template <class F, class T>
concept GivesValue = requires(const F& value_of, std::size_t index) {
  { value_of(index, index) } -> std::convertible_to<T>;
};

/// Row i has `size_of(i)` values, the j-th of which is `value_of(i, j)`. Each is called once for
/// each argument. All threads share the values evenly, so this is the builder for long rows.
template <class T, ExecutionSpace Exec, SizesRow SizeOf, GivesValue<T> ValueOfElement>
detail::RaggedOn<T, Exec> make_ragged(const Exec& exec, const std::string& label, std::size_t rows,
                                      const SizeOf& size_of, const ValueOfElement& value_of,
                                      Workspace* workspace = nullptr) {
  const detail::RaggedBuilder<Exec> builder(exec, label, workspace);
  const auto offsets = builder.offsets(rows);
  const detail::RowIndex index = builder.scan_sizes(offsets, size_of);
  const auto values = builder.template part<T>("values", index.elements);
  T* const to = values.data();
  detail::visit_elements("theca::make_ragged::fill", exec, index,
                         KOKKOS_LAMBDA(std::size_t row, std::size_t position, std::size_t element) {
                           new (to + element) T(value_of(row, position));
                         },
                         detail::Cost::unknown, {to});
  return builder.finish(offsets, values, index.longest);
}

template <class T, SizesRow SizeOf, GivesValue<T> ValueOfElement>
Ragged<T> make_ragged(const std::string& label, std::size_t rows, const SizeOf& size_of,
                      const ValueOfElement& value_of, Workspace* workspace = nullptr) {
  return make_ragged<T>(Kokkos::DefaultExecutionSpace(), label, rows, size_of, value_of, workspace);
}

}  // namespace theca
