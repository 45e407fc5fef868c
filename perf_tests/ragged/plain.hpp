#pragma once
// Ragged rows the plain Kokkos way: two Views, Kokkos's scan, and a thread for each row.

#include "ragged/shapes.hpp"

namespace theca::perf::ragged {

/// Makes an array that is not yet of the size, so a second build into the same rows is free of
/// that.
template <class T>
void fit(Kokkos::View<T*>& array, std::size_t size) {
  if (array.size() != size) array = uninitialized<T>(size);
}

template <class T>
struct PlainRows {
  Kokkos::View<std::size_t*> offsets;
  Kokkos::View<T*> values;

  template <class SizeOf>
  void size_rows(std::size_t rows, const SizeOf& size_of) {
    fit(offsets, rows + 1);
    fit(values, plain_scan(offsets, size_of));
  }

  void size_rows_from(const Kokkos::View<unsigned*>& counts) {
    size_rows(
        counts.size(), KOKKOS_LAMBDA(std::size_t row) { return counts(row); });
  }

  template <class SizeOf, class ValueOf>
  PlainRows& build(std::size_t rows, const SizeOf& size_of, const ValueOf& value_of) {
    size_rows(rows, size_of);
    const std::size_t* const starts = offsets.data();
    T* const all = values.data();
    Kokkos::parallel_for(
        "fill", Range(0, rows), KOKKOS_LAMBDA(std::size_t row) {
          T* const to = all + starts[row];
          for (std::size_t j = 0, length = size_of(row); j < length; ++j) to[j] = value_of(row, j);
        });
    return *this;
  }

  bool matches(const Ragged<T>& ragged) const {
    return are_equal(ragged.offsets(), offsets) && are_equal(ragged.values(), values);
  }
};

/// Races two ways to build rows, both of which allocate, and compares what they built.
template <class Build, class BuildPlainly>
void race_builds(Comparison& comparison, const Build& build, const BuildPlainly& build_plainly) {
  decltype(build()) built;
  std::remove_cvref_t<decltype(build_plainly())> plain;
  comparison.race([&] { built = build(); }, [&] { plain = build_plainly(); });
  comparison.require(plain.matches(built), "rows");
}

}  // namespace theca::perf::ragged
