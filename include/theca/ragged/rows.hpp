#pragma once
// How kernels and host code see a Ragged.

#include <theca/core/kokkos.hpp>
#include <theca/core/lease.hpp>
#include <theca/core/span.hpp>

#include <concepts>
#include <cstddef>

namespace theca {

/// Rows that something else owns, `Depth` ragged levels above their values. Copies cost nothing.
///
///     for (const theca::Span<const float> row : rows) sum += row.size();
template <class T, int Depth = 1>
class Rows {
 public:
  /// Steps through the rows in a range-based `for`.
  class Iterator {
   public:
    KOKKOS_FUNCTION Iterator(const Rows& rows, std::size_t row) : rows_(&rows), row_(row) {}
    KOKKOS_FUNCTION auto operator*() const { return (*rows_)[row_]; }
    KOKKOS_FUNCTION Iterator& operator++() {
      ++row_;
      return *this;
    }
    KOKKOS_FUNCTION bool operator==(const Iterator& other) const { return row_ == other.row_; }

   private:
    const Rows* rows_;
    std::size_t row_;
  };

  Rows() = default;
  /// `offsets` has an array for each level, the outermost first.
  KOKKOS_FUNCTION Rows(const std::size_t* const* offsets, std::size_t size, T* values)
      : size_(size), values_(values) {
    for (int level = 0; level < Depth; ++level) offsets_[level] = offsets[level];
  }
  template <class U>
    requires std::same_as<const U, T>
  KOKKOS_FUNCTION Rows(const Rows<U, Depth>& other)
      : Rows(other.offsets_, other.size_, other.values_) {}

  KOKKOS_FUNCTION std::size_t size() const { return size_; }
  KOKKOS_FUNCTION bool empty() const { return size_ == 0; }
  KOKKOS_FUNCTION Iterator begin() const { return {*this, 0}; }
  KOKKOS_FUNCTION Iterator end() const { return {*this, size_}; }

  /// A Span of values at the last level, and Rows above it. Checks the index where Kokkos checks
  /// those of its Views.
  KOKKOS_FUNCTION auto operator[](std::size_t row) const {
#ifdef KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK
    if (row >= size_) Kokkos::abort("theca: a Ragged was indexed past its last row.");
#endif
    const std::size_t first = offsets_[0][row], length = offsets_[0][row + 1] - first;
    if constexpr (Depth == 1) {
      return Span<T>(values_ + first, length);
    } else {
      Rows<T, Depth - 1> inner(offsets_ + 1, length, values_);
      inner.offsets_[0] += first;
      return inner;
    }
  }

 private:
  template <class, int>
  friend class Rows;

  const std::size_t* offsets_[Depth] = {};
  std::size_t size_ = 0;
  T* values_ = nullptr;
};

/// The Rows of a Ragged, for a kernel to capture. It keeps the arrays alive.
///
///     const auto rows = ragged.view_device();
///     Kokkos::parallel_for(rows.size(), KOKKOS_LAMBDA(std::size_t i) { sizes(i) = rows[i].size();
///     });
template <class T, int Depth = 1>
class RaggedView : public Rows<T, Depth> {
 public:
  RaggedView() = default;
  template <class Layout>
  KOKKOS_FUNCTION RaggedView(const Layout& layout, detail::Lease lease)
      : Rows<T, Depth>(layout.rows), lease_(static_cast<detail::Lease&&>(lease)) {}

 private:
  detail::Lease lease_;
};

}  // namespace theca
