#pragma once
// Puts pairs into short rows on a GPU, while they about fit its cache.

#include <theca/core/bits.hpp>
#include <theca/core/builder.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/ragged/build/pairs/pairs.hpp>
#include <theca/ragged/walk.hpp>

#include <cstddef>
#include <cstdint>
#include <new>

namespace theca::detail {

/// The rows are cut into this many parts, each with numbers and cursors that fit the cache.
template <class Input>
std::size_t cached_parts(const Input& pairs) {
  constexpr std::size_t part_bytes = 16 << 20;
  return 1 + (pairs.count * sizeof(std::uint32_t) + pairs.rows * sizeof(std::size_t)) / part_bytes;
}

/// Whether counted pairs are placed sooner by atomics than by sorting. Their numbers may take as
/// much memory as the values, or one part.
template <class Input>
bool suits_atomics(const Input& pairs) {
  constexpr std::size_t longest_row = 128;
  constexpr std::size_t most_parts =
      sizeof(typename Input::value_type) >= sizeof(std::uint32_t) ? 6 : 1;
  return pairs.report->bounds.bound() <= longest_row && cached_parts(pairs) <= most_parts;
}

/// The numbers of counted pairs go to their rows in any order. Each then finds its rank in its row.
template <ExecutionSpace Exec, class Input>
void place_by_atomics(const Builder<Exec>& builder, const Input& pairs) {
  using T = typename Input::value_type;
  const auto memory = builder.template temporary<std::uint32_t>(
      "theca::make_ragged_from_pairs::numbers", pairs.count);
  std::uint32_t* const numbers = memory.data();
  // Reading all pairs again for each part costs less than stores that miss the cache.
  const std::size_t each = ceil_div(pairs.rows, cached_parts(pairs));
  for (std::size_t first = 0; first < pairs.rows; first += each)
    builder.for_each(
        "theca::make_ragged_from_pairs::scatter", pairs.count, KOKKOS_LAMBDA(std::size_t i) {
          const std::size_t row = pairs.row(i);
          if (row - first >= each) return;
          numbers[Kokkos::atomic_fetch_add(pairs.cursors() + row, std::size_t{1})] =
              static_cast<std::uint32_t>(i);
        });
  const RowIndex index{pairs.offsets, pairs.rows, pairs.count, pairs.report->bounds.bound()};
  visit_elements(
      "theca::make_ragged_from_pairs::place", builder.exec, index,
      KOKKOS_LAMBDA(std::size_t row, std::size_t position, std::size_t element) {
        const std::uint32_t own = numbers[element];
        const T value = pairs.input[own];
        const std::size_t first = element - position;
        unsigned rank = 0;
        for (unsigned k = 0, length = index.length(row); k < length; ++k)
          rank += numbers[first + k] < own;
        new (pairs.values + first + rank) T(value);
      });
  fence(builder.exec, "theca::make_ragged_from_pairs");
}

}  // namespace theca::detail
