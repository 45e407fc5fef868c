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

/// Pieces of one size. Each stream starts with the piece of its own number. The rest lie in
/// regions, one for all of a GPU and one for each thread of a CPU, whose cache may still hold it.
template <class T>
struct PiecePool {
  static constexpr std::size_t counter_stride = 16;  // so that no two share a cache line

  T* values;
  PieceOwner* owners;
  std::size_t* counters;
  std::size_t streams, regions, per_region, piece_size;

  KOKKOS_FUNCTION std::size_t pieces() const { return first_of(regions); }
  KOKKOS_FUNCTION std::size_t first_of(std::size_t region) const {
    return streams + region * per_region;
  }
  /// The pieces that streams have asked a region for, which may be more than it has.
  KOKKOS_FUNCTION std::size_t& asked(std::size_t region) const {
    return counters[region * counter_stride];
  }
};

/// The pieces that one thread has filled, in order.
template <class T>
class PieceStream {
 public:
  KOKKOS_FUNCTION PieceStream(const PiecePool<T>& pool, std::uint32_t stream)
      : pool_(pool), owner_{stream, 0} {}

  KOKKOS_FUNCTION Span<T> first_piece() { return take(owner_.stream); }

  /// From its own region while that lasts. Empty once the pool is.
  KOKKOS_FUNCTION Span<T> next_piece() {
    for (std::size_t k = 0; k < (THECA_GPU_PASS ? 1 : pool_.regions); ++k) {
      const std::size_t region = THECA_GPU_PASS ? 0 : (owner_.stream + k) % pool_.regions;
      const std::size_t piece = Kokkos::atomic_fetch_add(&pool_.asked(region), std::size_t{1});
      if (piece < pool_.per_region) return take(pool_.first_of(region) + piece);
    }
    return {};
  }

 private:
  KOKKOS_FUNCTION Span<T> take(std::size_t piece) {
    pool_.owners[piece] = owner_;
    ++owner_.rank;
    return {pool_.values + piece * pool_.piece_size, pool_.piece_size};
  }

  PiecePool<T> pool_;
  PieceOwner owner_;
};

}  // namespace theca::detail
