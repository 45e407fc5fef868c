#pragma once

#include <theca/core/bits.hpp>
#include <theca/core/error.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/span.hpp>
#include <theca/core/workspace.hpp>
#include <theca/ragged/build/allocate.hpp>
#include <theca/ragged/build/piece_pool.hpp>
#include <theca/ragged/emitter.hpp>
#include <theca/ragged/ragged.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <new>
#include <string>

namespace theca {
namespace detail {

/// Consecutive rows form a stream, which one thread emits into pieces from a shared pool. Once the
/// sizes are known, each piece has one place in the result.
template <class T>
struct SinglePass {
  PiecePool<T> pool;
  std::size_t* offsets;
  std::size_t rows, rows_per_stream;

  KOKKOS_FUNCTION std::size_t first_row(std::size_t stream) const {
    return min_of(stream * rows_per_stream, rows);
  }

  template <class F>
  KOKKOS_FUNCTION void emit_stream(std::size_t stream, const F& f) const {
    PieceStream<T> pieces(pool, static_cast<std::uint32_t>(stream));
    Span<T> room;
    for (std::size_t row = first_row(stream); row < first_row(stream + 1); ++row) {
      Emitter<T> emit(room, &pieces);
      f(row, emit);
      offsets[row + 1] = emit.count();
      room = emit.unused();
    }
  }

  KOKKOS_FUNCTION void place(std::size_t slot, T* values) const {
    const std::size_t piece = slot >> pool.shift;
    if (piece >= *pool.taken) return;
    const PieceOwner owner = pool.owners[piece];
    const std::size_t in_stream =
        slot - (piece << pool.shift) + (std::size_t{owner.rank} << pool.shift);
    const std::size_t element = offsets[first_row(owner.stream)] + in_stream;
    if (element < offsets[first_row(owner.stream + 1)]) new (values + element) T(pool.values[slot]);
  }
};

}  // namespace detail

/// Like `make_ragged`, but calls `f` exactly once for each row, so `f` may draw random numbers or
/// have other side effects. `capacity` bounds the values of all rows together.
template <class T, ExecutionSpace Exec, EmitsRow<T> F>
detail::RaggedOn<T, Exec> make_ragged_once(const Exec& exec, const std::string& label,
                                           std::size_t rows, std::size_t capacity, const F& f,
                                           Workspace* workspace = nullptr) {
  static_assert(detail::Nesting<T>::depth == 1,
                "theca: make_ragged_once builds one level. Build the innermost rows with it, and "
                "put levels on top with adopt_ragged.");
  using detail::ceil_div;
  const detail::RaggedBuilder<Exec> builder(exec, label, workspace);
  const auto offsets = builder.offsets(rows);
  if (capacity > detail::most_in_ragged)
    detail::fail("\"", label, "\" was given the capacity ", static_cast<std::int64_t>(capacity),
                 ". Give one from 0 to 2^44.");
  const std::size_t rows_per_stream = std::max<std::size_t>(1, ceil_div(rows, exec.concurrency()));
  const std::size_t streams = ceil_div(rows, rows_per_stream);
  // Each stream leaves up to a piece unfilled, so pieces are a small part of a stream's share.
  const std::size_t share = capacity / std::max<std::size_t>(1, streams);
  const unsigned shift = std::bit_width(std::clamp<std::size_t>(share / 16, 8, 1 << 14)) - 1;
  const std::size_t pieces = (capacity >> shift) + streams;

  const auto pooled = builder.template part<T>("pool", pieces << shift);
  const auto owners = builder.template part<detail::PieceOwner>("pool_owners", pieces);
  const auto taken = builder.template zeros<std::size_t>("theca::make_ragged_once::taken", 1);
  const detail::SinglePass<T> pass{{pooled.data(), owners.data(), taken.data(), pieces, shift},
                                   offsets.data(),
                                   rows,
                                   rows_per_stream};
  builder.for_each(
      "theca::make_ragged_once::emit", streams,
      KOKKOS_LAMBDA(std::size_t stream) { pass.emit_stream(stream, f); });

  const std::size_t count = builder.scan_in_place(offsets).elements;
  if (count > capacity)
    detail::fail("the rows of \"", label, "\" emitted ", count, " values, but its capacity is ",
                 capacity, ". Give make_ragged_once a larger one.");
  const auto values = builder.template part<T>("values", count);
  T* const result = values.data();
  builder.for_each(
      "theca::make_ragged_once::place", ((count >> shift) + streams) << shift,
      KOKKOS_LAMBDA(std::size_t slot) { pass.place(slot, result); });
  return builder.finish(offsets, values);
}

template <class T, EmitsRow<T> F>
Ragged<T> make_ragged_once(const std::string& label, std::size_t rows, std::size_t capacity,
                           const F& f, Workspace* workspace = nullptr) {
  return make_ragged_once<T>(Kokkos::DefaultExecutionSpace(), label, rows, capacity, f, workspace);
}

}  // namespace theca
