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

/// Pieces of one size, which threads take as they need them.
template <class T>
struct PiecePool {
  T* values;
  PieceOwner* owners;
  std::size_t* taken;
  std::size_t pieces, piece_size;
};

/// The pieces that one thread has filled, in order.
template <class T>
class PieceStream {
 public:
  KOKKOS_FUNCTION PieceStream(const PiecePool<T>& pool, std::uint32_t stream)
      : pool_(pool), owner_{stream, 0} {}

  /// Empty once the pool is.
  KOKKOS_FUNCTION Span<T> next_piece() {
    const std::size_t piece = Kokkos::atomic_fetch_add(pool_.taken, std::size_t{1});
    if (piece >= pool_.pieces) return {};
    pool_.owners[piece] = owner_;
    ++owner_.rank;
    return {pool_.values + piece * pool_.piece_size, pool_.piece_size};
  }

 private:
  PiecePool<T> pool_;
  PieceOwner owner_;
};

}  // namespace theca::detail
