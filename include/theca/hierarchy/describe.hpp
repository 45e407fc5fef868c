#pragma once
// Turns a type into its Description, and refuses those that cannot be mirrored.

#include <theca/hierarchy/description.hpp>
#include <theca/hierarchy/held.hpp>
#include <theca/hierarchy/members.hpp>
#include <theca/hierarchy/polymorphic.hpp>
#include <theca/hierarchy/type_traits.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace theca::detail {

/// `role` says what the raw pointers in T mean.
template <class T, Role role = Role::unstated>
[[gnu::cold]] const Description& describe();

template <class T>
inline constexpr bool never = false;

template <class T>
constexpr Description sized(Form form) {
  return {.form = form,
          .type = &typeid(T),
          .size = std::is_empty_v<T> ? 0 : sizeof(T),  // NOLINT(bugprone-sizeof-expression)
          .alignment = alignof(T)};
}

template <class T, class Element, Role role>
constexpr Description holding(Form form) {
  Description description = sized<T>(form);
  description.element = describe<std::remove_cv_t<Element>, role>;
  return description;
}

/// Storage on which to take the addresses of members. No object is ever made in it.
template <class T>
const T& stand_in() {
  alignas(T) static unsigned char storage[sizeof(T)];
  return *reinterpret_cast<const T*>(storage);
}

template <class T>
std::ptrdiff_t offset_in(const volatile void* member) {
  return reinterpret_cast<std::intptr_t>(member) - reinterpret_cast<std::intptr_t>(&stand_in<T>());
}

template <class T>
struct Followed {
  [[no_unique_address]] T first;
  char next;
};

/// The Description of a class whose bytes are its own, as far as its last member.
template <class T>
Description sized_class(Form form) {
  Description description = sized<T>(form);
  if constexpr (std::is_class_v<T> && !std::is_abstract_v<T> && !std::is_empty_v<T>)
    if constexpr (sizeof(Followed<T>) == sizeof(T))
      description.lent_tail =
          sizeof(T) - offset_in<T>(&reinterpret_cast<const Followed<T>&>(stand_in<T>()).next);
  return description;
}

// Pointers

template <class Pointer>
constexpr bool require_readable_pointer() {
  if constexpr (is_instance<Pointer, std::unique_ptr>)
    return require_readable_unique_ptr<Pointer>();
  return true;
}

template <class T>
WholeObject whole_object(const void* pointer) {
  const T* object = static_cast<const T*>(pointer);
  return {dynamic_cast<const void*>(object), &typeid(*object)};
}

template <class Base, class... Types>
std::span<const Describe> variants_of(Family<Base, Types...>) {
  static_assert((std::is_same_v<FamilyOf<Types>, Family<Base, Types...>> && ...),
                "theca: a class is under two THECA_DERIVED lists. Keep that of the topmost base.");
  static constexpr Describe variants[] = {describe<Types>...};
  return variants;
}

template <class Pointer>
Description describe_pointer(Form form) {
  using T = std::remove_cv_t<Pointee<Pointer>>;
  static_assert(std::is_object_v<T>,
                "theca: what a void or function pointer leads to cannot be mirrored. Give the "
                "pointer a type, or list it as theca::on_device(p) or theca::host_only(p).");
  Description description = sized<Pointer>(form);
  if constexpr (InFamily<T>) {
    description.variants = variants_of(FamilyOf<T>{});
  } else {
    static_assert(!std::is_abstract_v<T>,
                  "theca: a pointer to an abstract class needs the list of its types: "
                  "THECA_DERIVED(Base, Derived1, Derived2).");
    description.element = describe<T>;
  }
  if constexpr (std::is_polymorphic_v<T>) description.whole_object = whole_object<T>;
  return description;
}

// Arrays with a length

template <class Length>
ArrayReading reading(const void* pointer_member, Length length) {
  require_integer_length<Length>();
  const bool fits = std::in_range<std::int64_t>(+length);
  return {pointer_member, fits ? static_cast<std::int64_t>(length) : INT64_MAX};
}

template <class Holder, class Getter>
auto evaluate(const void* holder) {
  return static_cast<const Entry<Getter>&>(members_of(*static_cast<const Holder*>(holder))).get();
}

/// One entry of a list: the Description of the member, and where that member is.
template <class Holder, class Getter, class Result = std::invoke_result_t<Getter>>
struct Listing;

template <class Holder, class Getter, class Member, Role role>
struct Listing<Holder, Getter, Listed<Member, role>> {
  static constexpr bool is_base = role == Role::base;
  static constexpr Describe description = describe < std::remove_cv_t<Member>,
                            is_base ? Role::unstated : role > ;
  static const volatile void* address(const Getter& get) { return get().member; }
};

