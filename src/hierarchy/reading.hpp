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

/// Any slot but a plain vector.
Block read_other_slot(const Layout& layout, const Site& site);

/// A vector at `at`. Only where it is in the Layout is left to fill in.
inline Block read_vector(const Layout& layout, const Slot& slot, const std::byte* at) {
  const std::byte* first = pointer_at(at);
  const std::size_t bytes = pointer_at(at + sizeof first) - first;
  Block block{};
  if (bytes == 0) return block;
  block.host = first;
  block.type = slot.targets[0];
  block.count = bytes / layout.type_of(block).size;
  block.kind = Kind::owner;
  return block;
}

/// What the slot leads to now. Throws, naming the member, if that makes no sense.
inline Block read_slot(const Layout& layout, const Site& site) {
  const Slot& slot = *site.slot;
  if (slot.form == Form::vector && slot.guards.empty() && !slot.description->read_array)
    return read_vector(layout, slot, layout.element_of(site) + slot.offset());
  return read_other_slot(layout, site);
}

/// Whether the slot still leads to what its block says.
inline bool is_unchanged(const Layout& layout, const Site& site) {
  const Block& then = layout.blocks[site.edge];
  const Block now = read_slot(layout, site);
  if (now.kind != (then.kind == Kind::alias ? Kind::owner : then.kind)) return false;
  if (now.kind == Kind::handle) return held_by(then).matches(now.host);
  return now.host == then.host && now.count == then.count && now.type == then.type;
}

/// "Compound::energy_ (at Mixture.compound_.energy_)"
std::string member_at(const Layout& layout, const Site& site);

}  // namespace theca::detail
