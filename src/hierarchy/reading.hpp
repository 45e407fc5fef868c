#pragma once
// Reads a slot of the host hierarchy.

#include <theca/hierarchy/held.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "hierarchy/layout.hpp"

namespace theca::detail {

/// No machine addresses more.
inline constexpr Offset most_bytes = Offset{1} << 47;

inline const std::byte* pointer_at(const std::byte* slot) {
  const std::byte* pointer = nullptr;
  std::memcpy(&pointer, slot, sizeof pointer);
  return pointer;
}

inline const Held& held_by(const Block& handle) {
  return *reinterpret_cast<const Held*>(handle.host);
}

/// Whether the optionals around a slot all hold a value.
inline bool is_present(const Slot& slot, const std::byte* element) {
  for (const std::size_t guard : slot.guards)
    if (element[guard] == std::byte{0}) return false;
  return true;
}

/// Evaluates the length of a Form::array slot, and so learns where the slot is.
inline ArrayReading read_length(const Slot& slot, const std::byte* element) {
  const ArrayReading reading = slot.description->read_array(element + slot.holder.begin, 0);
  slot.learn_offset(static_cast<const std::byte*>(reading.pointer_member) - element);
  return reading;
}

/// The vector at `at`. Only where it is in the Layout is left to fill in.
inline Block read_vector(const std::byte* at, TypeIndex type) {
  const std::byte* first = pointer_at(at);
  const std::size_t bytes = pointer_at(at + sizeof first) - first;
  Block block{};
  block.host = bytes == 0 ? nullptr : first;
  block.bytes = bytes;
  block.type = type;
  block.kind = bytes == 0 ? Kind::leaf : Kind::owner;
  return block;
}

[[noreturn]] void fail_length(const Layout& layout, Site site, ArrayReading reading, bool is_null);

/// The same for a pointer with a length.
[[gnu::always_inline]] inline Block read_array(const Layout& layout, const Site& site,
                                               const std::byte* at, ArrayReading reading) {
  Block block{};
  block.host = pointer_at(at);
  block.type = site.slot->targets[0];
  Offset bytes = 0;
  // A negative length overflows too.
  if (__builtin_mul_overflow(reading.length, layout.type_of(block).size, &bytes) ||
      bytes > most_bytes || (bytes != 0 && !block.host))
    fail_length(layout, site, reading, !block.host);
  block.bytes = bytes;
  block.kind = bytes == 0 ? Kind::leaf : Kind::owner;
  block.read_only = site.slot->description->element_is_const;
  block.sharable = true;
  return block;
}

/// What the slot leads to now. Throws, naming the member, if that makes no sense.
Block read_slot(const Layout& layout, const Site& site);

/// Calls `f(site, block)` with what each slot of a column leads to now. The two common forms
/// have loops of their own.
template <class F>
void read_column(const Layout& layout, const Column column, const F f) {
  const Slot& slot = *column.first.slot;
  const std::byte* const first = layout.element_of(column.first);
  if (slot.guards.empty() && slot.form == Form::vector && !slot.description->read_array) {
    const Offset offset = slot.offset();
    const TypeIndex type = slot.targets[0];
    for (std::size_t i = 0; i < column.count; ++i)
      f(column[i], read_vector(first + i * column.stride + offset, type));
  } else if (slot.guards.empty() && slot.form == Form::array) {
    for (std::size_t i = 0; i < column.count; ++i) {
      const ArrayReading reading = read_length(slot, first + i * column.stride);
      f(column[i], read_array(layout, column[i],
                              static_cast<const std::byte*>(reading.pointer_member), reading));
    }
  } else {
    for (std::size_t i = 0; i < column.count; ++i) f(column[i], read_slot(layout, column[i]));
  }
}

/// Whether a slot leads to what it did.
inline bool is_unchanged(const Block& then, const Block& now) {
  if (now.kind != (then.kind == Kind::alias ? Kind::owner : then.kind)) return false;
  if (now.kind == Kind::handle) return held_by(then).matches(now.host);
  return now.has_elements_of(then);
}

/// "Compound::energy_ (at Mixture.compound_.energy_)"
std::string member_at(const Layout& layout, const Site& site);

}  // namespace theca::detail