template <class Holder, class Getter, class Member, class Array>
struct Listing<Holder, Getter, ListedCursor<Member, Array>>
    : Listing<Holder, Getter, Listed<Member, Role::cursor>> {
  static_assert(AnyFixedArray<Array> || AnyVector<Array> || std::is_pointer_v<Array> ||
                    SmartPointer<Array>,
                "theca: in theca::cursor(p, array), array is a vector, an array or a pointer.");
  static const Description& description() {
    static const Description anchored = [] {
      Description member = describe<std::remove_cv_t<Member>, Role::cursor>();
      member.anchor = {AnyFixedArray<Array> ? Form::repeated
                       : AnyVector<Array>   ? Form::vector
                                            : Form::array,
                       offset_in<Holder>(evaluate<Holder, Getter>(&stand_in<Holder>()).array)};
      return member;
    }();
    return anchored;
  }
};

/// A member whose address comes only with its length, and so only from a real object.
template <class Holder>
struct LateListing {
  static constexpr bool is_base = false;
  static const void* address(const auto& /*get*/) { return &stand_in<Holder>(); }
};

template <class Pointer, Role role>
constexpr Description describe_array(Form form, ReadArray read) {
  static_assert(std::is_pointer_v<Pointer> || SmartArrayPointer<Pointer>,
                "theca: theca::array(p, n) takes a T*, unique_ptr<T[]> or shared_ptr<T[]>. List "
                "a vector or a C array by its name alone.");
  static_assert(std::is_object_v<Pointee<Pointer>>,
                "theca: theca::array(p, n) needs a pointer that has a type, not void*.");
  static_assert(require_readable_pointer<Pointer>());
  Description description = holding<Pointer, Pointee<Pointer>, role>(form);
  description.read_array = read;
  return description;
}

template <class Holder, class Getter, class Pointer, Role role, class Length>
struct Listing<Holder, Getter, ListedArray<Pointer, role, Length>> : LateListing<Holder> {
  static ArrayReading read(const void* holder, std::size_t /*row*/) {
    const auto array = evaluate<Holder, Getter>(holder);
    return reading(array.member, array.length);
  }
  static const Description& description() {
    static const Description array = describe_array<Pointer, role>(Form::array, read);
    return array;
  }
};

template <class Holder, class Getter>
ArrayReading read_row(const void* holder, std::size_t row) {
  return reading(nullptr, evaluate<Holder, Getter>(holder).length(row));
}

template <class Holder, class Getter, class Row>
const Description& describe_row() {
  static const Description row =
      describe_array<std::remove_cv_t<Row>, Role::unstated>(Form::row, read_row<Holder, Getter>);
  return row;
}

/// A table of pointers, made one of rows. Its holder gives their lengths.
inline Description with_rows(Description table, ReadArray read, Describe row) {
  table.read_array = read;
  table.element = row;
  return table;
}

template <class Holder, class Getter, class Rows, class RowLength>
struct Listing<Holder, Getter, ListedRows<Listed<Rows, Role::unstated>, RowLength>>
    : LateListing<Holder> {
  static_assert(AnyVector<Rows>,
                "theca: theca::arrays(rows, lengths) takes a std::vector<T*>. For a T**, write "
                "theca::arrays(rows, count, lengths).");
  static ArrayReading read(const void* holder, std::size_t /*row*/) {
    return reading(evaluate<Holder, Getter>(holder).rows.member, 0);
  }
  static const Description& description() {
    static const Description rows =
        with_rows(describe<Rows, Role::on_device>(), read,
                  describe_row<Holder, Getter, typename Rows::value_type>);
    return rows;
  }
};

template <class Holder, class Getter, class Pointer, class Count, class RowLength>
struct Listing<Holder, Getter, ListedRows<ListedArray<Pointer, Role::unstated, Count>, RowLength>>
    : LateListing<Holder> {
  static ArrayReading read(const void* holder, std::size_t /*row*/) {
    const auto table = evaluate<Holder, Getter>(holder).rows;
    return reading(table.member, table.length);
  }
  static const Description& description() {
    static const Description rows =
        with_rows(describe_array<Pointer, Role::on_device>(Form::array, read), read,
                  describe_row<Holder, Getter, Pointee<Pointer>>);
    return rows;
  }
};

// Classes

/// Its name is the advice that a compiler prints when the count of members is wrong.
template <class T, class Counter>
void list_every_data_member_once_and_each_base_with_theca_base(const Counter& count) {
  count(stand_in<T>());
}

