#pragma once
// The search index of a grid, or of many grids at once.
//
// A monotone map takes x to its quantile among all the knots, so equal stretches of quantile hold
// about equally many, however the knots cluster. Each stretch is a cell of 32 slots. For each grid
// a cell has the segment that enters it and a bit for each slot with a knot; counting bits gives a
// segment that is usually right, and never too far.

#include <theca/core/bisect.hpp>
#include <theca/core/bits.hpp>
#include <theca/table/segment.hpp>

#include <cstddef>
#include <cstdint>

namespace theca::detail {

/// A bin of the quantile map, or a cell. Both live in one array, the bins first.
struct alignas(8) IndexEntry {
  std::uint32_t first;   ///< a bin's lowest quantile; the segment that enters a cell
  std::uint32_t spread;  ///< a bin's width in quantiles; a cell's slots that hold a knot
};

/// The numbers that go with an index's entries.
template <TableNumber T>
struct alignas(8) IndexShape {
  T lowest, highest;      ///< just below the first knot; the last knot
  T offset;               ///< added to x, so that its bit pattern starts just above 0
  std::uint32_t stretch;  ///< with `shift`, spreads the bit patterns over 32 bits
  std::uint32_t bins, cells;
  std::uint16_t shift;
  std::uint16_t levels;  ///< of bins, 0 to 3; each spreads the clusters that the last has left

  KOKKOS_FORCEINLINE_FUNCTION std::uint64_t pattern(T x) const {
    return bit_cast<BitsOf<T>>(x + offset) - bit_cast<BitsOf<T>>(lowest + offset);
  }

  /// How far the pattern of `x` is through the range, in units of 2^-32.
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t raw_share(T x) const {
    const auto top = static_cast<std::uint32_t>(pattern(x) << shift >> 32);
    return top + scaled(stretch, top);
  }

  /// The nearest x that the index covers, which lies in the same segments. NaN stays, and is
  /// safe to search for: it finds some segment.
  KOKKOS_FORCEINLINE_FUNCTION T clamp(T x) const {
    const T raised = x < lowest ? lowest : x;
    return raised > highest ? highest : raised;
  }

  /// Where the level that starts at `first_bin` moves a share.
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t refined(const IndexEntry* entries,
                                                    std::uint32_t first_bin,
                                                    std::uint32_t share) const {
    const IndexEntry bin = entries[first_bin + scaled(share, bins)];
    return bin.first + scaled(share * bins, bin.spread);
  }

  /// About the share of the knots that lie below a clamped `x`, in units of 2^-32. It never falls
  /// as x rises.
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t quantile(const IndexEntry* entries, T x) const {
    auto share = raw_share(x);
    if (levels > 0) {
      share = refined(entries, 0, share);
      if (levels > 1) share = refined(entries, bins, share);
      if (levels > 2) share = refined(entries, 2 * bins, share);
    }
    return share;
  }

  /// The cell of a quantile, and its slot in that cell.
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t cell(std::uint32_t quantile) const {
    return scaled(quantile, cells);
  }
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t slot(std::uint32_t quantile) const {
    return quantile * cells >> 27;
  }

  /// `fraction`, in units of 2^-32, of `whole`.
  KOKKOS_FORCEINLINE_FUNCTION static std::uint32_t scaled(std::uint32_t fraction,
                                                          std::uint32_t whole) {
#if THECA_GPU_PASS
    return __umulhi(fraction, whole);
#else
    return static_cast<std::uint32_t>(std::uint64_t{fraction} * whole >> 32);
#endif
  }
};

/// Two neighbouring points, and the position of the first.
template <class P>
struct TableSegment {
#if THECA_GPU_PASS
  P ends[2];
#else
  const P* ends;  // a CPU chooses between them quickest by address
#endif
  std::uint32_t position;
};

template <class P>
KOKKOS_FORCEINLINE_FUNCTION TableSegment<P> segment_at(const P* points, std::uint32_t position) {
  const P* const start = points + position;
#if THECA_GPU_PASS
  return {{start[0], start[1]}, position};
#else
  return {start, position};
#endif
}

/// Where one clamped x falls in an index. It then finds that x in any of the index's grids.
template <TableNumber T>
class Cursor {
 public:
  KOKKOS_FORCEINLINE_FUNCTION Cursor(const IndexShape<T>& shape, const IndexEntry* entries,
                                     std::uint32_t grids, T x)
      : x_(x), grids_(grids) {
    const std::uint32_t quantile = shape.quantile(entries, x_);
    const std::uint32_t bins = shape.levels * shape.bins, cell = shape.cell(quantile);
    row_ = entries + (bins + std::size_t{cell} * grids);
    earlier_slots_ = (1U << shape.slot(quantile)) - 1;
  }

  /// The clamped x. Beyond the ends a linear segment is level, so this gives the right value.
  KOKKOS_FORCEINLINE_FUNCTION T x() const { return x_; }

  /// The position of the segment that holds x, or of one shortly before it.
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t guess(std::uint32_t grid) const {
    return guess_from(row_[grid]);
  }

  /// The same, when the grids beside this one will follow. A GPU fetches and keeps their cells too.
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t guess_one_of_many(std::uint32_t grid) const {
#if THECA_GPU_PASS && __CUDA_ARCH__ >= 800
    IndexEntry cell;
    asm("ld.global.L1::evict_last.L2::128B.v2.u32 {%0, %1}, [%2];"
        : "=r"(cell.first), "=r"(cell.spread)
        : "l"(row_ + grid));
    return guess_from(cell);
#else
    return guess(grid);
#endif
  }

  /// Moves on from the segment of a guess to the one that holds x.
  template <class P>
  KOKKOS_FORCEINLINE_FUNCTION TableSegment<P> correct(const P* points, std::uint32_t grid,
                                                      TableSegment<P> found) const {
    if (x_ >= found.ends[1].x) {
      std::uint32_t next = found.position + 1;
      // Or one end is moved to the other, which takes registers for a third point.
      asm("" : "+r"(next));
      found = segment_at(points, next);
      if (x_ >= found.ends[1].x) {
        const std::uint32_t last = row_[std::size_t{grids_} + grid].first;
        const auto ends_before = [&](std::uint32_t i) { return x_ >= points[i + 1].x; };
        found = segment_at(points, bisect(found.position + 1, last, ends_before));
      }
    }
    return found;
  }

  template <class P>
  KOKKOS_FORCEINLINE_FUNCTION TableSegment<P> find(const P* points, std::uint32_t grid = 0) const {
    return correct(points, grid, segment_at(points, guess(grid)));
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t guess_from(IndexEntry cell) const {
    return cell.first + popcount(cell.spread & earlier_slots_);
  }

  T x_;
  const IndexEntry* row_;
  std::uint32_t grids_, earlier_slots_;
};

/// The x of one grid's points, without the two at infinity.
template <TableNumber T>
struct Knots {
  const T* first;
  std::uint32_t size;
  std::uint32_t position;  ///< of the point at -infinity, in the array that is searched
};

/// Positions are 32-bit.
inline constexpr std::size_t most_points = 0xffffff00;

}  // namespace theca::detail
