#pragma once

#include <theca/hierarchy/members.hpp>
#include <theca/hierarchy/vector.hpp>
#include <theca/table/index.hpp>
#include <theca/table/law.hpp>
#include <theca/table/numbers.hpp>
#include <theca/table/rule.hpp>

#include <cstddef>
#include <cstdint>

namespace theca::detail {

/// Sixteen bytes that a vector leaves uninitialized.
struct alignas(16) RawBytes {
  RawBytes() {}  // NOLINT(modernize-use-equals-default)
  unsigned char bytes[16];
  THECA_MEMBERS(bytes);
};

/// The layout of a Table's or a Grid's one array: the index, the points with those that the ends
/// add, and then, where a law or an end needs them, their log rises and their rules.
template <TableNumber T>
struct alignas(16) PointsHeader {
  IndexShape<T> shape;       ///< has no cells if the points are so few that bisection is quicker
  std::uint32_t size;        ///< with the points that the ends add
  std::uint8_t lead, trail;  ///< how many those are
  bool has_rules, has_logs;

  /// The RawBytes that the index takes: one if it has no cells.
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t index_size() const {
    return (shape.levels * shape.bins + shape.cells + 2) / 2;
  }
};

/// That layout, and the array. It is null if there are no points.
template <TableNumber T>
struct PointsView : PointsHeader<T> {
  const RawBytes* memory;

  KOKKOS_FUNCTION std::size_t own_size() const {
    return memory ? this->size - this->lead - this->trail : 0;
  }

  /// `P` is the type of a point, or T. The log rises follow them.
  template <class P>
  KOKKOS_FORCEINLINE_FUNCTION const P* points() const {
    return reinterpret_cast<const P*>(memory + this->index_size());
  }

  KOKKOS_FORCEINLINE_FUNCTION const Rule* rules(std::size_t channels) const {
    const std::size_t numbers = (1 + this->has_logs) * (channels + 1) * this->size;
    return reinterpret_cast<const Rule*>(points<T>() + numbers);
  }

  /// The segment that holds a clamped `x`.
  template <class P>
  KOKKOS_FORCEINLINE_FUNCTION TableSegment<P> find(T x) const {
    const auto* const index = reinterpret_cast<const IndexEntry*>(memory);
    if (this->shape.cells > 0) return Cursor<T>(this->shape, index, 1, x).find(points<P>());
    const auto* const few = reinterpret_cast<const P*>(memory + 1);
    const auto ends_before = [&](std::uint32_t i) { return x >= (few + i)[1].x; };
    return segment_at(few, bisect(0U, this->size - 2, ends_before));
  }
};

/// All that a Table or a Grid keeps.
template <TableNumber T>
class StoredPoints {
 public:
  StoredPoints() = default;
  /// A Grid has no channels. Throws unless the arguments make one, or a Table.
  StoredPoints(const Numbers<T>& x, const Numbers<T>& y, std::size_t channels, const Laws& laws,
               Ends ends);

  KOKKOS_FORCEINLINE_FUNCTION PointsView<T> view() const { return {header(), memory_.data()}; }

  KOKKOS_FUNCTION FaultRecorder faults() const {
    return FaultRecorder(on_host_ ? nullptr : fault_words_);
  }

 private:
  /// Left to itself, a GPU reads it a member at a time, and some only after waiting for x.
  KOKKOS_FORCEINLINE_FUNCTION PointsHeader<T> header() const {
#if THECA_GPU_PASS
    struct {
      uint4 words[sizeof(header_) / sizeof(uint4)];
    } copy;
    const auto* from = reinterpret_cast<const uint4*>(&header_);
    for (uint4& word : copy.words) word = __ldg(from++);
    return bit_cast<PointsHeader<T>>(copy);
#else
    return header_;
#endif
  }

  Vector<RawBytes> memory_;  // first, so that an assignment that cannot allocate changes nothing
  std::uint64_t* fault_words_ = nullptr;
  PointsHeader<T> header_{};
  bool on_host_ = true;  // zero in a device half
  THECA_MEMBERS(memory_, on_device(fault_words_), header_, host_only(on_host_));
};

}  // namespace theca::detail