template <class T, class Counter, class... Getters>
Description describe_record(const MemberList<Counter, Getters...>& list) {
  static const std::array<Field, sizeof...(Getters)> fields = {Field{
      static_cast<const Entry<Getters>&>(list).text,
      offset_in<T>(Listing<T, Getters>::address(static_cast<const Entry<Getters>&>(list).get)),
      Listing<T, Getters>::description, Listing<T, Getters>::is_base}...};
  Description description = sized_class<T>(Form::record);
  description.fields = fields;
  description.has_vtable = std::is_polymorphic_v<T>;

  // A structured binding cannot see private members from outside, nor those of two classes.
  constexpr bool countable =
      sizeof...(Getters) > 0 && !(Listing<T, Getters>::is_base || ...) &&
      (DescribedInside<T> || std::is_aggregate_v<T>)&&!requires { std::tuple_size<T>::value; };
  if constexpr (countable) list_every_data_member_once_and_each_base_with_theca_base<T>(list.count);
  description.fields_counted = countable;

  if constexpr (InFamily<T>) {
    const typename FamilyOf<T>::Base* base = &stand_in<T>();
    description.tag = FamilyOf<T>::template tag<T>;
    description.tag_offset = offset_in<T>(base);
  }
  return description;
}

template <class T, Role role>
Description describe_pair() {
  static_assert(role != Role::cursor, "theca: a cursor cannot be in a pair. Use an array of two.");
  static const Field fields[] = {
      {"first", offset_in<T>(&stand_in<T>().first),
       describe<std::remove_cv_t<typename T::first_type>, role>, false},
      {"second", offset_in<T>(&stand_in<T>().second),
       describe<std::remove_cv_t<typename T::second_type>, role>, false}};
  Description description = sized_class<T>(Form::record);
  description.fields = fields;
  description.fields_counted = true;
  return description;
}

template <class T, Role role>
Description make_description() {
  if constexpr (role == Role::host_only) {
    return sized<T>(Form::host_only);
  } else if constexpr (role == Role::bytes || Number<T>) {
    return sized<T>(Form::values);
  } else if constexpr (std::is_pointer_v<T> ||
                       (SmartPointer<T> && (role == Role::link || role == Role::on_device))) {
    static_assert(require_readable_pointer<T>());
    static_assert(role != Role::unstated,
                  "theca: a bare pointer does not say what it points to. List it as "
                  "theca::array(p, length), theca::object(p), theca::link(p), theca::on_device(p) "
                  "or theca::host_only(p).");
    if constexpr (role == Role::object) return describe_pointer<T>(Form::shared);
    Description description = sized<T>(role == Role::on_device ? Form::device_pointer : Form::link);
    description.is_cursor = role == Role::cursor;
    return description;
  } else if constexpr (SmartPointer<T>) {
    static_assert(!SmartArrayPointer<T>,
                  "theca: a smart pointer to an array needs its length: theca::array(p, length).");
    static_assert(require_readable_pointer<T>());
    return describe_pointer<T>(is_instance<T, std::shared_ptr> ? Form::shared : Form::unique);
  } else if constexpr (AnyVector<T>) {
    static_assert(require_readable_vector<typename T::value_type, typename T::allocator_type>());
    return holding<T, typename T::value_type, role>(Form::vector);
  } else if constexpr (AnyFixedArray<T>) {
    Description description = holding<T, typename FixedArray<T>::Element, role>(Form::repeated);
    description.count = FixedArray<T>::size;
    return description;
  } else if constexpr (is_instance<T, std::optional>) {
    Description description = holding<T, typename T::value_type, role>(Form::optional);
    description.count = sizeof(typename T::value_type);
    return description;
  } else if constexpr (AnyPair<T>) {
    return describe_pair<T, role>();
  } else if constexpr (SelfManaged<T>) {
    Description description = sized<T>(Form::handle);
    description.hold = hold<T>;
    description.in_host_memory = out_of_gpu_reach<T>;
    return description;
  } else if constexpr (Described<T>) {
    return describe_record<T>(members_of(stand_in<T>()));
  } else if constexpr (std::is_polymorphic_v<T> && sizeof(T) == sizeof(void*)) {
    return describe_record<T>(list_members(nullptr));
  } else if constexpr (HasMemberList<T>) {
    static_assert(never<T>,
                  "theca: this class only inherits a description. Give it its own: "
                  "THECA_MEMBERS(theca::base<Base>(this), its own members...).");
    return {};
  } else {
    static_assert(NumbersOnly<T> || std::is_empty_v<T>,
                  "theca: this type holds a pointer, or more than numbers, and has no description. "
                  "Add THECA_MEMBERS(...) to it or THECA_MEMBERS_OF(Type, ...) beside it, or list "
                  "the member as theca::host_only(member).");
    return sized_class<T>(Form::values);
  }
}

template <class T, Role role>
const Description& describe() {
  static const Description description = make_description<T, role>();
  return description;
}

}  // namespace theca::detail
