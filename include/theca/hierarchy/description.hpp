#pragma once
// A type as data. The engine reads only these, so it is compiled once and not once per user type.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <typeinfo>

namespace theca::detail {

class Held;
struct Description;

/// Descriptions name each other through functions, since a type may lead back to itself.
using Describe = const Description& (*)();

enum class Form : std::uint8_t {
  values,          // bytes that mean the same on both sides
  host_only,       // bytes that are zero on the device
  record,          // `fields`
  repeated,        // `count` of `element`, in place
  optional,        // an `element` in place, then a flag
  vector,          // three pointers to `element`s that nothing else owns
  unique,          // a pointer to an `element` that nothing else owns
  shared,          // a pointer to an `element` that others may point to
  array,           // a pointer to `element`s, which `read_array` counts
  row,             // an array in a table of them, which the table's holder counts
  link,            // a pointer to something that is mirrored by other means
  device_pointer,  // a pointer that stays as it is
  handle,          // a View, DualView or Theca container, which `hold` keeps alive
};

struct ArrayReading {
  const void* pointer_member;
  std::int64_t length;  // the largest value, if it does not fit
};

/// Evaluates a length on the object that lists the array. `row` is for Form::row.
using ReadArray = ArrayReading (*)(const void* holder, std::size_t row);

/// The object that a base pointer leads to, and its dynamic type.
struct WholeObject {
  const void* address;
  const std::type_info* type;
};

/// The member of the same class that a cursor points into. Other members have Form::values here.
struct Anchor {
  Form form = Form::values;  // `repeated`, `vector`, or `array` for any pointer
  std::ptrdiff_t offset = 0;
};

struct Field {
  const char* text;       // as the user wrote it
  std::ptrdiff_t offset;  // 0 where only `read_array` can tell
  Describe describe;
  bool is_base;
};

struct Description {
  Form form = Form::values;
  const std::type_info* type = nullptr;
  std::size_t size = 0;  // 0 for an empty class
  std::size_t alignment = 1;
  std::size_t lent_tail = 0;  // padding at its end, in which a derived class may keep members

  Describe element = nullptr;
  std::size_t count = 0;           // for Form::optional, where the flag is
  ReadArray read_array = nullptr;  // also tells where the member is
  bool is_cursor = false;          // a link that may be just past the end of its array
  Anchor anchor = {};              // of a cursor as it is listed, or of what holds several

  /// For a pointer to a polymorphic class: the types that it may lead to, in place of `element`.
  std::span<const Describe> variants = {};
  WholeObject (*whole_object)(const void* pointer) = nullptr;

  std::span<const Field> fields = {};
  bool fields_counted = false;  // the compiler has checked that none is left out
  bool has_vtable = false;
  std::uintptr_t tag = 0;  // what replaces the vtable pointer at `tag_offset` on a GPU
  std::size_t tag_offset = 0;

  std::unique_ptr<Held> (*hold)(const void* member) = nullptr;
  bool in_host_memory = false;  // a handle that a GPU cannot follow
};

}  // namespace theca::detail
