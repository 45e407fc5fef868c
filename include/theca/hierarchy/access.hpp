#pragma once
// Reaches into standard containers and smart pointers from kernels, where their own member
// functions cannot be called.

#include <theca/core/span.hpp>

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <type_traits>
#include <vector>

namespace theca {
namespace detail {

/// Pointer number `index` of an object that consists of pointers. A mirror checks at run time that
/// the standard library lays its types out as the functions below assume.
template <class T, class Object>
KOKKOS_FUNCTION T* stored_pointer(const Object& object, int index = 0) {
  return reinterpret_cast<T* const*>(&object)[index];
}

/// Tells the compiler that a pointer leads into a GPU's main memory. It then need not order the
/// loads with stores to shared memory, such as those to a reduction's value.
template <class T>
KOKKOS_FUNCTION T* as_global(T* pointer) {
#if THECA_GPU_PASS
  // Saying so with __builtin_assume crashes nvcc 13.0 on some nested vectors.
  std::size_t global;
  asm("cvta.to.global.u64 %0, %1;" : "=l"(global) : "l"(pointer));
  return static_cast<T*>(__cvta_global_to_generic(global));
#else
  return pointer;
#endif
}

template <class T, class Allocator>
KOKKOS_FUNCTION constexpr bool require_readable_vector() {
  static_assert(!std::is_same_v<T, bool>,
                "theca: std::vector<bool> packs its elements into bits, which kernels cannot "
                "address. Use std::vector<char>, or list it as theca::host_only(member).");
  static_assert(std::is_same_v<T, bool> || sizeof(std::vector<T, Allocator>) == 3 * sizeof(T*),
                "theca: this std::vector is not three pointers. Build without _GLIBCXX_DEBUG, and "
                "use an allocator that has no state.");
  return true;
}

template <class UniquePtr>
KOKKOS_FUNCTION constexpr bool require_readable_unique_ptr() {
  static_assert(sizeof(UniquePtr) == sizeof(void*),
                "theca: this std::unique_ptr is not one pointer. Use a deleter that has no state.");
  return true;
}

}  // namespace detail

/// The elements of a vector or `std::array`, on the host or in a kernel.
///
///     for (const Pin& pin : theca::span(assembly.pins)) power += pin.power;
template <class T, class Allocator>
KOKKOS_FUNCTION Span<T> span(std::vector<T, Allocator>& vector) {
  static_assert(detail::require_readable_vector<T, Allocator>());
  T* const first = detail::stored_pointer<T>(vector, 0);
  const auto size = static_cast<std::size_t>(detail::stored_pointer<T>(vector, 1) - first);
  return {detail::as_global(first), size};
}

template <class T, class Allocator>
KOKKOS_FUNCTION Span<const T> span(const std::vector<T, Allocator>& vector) {
  return span(const_cast<std::vector<T, Allocator>&>(vector));
}

template <class T, std::size_t size>
KOKKOS_FUNCTION Span<T> span(std::array<T, size>& array) {
  return {reinterpret_cast<T*>(&array), size};
}

template <class T, std::size_t size>
KOKKOS_FUNCTION Span<const T> span(const std::array<T, size>& array) {
  return {reinterpret_cast<const T*>(&array), size};
}

/// What a smart pointer or optional holds, or null, on the host or in a kernel. It is const when
/// the holder is, so that nothing is written through a read-only handle.
///
///     if (const Material* fuel = theca::get(pin.fuel)) mass += fuel->mass;
template <class T, class Deleter>
KOKKOS_FUNCTION std::remove_extent_t<T>* get(std::unique_ptr<T, Deleter>& pointer) {
  static_assert(detail::require_readable_unique_ptr<std::unique_ptr<T, Deleter>>());
  return detail::as_global(detail::stored_pointer<std::remove_extent_t<T>>(pointer));
}

template <class T, class Deleter>
KOKKOS_FUNCTION const std::remove_extent_t<T>* get(const std::unique_ptr<T, Deleter>& pointer) {
  return theca::get(const_cast<std::unique_ptr<T, Deleter>&>(pointer));
}

template <class T>
KOKKOS_FUNCTION std::remove_extent_t<T>* get(std::shared_ptr<T>& pointer) {
  return detail::as_global(detail::stored_pointer<std::remove_extent_t<T>>(pointer));
}

template <class T>
KOKKOS_FUNCTION const std::remove_extent_t<T>* get(const std::shared_ptr<T>& pointer) {
  return theca::get(const_cast<std::shared_ptr<T>&>(pointer));
}

template <class T>
KOKKOS_FUNCTION T* get(std::optional<T>& optional) {
  const bool engaged = reinterpret_cast<const bool*>(&optional)[sizeof(T)];
  return engaged ? reinterpret_cast<T*>(&optional) : nullptr;
}

template <class T>
KOKKOS_FUNCTION const T* get(const std::optional<T>& optional) {
  return theca::get(const_cast<std::optional<T>&>(optional));
}

}  // namespace theca
