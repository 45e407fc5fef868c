#pragma once
// How a member is listed in THECA_MEMBERS when its type does not say enough.

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

namespace theca {
namespace detail {

/// What the raw pointers inside a member mean, or how the whole member is treated.
enum class Role { unstated, object, link, cursor, on_device, host_only, bytes, base };

template <class Member, Role role>
struct Listed {
  const Member* member;
};

template <class Member, class Array>
struct ListedCursor {
  const Member* member;
  const Array* array;
};

template <class Pointer, Role role, class Length>
struct ListedArray {
  const Pointer* member;
  Length length;
};

/// `Rows` is a container of pointers, or a ListedArray of them. `length(i)` is that of row i.
template <class Rows, class RowLength>
struct ListedRows {
  Rows rows;
  RowLength length;
};

/// An entry of a list as one of the above. A member's bare name has no stated role.
template <class Entry>
auto listed(Entry&& entry) {
  if constexpr (std::is_lvalue_reference_v<Entry>) {
    return Listed<std::remove_cvref_t<Entry>, Role::unstated>{std::addressof(entry)};
  } else {
    static_assert(std::is_class_v<Entry>,
                  "theca: each entry of a member list is a data member, or a form such as "
                  "theca::array(p, length).");
    return entry;
  }
}

template <Role role, class Member, class... More>
Listed<Member, role> with_role(const Member& member, const More&...) {
  static_assert(sizeof...(More) == 0,
                "theca: a form takes one member. Write theca::link(a), theca::link(b). For a T** "
                "and its length, write theca::objects(p, n) or theca::links(p, n).");
  return {std::addressof(member)};
}

template <class Length>
constexpr void require_integer_length() {
  static_assert(std::is_convertible_v<Length, std::size_t> && !std::is_floating_point_v<Length>,
                "theca: an array's length must be an integer: theca::array(pointer, length).");
}

template <Role role, class Pointer, class Length>
ListedArray<Pointer, role, Length> listed_array(const Pointer& pointer, Length length) {
  require_integer_length<Length>();
  return {std::addressof(pointer), length};
}

/// `Lengths` is a reference unless it was a temporary.
template <class Lengths>
struct RowLength {
  auto operator()([[maybe_unused]] std::size_t row) const {
    if constexpr (std::is_invocable_v<const Lengths&, std::size_t>)
      return lengths(row);
    else if constexpr (std::is_convertible_v<Lengths, std::size_t>)
      return lengths;
    else
      return lengths[row];
  }
  Lengths lengths;
};

}  // namespace detail

/// A pointer to `length` elements. The length may be any expression of the object's members.
/// The pointer may be a `unique_ptr<T[]>` or `shared_ptr<T[]>`.
template <class Pointer, class Length>
auto array(const Pointer& pointer, Length length) {
  return detail::listed_array<detail::Role::unstated>(pointer, length);
}

/// A pointer to one object, which is mirrored too; or any container of such pointers.
template <class... Member>
auto object(const Member&... member) {
  return detail::with_role<detail::Role::object>(member...);
}

/// A pointer to a parent or peer that is mirrored by other means; or any container of them.
template <class... Member>
auto link(const Member&... member) {
  return detail::with_role<detail::Role::link>(member...);
}

/// A link into, or just past the end of, the elements of the member `array`; or a vector or array
/// of such links.
template <class Member, class Array>
detail::ListedCursor<Member, Array> cursor(const Member& member, const Array& array) {
  return {std::addressof(member), std::addressof(array)};
}

/// A `T**`: `length` pointers, each to one object.
template <class Pointer, class Length>
auto objects(const Pointer& pointer, Length length) {
  return detail::listed_array<detail::Role::object>(pointer, length);
}

/// A `T**`: `length` pointers, each a link.
template <class Pointer, class Length>
auto links(const Pointer& pointer, Length length) {
  return detail::listed_array<detail::Role::link>(pointer, length);
}

/// A `std::vector<T*>` of rows. `lengths` is one length for all, something to index by row, or a
/// function of the row.
template <class Rows, class Lengths>
auto arrays(const Rows& rows, Lengths&& lengths) {
  using Listed = detail::Listed<Rows, detail::Role::unstated>;
  return detail::ListedRows<Listed, detail::RowLength<Lengths>>{{std::addressof(rows)},
                                                                {std::forward<Lengths>(lengths)}};
}

/// A `T**` of `count` rows, with `lengths` as above.
template <class Pointer, class Count, class Lengths>
auto arrays(const Pointer& pointer, Count count, Lengths&& lengths) {
  using Listed = detail::ListedArray<Pointer, detail::Role::unstated, Count>;
  return detail::ListedRows<Listed, detail::RowLength<Lengths>>{theca::array(pointer, count),
                                                                {std::forward<Lengths>(lengths)}};
}

/// A pointer to data that is already on the device; or any container of them.
template <class... Member>
auto on_device(const Member&... member) {
  return detail::with_role<detail::Role::on_device>(member...);
}

/// A member that kernels do not use. Its bytes are zero on the device.
template <class... Member>
auto host_only(const Member&... member) {
  return detail::with_role<detail::Role::host_only>(member...);
}

/// A member with no pointer in it that Theca cannot see to be so, such as a union of numbers.
template <class Member>
detail::Listed<Member, detail::Role::bytes> bytes(const Member& member) {
  static_assert(std::is_trivially_copyable_v<Member>,
                "theca: theca::bytes(member) needs a trivially copyable type.");
  return {std::addressof(member)};
}

/// A base class that holds data: `theca::base<Shape>(this)`.
template <class Base, class Derived>
detail::Listed<Base, detail::Role::base> base(const Derived* self) {
  static_assert(std::is_base_of_v<Base, Derived> && !std::is_same_v<Base, Derived>,
                "theca: in theca::base<Base>(this), Base must be a base class of this class.");
  // Only a C-style cast reaches a private base.
  static_assert(
      requires(const Base* part) { (const Derived*)part; },
      "theca: a virtual base cannot be mirrored, since kernels find it through the vtable. "
      "Derive without virtual.");
  return {(const Base*)self};
}

}  // namespace theca
