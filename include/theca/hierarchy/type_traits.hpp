#pragma once
// Recognises the types that a mirror knows without a description.

#include <theca/hierarchy/vector.hpp>

#include <array>
#include <complex>
#include <cstddef>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

namespace theca::detail {

template <class T, template <class...> class Template>
inline constexpr bool is_instance = false;
template <template <class...> class Template, class... Args>
inline constexpr bool is_instance<Template<Args...>, Template> = true;

template <class T>
concept AnyVector = is_instance<T, std::vector> || is_instance<T, Vector>;

template <class T>
concept AnyPair = is_instance<T, std::pair> || is_instance<T, Kokkos::pair>;

template <class T>
concept SmartPointer = is_instance<T, std::unique_ptr> || is_instance<T, std::shared_ptr>;

template <class T>
concept SmartArrayPointer = SmartPointer<T> && requires(const T& pointer) { pointer[0]; };

/// The element and extent of an array that is stored in place.
template <class T>
struct FixedArray {};
template <class T, std::size_t n>
struct FixedArray<T[n]> {
  using Element = T;
  static constexpr std::size_t size = n;
};
template <class T, std::size_t n>
struct FixedArray<std::array<T, n>> {
  using Element = T;
  static constexpr std::size_t size = n;
};
template <class T, std::size_t n>
struct FixedArray<Kokkos::Array<T, n>> : FixedArray<std::array<T, n>> {};

template <class T>
concept AnyFixedArray = requires { typename FixedArray<T>::Element; };

template <class T>
concept Number = std::is_arithmetic_v<T> || std::is_enum_v<T> || is_instance<T, std::complex> ||
                 is_instance<T, Kokkos::complex>;

template <std::size_t size>
struct Filling {
  unsigned char bytes[size];
};

template <std::size_t size>
inline constexpr Filling<size> ones = [] {
  Filling<size> filling{};
  for (unsigned char& byte : filling.bytes) byte = 1;
  return filling;
}();

template <auto value>
struct Constant {};

template <class T>
constexpr bool accept(const T& /*value*/) {
  return true;
}

/// A bit cast is a constant expression only if the type holds no pointer, reference or union.
template <class T>
concept ConstantBitCast =
    requires { typename Constant<accept(__builtin_bit_cast(T, Filling<sizeof(T)>{}))>; };

/// g++ 12 overlooks pointers in arrays there, but takes only null ones in a template argument.
template <class T>
concept HidesPointers = alignof(T) >= alignof(void*) && sizeof(T) <= 65536 && requires {
  typename Constant<__builtin_bit_cast(T, Filling<sizeof(T)>{})>;
} && !requires { typename Constant<__builtin_bit_cast(T, ones<sizeof(T)>)>; };

/// An aggregate with nothing but numbers in it at any depth.
template <class T>
concept NumbersOnly = std::is_aggregate_v<T> && std::is_trivially_copyable_v<T> &&
#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__)
                      !HidesPointers<T> &&
#endif
                      ConstantBitCast<T>;

/// What a raw or smart pointer points to.
template <class Pointer>
using Pointee = typename std::pointer_traits<Pointer>::element_type;

}  // namespace theca::detail
