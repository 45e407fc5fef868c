#pragma once

#include <theca/core/kokkos.hpp>

#include <concepts>
#include <cstddef>
#include <type_traits>

namespace theca {

/// Contiguous elements that something else owns, usable on the host and in kernels.
///
///     for (double x : theca::span(nuclide.energies)) sum += x;
template <class T>
class Span {
 public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;

  Span() = default;
  KOKKOS_FUNCTION constexpr Span(T* data, std::size_t size) : data_(data), size_(size) {}

  template <class U>
    requires std::same_as<const U, T>
  KOKKOS_FUNCTION constexpr Span(const Span<U>& other) : Span(other.data(), other.size()) {}

  KOKKOS_FUNCTION constexpr T* data() const { return data_; }
  KOKKOS_FUNCTION constexpr std::size_t size() const { return size_; }
  KOKKOS_FUNCTION constexpr bool empty() const { return size_ == 0; }
  KOKKOS_FUNCTION constexpr T* begin() const { return data_; }
  KOKKOS_FUNCTION constexpr T* end() const { return data_ + size_; }
  KOKKOS_FUNCTION constexpr T& front() const { return (*this)[0]; }
  KOKKOS_FUNCTION constexpr T& back() const { return (*this)[size_ - 1]; }

  /// Checks the index where Kokkos checks those of its Views.
  KOKKOS_FUNCTION constexpr T& operator[](std::size_t i) const {
#ifdef KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK
    if (i >= size_) Kokkos::abort("theca: a Span was indexed past its end.");
#endif
    return data_[i];
  }

  KOKKOS_FUNCTION constexpr Span subspan(std::size_t first, std::size_t count) const {
    return {data_ + first, count};
  }

 private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace theca
