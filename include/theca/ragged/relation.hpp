#pragma once
// Function objects for the row algorithms. Those of the standard library cannot run on a GPU.

#include <theca/core/kokkos.hpp>

#include <cmath>
#include <concepts>

namespace theca {

/// A callback that compares two values.
template <class F, class T>
concept Relation = requires(const F& f, const T& value) {
  { f(value, value) } -> std::convertible_to<bool>;
};

/// `a < b`.
struct Less {
  template <class T>
  KOKKOS_FUNCTION auto operator()(const T& a, const T& b) const -> decltype(a < b) {
    return a < b;
  }
};

/// `b < a`.
struct Greater {
  template <class T>
  KOKKOS_FUNCTION auto operator()(const T& a, const T& b) const -> decltype(b < a) {
    return b < a;
  }
};

/// `a == b`, with all NaNs equal.
struct Equal {
  template <class T>
  KOKKOS_FUNCTION auto operator()(const T& a, const T& b) const -> decltype(a == b) {
    if constexpr (std::floating_point<T>)
      return a == b || (std::isnan(a) && std::isnan(b));
    else
      return a == b;
  }
};

/// Its argument.
struct Identity {
  template <class T>
  KOKKOS_FUNCTION T operator()(const T& value) const {
    return value;
  }
};

/// `a + b`.
struct Plus {
  template <class T>
  KOKKOS_FUNCTION T operator()(const T& a, const T& b) const {
    return a + b;
  }
};

}  // namespace theca
