#pragma once
// Base pointers in kernels. A vtable does not carry from the host to a GPU, nor between the GPU
// code of two source files, so a kernel chooses among listed types instead.

#include <theca/core/error.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/hierarchy/members.hpp>

#include <cstdint>
#include <type_traits>
#include <typeinfo>

/// Lists the types that a pointer to `Base` may point to, in Base's namespace or the global one.
/// Such pointers are then listed like any other, and kernels follow them with THECA_CALL.
///
///     THECA_DERIVED(Shape, Square, Rectangle);
#define THECA_DERIVED(Base, ...)                                                                   \
  [[maybe_unused]] inline ::theca::detail::Family<Base, __VA_ARGS__> theca_family(const Base*,     \
                                                                                  ::ThecaLookup) { \
    return {};                                                                                     \
  }                                                                                                \
  static_assert(true)

namespace theca {
namespace detail {

template <class Root, class... Types>
struct Family {
  static_assert(std::is_polymorphic_v<Root>,
                "theca: THECA_DERIVED is for a base class with a virtual function.");
  static_assert((std::is_convertible_v<Types*, Root*> && ...),
                "theca: each type in THECA_DERIVED(Base, ...) must derive publicly from Base.");
  static_assert((requires(Root* base) { static_cast<Types*>(base); } && ...),
                "theca: a virtual base cannot be mirrored, since kernels find it through the "
                "vtable. Derive without virtual.");
  static_assert((!std::is_abstract_v<Types> && ...),
                "theca: list only concrete types in THECA_DERIVED(Base, ...).");

  using Base = Root;

  /// What stands in place of the vtable pointer on a GPU: the place of T in the list, from 1.
  template <class T>
  static constexpr std::uintptr_t tag = [] {
    std::uintptr_t place = 0;
    return ((++place, std::is_same_v<T, Types>) || ...) ? place : 0;
  }();
};

template <class T>
using FamilyOf = decltype(theca_family(static_cast<const T*>(nullptr), ThecaLookup{}));

template <class T>
concept InFamily = requires { typename FamilyOf<T>; };

template <class T, class Like>
using ConstLike = std::conditional_t<std::is_const_v<Like>, const T, T>;

template <class Derived, class T>
KOKKOS_FUNCTION bool has_type(const T& object) {
  const typename FamilyOf<T>::Base* base = &object;
  const std::uintptr_t tag = *reinterpret_cast<const std::uintptr_t*>(base);
#if !THECA_GPU_PASS
  // No vtable is in the lowest page. A CPU has tags in what another process has sent it.
  if (tag >= 4096) return typeid(object) == typeid(Derived);
#endif
  return tag == FamilyOf<T>::template tag<Derived>;
}

THECA_TAKES_HOST_CALLABLES
template <class T, class F, class Root, class First, class... Rest, class... Args>
KOKKOS_FUNCTION decltype(auto) dispatch(T& object, F& f, Family<Root, First, Rest...>,
                                        Args&&... args) {
  if constexpr (!std::is_base_of_v<T, First>) {
    return dispatch(object, f, Family<Root, Rest...>{}, static_cast<Args&&>(args)...);
  } else {
    if constexpr ((std::is_base_of_v<T, Rest> || ...)) {
      if (!has_type<First>(object))
        return dispatch(object, f, Family<Root, Rest...>{}, static_cast<Args&&>(args)...);
    } else if (!has_type<First>(object)) {
      Kokkos::abort("theca: this object is in no mirror, or THECA_DERIVED does not list its type.");
    }
    return f(static_cast<ConstLike<First, T>&>(object), static_cast<Args&&>(args)...);
  }
}

template <class T>
KOKKOS_FUNCTION constexpr bool require_family() {
  static_assert(std::is_polymorphic_v<T>,
                "theca: THECA_CALL and visit take a polymorphic object, not a pointer to it. Write "
                "*p, or *theca::get(p) for a smart pointer.");
  static_assert(InFamily<T>,
                "theca: THECA_CALL and visit need the list of the object's types before them: "
                "THECA_DERIVED(Base, Derived1, Derived2).");
  return true;
}

}  // namespace detail

/// Calls `f` with the object as its most derived type, on the host or in a kernel of any source
/// file. For a virtual function, use THECA_CALL.
///
///     width = theca::visit(*shape, [](const auto& exact) { return exact.width; });
template <class T, class F>
KOKKOS_FUNCTION decltype(auto) visit(T& object, F&& f) {
  static_assert(detail::require_family<T>());
  return detail::dispatch(object, f, detail::FamilyOf<T>{});
}

}  // namespace theca
