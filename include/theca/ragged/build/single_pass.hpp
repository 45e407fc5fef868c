#pragma once

#include <theca/core/bits.hpp>
#include <theca/core/builder.hpp>
#include <theca/core/error.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/span.hpp>
#include <theca/core/team.hpp>
#include <theca/ragged/build/allocate.hpp>
#include <theca/ragged/build/mistakes.hpp>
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
    // The compiler can vectorize a callback whose emitter has nowhere to go on.
    if (!THECA_GPU_PASS && pool.regions == 0)
      emit_into(pieces.first_piece(), nullptr, stream, f);
    else
      emit_into(pieces.first_piece(), &pieces, stream, f);
  }

  template <class F>
  KOKKOS_FORCEINLINE_FUNCTION void emit_into(Span<T> room, PieceStream<T>* more, std::size_t stream,
                                             const F& f) const {
    Packer<T> packer;
    for (std::size_t row = first_row(stream), end = first_row(stream + 1); row < end; ++row) {
      Emitter<T> emit(room, more, &packer);
      f(row, emit);
      offsets[row + 1] = emit.count();
      room = emit.unused();
    }
    packer.flush();
  }
};

/// Copies the pieces to their places: a GPU's warp takes one piece, and a CPU's thread those of one
/// stream, which it is likely to have in its cache.
template <ExecutionSpace Exec, class T>
struct PlacePieces {
  using Team = detail::Team<Exec, 256>;
  struct Scratch {};
  SinglePass<T> pass;
  T* values;

  KOKKOS_FUNCTION void operator()(const Team& team, Scratch&) const {
    const std::size_t warp = team.index * Team::warps + team.warp();
    const PiecePool<T>& pool = pass.pool;
    if constexpr (Team::on_gpu) {
      if (warp < pool.streams + pool.asked(0)) place(team, warp);
    } else {
      place(team, warp);
      for (std::size_t region = 0; region < pool.regions; ++region)
        for (std::size_t k = 0; k < min_of(pool.asked(region), pool.per_region); ++k)
          if (pool.owners[pool.first_of(region) + k].stream == warp)
            place(team, pool.first_of(region) + k);
    }
  }

  KOKKOS_FUNCTION void place(const Team& team, std::size_t piece) const {
    const PiecePool<T>& pool = pass.pool;
    const PieceOwner owner = pool.owners[piece];
    const std::size_t first =
        pass.offsets[pass.first_row(owner.stream)] + owner.rank * pool.piece_size;
    const std::size_t count =
        min_of(pass.offsets[pass.first_row(owner.stream + 1)] - first, pool.piece_size);
    const T* const from = pool.values + piece * pool.piece_size;
    T* const to = values + first;
    for (std::size_t i = team.lane(); i < count; i += Team::lanes) new (to + i) T(from[i]);
  }
};

/// The sizes of a pool that holds `capacity` values, however the streams share them. Taking a piece
/// is an atomic operation, and each stream leaves part of one unfilled, so pieces are an eighth of
/// a stream's share. They start on the boundaries that a Packer stores at.
template <class T, ExecutionSpace Exec>
PiecePool<T> plan_pool(std::size_t streams, std::size_t capacity) {
  if (host_accessible<Exec> && streams == 1) return {nullptr, nullptr, nullptr, 1, 0, 0, capacity};
  const std::size_t sharers = std::max<std::size_t>(1, streams);
  const std::size_t size =
      std::bit_floor(std::clamp<std::size_t>(capacity / sharers / 8, 16, 1 << 14));
  const std::size_t regions = host_accessible<Exec> ? sharers : 1;
  return {nullptr, nullptr, nullptr, streams, regions, ceil_div(capacity / size, regions), size};
}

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
  using Place = detail::PlacePieces<Exec, T>;
  const std::size_t most_streams =
      Place::Team::on_gpu ? exec.concurrency() / 2 : exec.concurrency();
  const std::size_t rows_per_stream = std::max<std::size_t>(1, ceil_div(rows, most_streams));
  const std::size_t streams = ceil_div(rows, rows_per_stream);
  detail::PiecePool<T> pool = detail::plan_pool<T, Exec>(streams, capacity);
  const bool is_one_piece = pool.regions == 0;  // which may then serve as the result

  const auto pooled = is_one_piece ? builder.template part<T>("values", capacity)
                                   : builder.template temporary<T>("theca::make_ragged_once::pool",
                                                                   pool.pieces() * pool.piece_size);
  const auto owners = builder.template temporary<detail::PieceOwner>(
      "theca::make_ragged_once::piece_owners", pool.pieces());
  const auto counters = builder.template temporary<std::size_t>("theca::make_ragged_once::taken",
                                                                pool.regions * pool.counter_stride);
  builder.clear(counters);
  pool.values = pooled.data();
  pool.owners = owners.data();
  pool.counters = counters.data();
  const detail::SinglePass<T> pass{pool, offsets.data(), rows, rows_per_stream};
  builder.for_each(
      "theca::make_ragged_once::emit", streams,
      KOKKOS_LAMBDA(std::size_t stream) { pass.emit_stream(stream, f); });

  const detail::RowIndex index = builder.scan_in_place(offsets);
  const std::size_t count = index.elements;
  if (count > capacity)
    detail::fail("the rows of \"", label, "\" emitted ", count, " values, but its capacity is ",
                 capacity, ". Give make_ragged_once a larger one.");
  if (is_one_piece && count > capacity / 2)
    return builder.finish(offsets, pooled.first(count), index.longest);
  const auto values = builder.template part<T>("values", count);
  const std::size_t warps = streams + (Place::Team::on_gpu ? count / pool.piece_size : 0);
  detail::launch_teams("theca::make_ragged_once::place", exec, ceil_div(warps, Place::Team::warps),
                       Place{pass, values.data()});
  return builder.finish(offsets, values, index.longest);
}

template <class T, EmitsRow<T> F>
Ragged<T> make_ragged_once(const std::string& label, std::size_t rows, std::size_t capacity,
                           const F& f, Workspace* workspace = nullptr) {
  return make_ragged_once<T>(Kokkos::DefaultExecutionSpace(), label, rows, capacity, f, workspace);
}

}  // namespace theca
