#pragma once

#include <theca/core/builder.hpp>
#include <theca/core/error.hpp>
#include <theca/core/error_slot.hpp>
#include <theca/core/input.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/mailbox.hpp>
#include <theca/ragged/build/allocate.hpp>
#include <theca/ragged/build/pairs/by_atomics.hpp>
#include <theca/ragged/build/pairs/by_counting.hpp>
#include <theca/ragged/build/pairs/by_sorting.hpp>
#include <theca/ragged/build/pairs/pairs.hpp>
#include <theca/ragged/ragged.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

namespace theca {

/// Row r holds each `values[i]` whose `row_of[i]` is r, in input order.
template <ExecutionSpace Exec, InputArray RowArray, InputArray ValueArray>
  requires std::integral<detail::InputElement<RowArray>>
detail::RaggedOn<detail::InputElement<ValueArray>, Exec> make_ragged_from_pairs(
    const Exec& exec, const std::string& label, std::size_t rows, const RowArray& row_of,
    const ValueArray& values, Workspace* workspace = nullptr) {
  using T = detail::InputElement<ValueArray>;
  const detail::RaggedBuilder<Exec> builder(exec, label, workspace);
  const std::size_t count = values.size();
  if (row_of.size() != count)
    detail::fail("\"", label, "\" was given ", row_of.size(), " row numbers and ", count,
                 " values. Give one for each value.");
  if (rows > std::size_t{1} << 32)
    detail::fail("\"", label, "\" was asked for ", static_cast<std::int64_t>(rows),
                 " rows. make_ragged_from_pairs takes from 0 to 2^32.");
  const auto numbers = detail::input_of(builder, row_of);
  const auto input = detail::input_of(builder, values);
  const auto offsets = builder.offsets(rows + 1);
  const auto placed = builder.template part<T>("values", count);
  detail::Mailbox box;
  const detail::PairsToRows<detail::InputElement<RowArray>, T> pairs{
      numbers.data,
      input.data,
      count,
      rows,
      offsets.data(),
      placed.data(),
      detail::SizeReport::in(box.for_kernels())};
  const auto require_rows = [&] {
    box.wait(exec);
    if (const auto fault = detail::FaultRecorder(pairs.report->fault).take())
      detail::fail("pair ", fault->first, " of \"", label, "\" names row ",
                   static_cast<std::int64_t>(fault->second), ", but there are ", rows,
                   " rows. Check the row numbers, or ask for more rows.");
  };

  using Chunks = detail::PairChunks<Exec, std::remove_const_t<decltype(pairs)>>;
  if (const Chunks chunks(exec, pairs); chunks.is_fast()) {
    detail::place_by_counting(builder, chunks);
    require_rows();
  } else if constexpr (Chunks::Team::on_gpu) {
    detail::count_pairs(builder, pairs);
    require_rows();
    if (detail::suits_atomics(pairs))
      detail::place_by_atomics(builder, pairs);
    else
      detail::place_by_sorting(builder, pairs);
  }
  return builder.finish(offsets.first(rows + 1), placed, pairs.report->bounds.bound());
}

template <InputArray RowArray, InputArray ValueArray>
  requires std::integral<detail::InputElement<RowArray>>
Ragged<detail::InputElement<ValueArray>> make_ragged_from_pairs(const std::string& label,
                                                                std::size_t rows,
                                                                const RowArray& row_of,
                                                                const ValueArray& values,
                                                                Workspace* workspace = nullptr) {
  return make_ragged_from_pairs(Kokkos::DefaultExecutionSpace(), label, rows, row_of, values,
                                workspace);
}

}  // namespace theca
