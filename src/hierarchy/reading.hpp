#pragma once
// Reads a slot of the host hierarchy.

#include <theca/core/dual_array.hpp>
#include <theca/hierarchy/held.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "hierarchy/layout.hpp"

namespace theca::detail {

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

/// For a table of rows, what gives their lengths from its holder; otherwise null.
inline ReadArray row_lengths_of(const Slot& slot) {
  const Description* const element =
      slot.description->read_array ? &slot.description->element() : nullptr;
  return element && element->form == Form::row ? element->read_array : nullptr;
}

/// What a slot leads to now. It is kept apart from Block, whose bit-fields are slow to build up.
struct Target {
  const std::byte* host = nullptr;
  Offset bytes = 0;
  TypeIndex type = 0;
  Kind kind = Kind::leaf;
  bool sharable = false, single = false, after_element = false;

  /// Only where it is in the Layout is left to fill in.
  Block as_block(Index other) const {
    return Block{host,  type,     bytes,  0,     other, kind, after_element,
                 false, sharable, single, false, false, 0};
  }
};

inline Target read_vector(const std::byte* at, TypeIndex type) {
  const std::byte* first = pointer_at(at);
  const Offset bytes = pointer_at(at + sizeof first) - first;
  return {bytes == 0 ? nullptr : first, bytes, type, bytes == 0 ? Kind::leaf : Kind::owner};
}

/// One object of a known type, or null.
inline Target read_object(const Slot& slot, const void* object, TypeIndex type, Offset size) {
  if (!object) return {};
  return {static_cast<const std::byte*>(object),
          size,
          type,
          Kind::owner,
          slot.form == Form::shared,
          true};
}

[[noreturn]] void fail_length(const Layout& layout, const Site& site, std::int64_t given);

inline Target read_array(const Layout& layout, const Site& site, const std::byte* at,
                         ArrayReading reading) {
  const std::byte* const first = pointer_at(at);
  const TypeIndex type = site.slot->targets[0];
  Offset bytes = 0;
  // A negative length overflows too.
  if (__builtin_mul_overflow(reading.length, site.slot->target_size, &bytes) ||
      bytes > most_bytes || (bytes != 0 && !first)) [[unlikely]]
    site.out_of_line([&layout, length = reading.length](const Site& wrong) {
      fail_length(layout, wrong, length);
    });
  return {first, bytes, type, bytes == 0 ? Kind::leaf : Kind::owner, true};
}

/// What the slot leads to now. Throws, naming the member, if that makes no sense.
Target read_slot(const Layout& layout, const Site& site);

/// Calls `f(site, target)` with what each slot of a column leads to now.
template <class F>
void read_column(const Layout& layout, const Column column, const F f) {
  const Slot& slot = *column.first.slot;
  const auto read_each = [&](const auto read) {
    for (std::size_t i = 0; i < column.count; ++i) {
      const Site site = column[i];
      f(site, read(site, column.host + site.element));
    }
  };
  if (slot.common == Common::vector) {
    read_each([offset = slot.offset(), type = slot.targets[0]](Site, const std::byte* element) {
      return read_vector(element + offset, type);
    });
  } else if (slot.common == Common::array) {
    read_each([&](Site site, const std::byte* element) {
      const ArrayReading reading = read_length(slot, element);
      return read_array(layout, site, static_cast<const std::byte*>(reading.pointer_member),
                        reading);
    });
  } else if (slot.common == Common::object) {
    read_each([&, offset = slot.offset(), type = slot.targets[0]](Site, const std::byte* element) {
      return read_object(slot, pointer_at(element + offset), type, slot.target_size);
    });
  } else {
    read_each([&](Site site, const std::byte*) {
      return site.out_of_line([&layout](const Site& any) { return read_slot(layout, any); });
    });
  }
}

/// Whether a listed array, or one of a table's rows, has another length than it had.
bool is_resized(const Layout& layout, const Site& site);

/// Whether a slot leads to what it did.
inline bool is_unchanged(const Block& then, const Target& now) {
  const auto points_only = [](Kind kind) { return kind == Kind::leaf || kind == Kind::link; };
  if (now.kind != then.kind && !(now.kind == Kind::owner && then.kind == Kind::alias) &&
      !(points_only(now.kind) && points_only(then.kind)))
    return false;
  if (now.kind == Kind::handle) return held_by(then).matches(now.host);
  return now.host == then.host && now.bytes == then.bytes && now.type == then.type;
}

/// "Compound::energy_ (at Mixture.compound_.energy_)"
std::string member_at(const Layout& layout, const Site& site);

}  // namespace theca::detail
