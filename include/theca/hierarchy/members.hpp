#pragma once
// The macros with which a class lists its data members.

#include <theca/hierarchy/forms.hpp>

#include <type_traits>

/// Lets the functions that the outside macros define be found in the global namespace too.
struct ThecaLookup {};

// Offsets are read off storage that holds no object, and so no vtable pointer.
#ifdef __CUDACC__
#define THECA_DETAIL_OFFSETS_ONLY
#else
#define THECA_DETAIL_OFFSETS_ONLY __attribute__((no_sanitize("vptr")))
#endif

namespace theca::detail {

/// One entry of a list. It is evaluated only on demand: an array's length needs a real object.
template <class Getter>
struct Entry {
  const char* text;
  Getter get;
};

/// `count` compiles only if it has a name for each of the class's data members.
template <class Counter, class... Getters>
struct MemberList : Entry<Getters>... {
  Counter count;
};

template <class Getter>
Entry<Getter> entry(const char* text, Getter get) {
  return {text, get};
}

template <class Counter, class... Getters>
MemberList<Counter, Getters...> list_members(Counter count, Entry<Getters>... entries) {
  return {entries..., count};
}

/// The friend through which Theca reads a list at any access level.
struct Access {
  template <class T>
  static auto member_function(int) -> decltype(&T::theca_members);
  template <class T>
  static void member_function(...);

  template <class T>
  THECA_DETAIL_OFFSETS_ONLY static auto members(const T& object) {
    return object.theca_members();
  }
};

template <class List, class Owner>
Owner* declaring_class(List (Owner::*)() const);

template <class T>
concept HasMemberList =
    std::is_class_v<T> && !std::is_void_v<decltype(Access::member_function<T>(0))>;

template <class T>
concept DescribedInside =
    HasMemberList<T> &&
    std::is_same_v<decltype(declaring_class(Access::member_function<T>(0))), T*>;

template <class T>
concept DescribedOutside =
    requires(const T& object) { theca_members_of(object, std::type_identity<T>{}, ThecaLookup{}); };

template <class T>
concept Described = DescribedInside<T> || DescribedOutside<T>;

template <Described T>
THECA_DETAIL_OFFSETS_ONLY auto members_of(const T& object) {
  if constexpr (DescribedInside<T>)
    return Access::members(object);
  else
    return theca_members_of(object, std::type_identity<T>{}, ThecaLookup{});
}

}  // namespace theca::detail

// clang-format off

/// Lists all the data members of a class, inside it, at any access level; at most 300.
///
///     THECA_MEMBERS(points_, theca::array(energy_, points_), theca::host_only(name_));
#define THECA_MEMBERS(...)                                                   \
  friend struct ::theca::detail::Access;                                     \
  [[maybe_unused]] THECA_DETAIL_OFFSETS_ONLY auto theca_members() const {    \
    return THECA_DETAIL_LIST(__VA_ARGS__);                                   \
  }                                                                          \
  static_assert(true)

/// The same for a class that cannot be edited, in its namespace or the global one. The object is
/// `self`. A class template puts `template <...>` before it.
///
///     THECA_MEMBERS_OF(legacy::Grid, self.n, theca::array(self.x, self.n));
#define THECA_MEMBERS_OF(Class, ...)                                                    \
  THECA_DETAIL_OFFSETS_ONLY inline auto theca_members_of(                               \
      [[maybe_unused]] const Class& self, std::type_identity<Class>, ::ThecaLookup) {   \
    return THECA_DETAIL_LIST(__VA_ARGS__);                                              \
  }                                                                                     \
  static_assert(true)

/// Defines `name(object)`, which gives a private member of a class that cannot be edited. Access
/// is not checked in an explicit instantiation.
///
///     THECA_EXPOSE(legacy::Grid, n_, grid_size);
///     THECA_MEMBERS_OF(legacy::Grid, grid_size(self));
#define THECA_EXPOSE(Class, member, name)                                        \
  inline auto& name(const Class& object);                                        \
  template <auto pointer>                                                        \
  struct ThecaExpose_##name {                                                    \
    friend auto& name(const Class& object) { return object.*pointer; }           \
  };                                                                             \
  template struct ThecaExpose_##name<&Class::member>

// NOLINTBEGIN(bugprone-macro-parentheses)
#define THECA_DETAIL_LIST(...)                                                          \
  ::theca::detail::list_members(                                                        \
      []([[maybe_unused]] const auto& list_every_data_member_once) {                    \
        __VA_OPT__([[maybe_unused]] const auto& [THECA_DETAIL_SCAN(                     \
            THECA_DETAIL_NAMES(theca_m, __VA_ARGS__))] = list_every_data_member_once;)  \
      } __VA_OPT__(THECA_DETAIL_SCAN(THECA_DETAIL_ENTRIES(__VA_ARGS__))))

#define THECA_DETAIL_NAMES(name, first, ...) \
  name __VA_OPT__(, THECA_DETAIL_NAMES_AGAIN THECA_DETAIL_CALL(name##1, __VA_ARGS__))
#define THECA_DETAIL_ENTRIES(first, ...)                                                          \
  , ::theca::detail::entry(#first, [&]() THECA_DETAIL_OFFSETS_ONLY {                              \
      return ::theca::detail::listed(first); })                                                   \
  __VA_OPT__(THECA_DETAIL_ENTRIES_AGAIN THECA_DETAIL_CALL(__VA_ARGS__))

// A macro cannot call itself, but each further scan of its result takes one more step.
#define THECA_DETAIL_CALL(...) () (__VA_ARGS__)
#define THECA_DETAIL_NAMES_AGAIN() THECA_DETAIL_NAMES
#define THECA_DETAIL_ENTRIES_AGAIN() THECA_DETAIL_ENTRIES
#define THECA_DETAIL_SCAN(...) THECA_DETAIL_SCAN64(THECA_DETAIL_SCAN64(THECA_DETAIL_SCAN64(THECA_DETAIL_SCAN64(__VA_ARGS__))))
#define THECA_DETAIL_SCAN64(...) THECA_DETAIL_SCAN16(THECA_DETAIL_SCAN16(THECA_DETAIL_SCAN16(THECA_DETAIL_SCAN16(__VA_ARGS__))))
#define THECA_DETAIL_SCAN16(...) THECA_DETAIL_SCAN4(THECA_DETAIL_SCAN4(THECA_DETAIL_SCAN4(THECA_DETAIL_SCAN4(__VA_ARGS__))))
#define THECA_DETAIL_SCAN4(...) THECA_DETAIL_SCAN1(THECA_DETAIL_SCAN1(THECA_DETAIL_SCAN1(THECA_DETAIL_SCAN1(__VA_ARGS__))))
#define THECA_DETAIL_SCAN1(...) __VA_ARGS__
// NOLINTEND(bugprone-macro-parentheses)

// clang-format on
