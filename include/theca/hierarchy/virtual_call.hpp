#pragma once
// A virtual call without a vtable. It calls what the virtual call would, or does not compile.

#include <theca/core/kokkos.hpp>
#include <theca/hierarchy/polymorphic.hpp>

#include <cstddef>
#include <type_traits>

/// Calls a virtual function on the host or in a kernel of any source file. It takes every argument,
/// those with defaults too.
///
///     area += THECA_CALL(*shape, area);
///     density = THECA_CALL(*law, at, pressure, temperature);
#define THECA_CALL(object, name, ...)                                                          \
  ::theca::detail::call_virtual(                                                               \
      object,                                                                                  \
      [](auto* theca_class, auto theca_match)                                                  \
          -> decltype(theca_match(&std::remove_pointer_t<decltype(theca_class)>::name)) {      \
        return {};                                                                             \
      },                                                                                       \
      [](auto& theca_exact, auto&&... theca_args) -> decltype(auto) {                          \
        using ThecaExact [[maybe_unused]] = std::remove_cvref_t<decltype(theca_exact)>;        \
        return theca_exact.ThecaExact::name(static_cast<decltype(theca_args)>(theca_args)...); \
      } __VA_OPT__(, ) __VA_ARGS__)

namespace theca::detail {

template <class Class, class Function>
struct Declared : Function {
  using In = Class;
};

/// A member function's type. Its call operator picks the overload that has these parameters.
template <bool is_const, class... Params>
struct Signature {
  template <class Result, class Class>
  Declared<Class, Signature> operator()(Result (Class::*)(Params...)) const
    requires(!is_const);
  template <class Result, class Class>
  Declared<Class, Signature> operator()(Result (Class::*)(Params...) const) const
    requires is_const;

  template <class Param>
  using With = Signature<is_const, Params..., Param>;
};

template <class Result, class Class, class... Params>
Signature<false, Params...> signature_of(Result (Class::*)(Params...));
template <class Result, class Class, class... Params>
Signature<true, Params...> signature_of(Result (Class::*)(Params...) const);

/// Takes a member function that has no overloads.
struct AnySignature {
  template <class Function>
  auto operator()(Function function) const -> decltype(signature_of(function));
};

/// What `match` makes of the function that `Name` finds in a class, or void.
template <class Name, class Class, class Match>
struct Matched {
  using Type = void;
};
template <class Name, class Class, class Match>
  requires std::is_invocable_v<Name, Class*, Match>
struct Matched<Name, Class, Match> {
  using Type = std::invoke_result_t<Name, Class*, Match>;
};

/// The first of some searches that finds a type. The later ones are not made.
template <class First, class... Rest>
struct FirstFound
    : std::conditional_t<std::is_void_v<typename First::Type>, FirstFound<Rest...>, First> {};
template <class Last>
struct FirstFound<Last> : Last {};

/// The overload that takes the arguments with no conversion, or void. Each has three forms to try.
template <class Name, class Class, class Known, class... Args>
struct ExactOverload : Matched<Name, Class, Known> {};
template <class Name, class Class, class Known, class Arg, class... Rest>
struct ExactOverload<Name, Class, Known, Arg, Rest...> {
  static constexpr bool is_short = sizeof...(Rest) < 6;
  static_assert(is_short,
                "theca: THECA_CALL chooses among overloads for up to 6 arguments. Give this "
                "function a name of its own.");
  template <class Param>
  using Taking =
      std::conditional_t<is_short,
                         ExactOverload<Name, Class, typename Known::template With<Param>, Rest...>,
                         Matched<Name, Class, Known>>;
  using Type = typename FirstFound<Taking<Arg&&>, Taking<std::decay_t<Arg>>,
                                   Taking<const std::remove_cvref_t<Arg>&>>::Type;
};

/// Whether a `using` in `Exact` names the function of a class above the one that overrides it.
template <class Name, class Wanted, class Exact, class Ancestor>
concept SkipsOverride = std::is_base_of_v<Ancestor, Exact> &&
                        !std::is_base_of_v<typename Matched<Name, Ancestor, Wanted>::Type::In,
                                           typename Matched<Name, Exact, Wanted>::Type::In>;

template <class Name, class Wanted, class Exact, class... Types>
inline constexpr bool skips_an_override = (SkipsOverride<Name, Wanted, Exact, Types> || ...);

template <class Name, bool is_const, class... Params, class Root, class... Types, class T,
          class Call>
KOKKOS_FUNCTION decltype(auto) call_override(Signature<is_const, Params...>,
                                             Family<Root, Types...> family, T& object,
                                             const Call& call,
                                             std::type_identity_t<Params>... args) {
  using Wanted = Signature<is_const, Params...>;
  static_assert(
      ((!std::is_base_of_v<T, Types> || std::is_invocable_v<Name, Types*, Wanted>)&&...),
      "theca: a class in THECA_DERIVED hides this function behind another of its name, or does not "
      "make it public. Override it publicly in that class.");
  static_assert(
      ((!std::is_base_of_v<T, Types> || !skips_an_override<Name, Wanted, Types, Types...>)&&...),
      "theca: a class in THECA_DERIVED has a `using` for this function that skips an override. "
      "Name its direct base there.");
  using Object = std::conditional_t<is_const, const T, T>;
  return dispatch(static_cast<Object&>(object), call, family, static_cast<Params&&>(args)...);
}

template <bool is_const, class... Params>
KOKKOS_FUNCTION constexpr std::size_t count_parameters(Signature<is_const, Params...>) {
  return sizeof...(Params);
}

/// `Name` finds the function in a class, and `call` calls that of an exact type.
template <class T, class Name, class Call, class... Args>
KOKKOS_FUNCTION decltype(auto) call_virtual(T& object, const Name&, const Call& call,
                                            Args&&... args) {
  static_assert(require_family<T>());
  using Class = std::remove_const_t<T>;
  using Found =
      typename FirstFound<Matched<Name, Class, AnySignature>,
                          ExactOverload<Name, Class, Signature<std::is_const_v<T>>, Args...>,
                          ExactOverload<Name, Class, Signature<true>, Args...>>::Type;
  static_assert(!std::is_void_v<Found>,
                "theca: THECA_CALL(object, name, args...) found no such function. If it has "
                "overloads, give every argument, in exactly the type of its parameter.");
  static_assert(count_parameters(Found()) == sizeof...(Args),
                "theca: THECA_CALL(object, name, args...) takes every argument of the function, "
                "those with defaults too.");
  return call_override<Name>(Found(), FamilyOf<T>(), object, call, static_cast<Args&&>(args)...);
}

}  // namespace theca::detail
