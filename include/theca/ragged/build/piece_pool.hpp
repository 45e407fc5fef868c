#pragma once
// Room for values whose number is not known in advance.

#include <theca/core/kokkos.hpp>
#include <theca/core/span.hpp>

#include <cstddef>
#include <cstdint>

namespace theca::detail {

/// Which stream took a piece, and how many it had taken before.
struct PieceOwner {
  std::uint32_t stream, rank;
};

/// Pieces of one size. Each stream starts with the piece of its own number, and takes more as it
/// needs them.
template <class T>
struct PiecePool {
  T* values;
  PieceOwner* owners;
  std::size_t* taken;  // after the first ones
  std::size_t streams, pieces, piece_size;
};

/// The pieces that one thread has filled, in order.
template <class T>
class PieceStream {
 public:
  KOKKOS_FUNCTION PieceStream(const PiecePool<T>& pool, std::uint32_t stream)
      : pool_(pool), owner_{stream, 0} {}

  KOKKOS_FUNCTION Span<T> first_piece() { return take(owner_.stream); }

  /// Empty once the pool is.
  KOKKOS_FUNCTION Span<T> next_piece() {
    return take(pool_.streams + Kokkos::atomic_fetch_add(pool_.taken, std::size_t{1}));
  }

 private:
  KOKKOS_FUNCTION Span<T> take(std::size_t piece) {
    if (piece >= pool_.pieces) return {};
    pool_.owners[piece] = owner_;
    ++owner_.rank;
    return {pool_.values + piece * pool_.piece_size, pool_.piece_size};
  }

  PiecePool<T> pool_;
  PieceOwner owner_;
};

}  // namespace theca::detail
