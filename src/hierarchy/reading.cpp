#include "hierarchy/reading.hpp"

#include <theca/core/error.hpp>

#include "hierarchy/names.hpp"

namespace theca::detail {
namespace {

/// The elements of a table have no name of their own, so they go by the table's.
const Slot& named_slot(const Layout& layout, Site site) {
  while (site.slot->path.find('.') == std::string::npos && site.parent != 0)
    site = layout.site_of(site.parent);
  return *site.slot;
}

template <class... Parts>
[[noreturn]] void fail_at(const Layout& layout, const Site& site, const Parts&... parts) {
  fail(named_slot(layout, site).name, parts..., " It is at ", layout.path_of(site), '.');
}

void read_elements(const Layout& layout, const Site& site, ArrayReading reading, Block& block) {
  const Slot& slot = *site.slot;
  const std::string& length = slot.length_text;
  if (reading.negative)
    fail_at(layout, site, " has the negative length ", static_cast<std::int64_t>(reading.length),
            ". Set ", length.empty() ? "its length" : length, " to 0 or more before mirroring.");
  if (reading.length == 0) return;
  if (!block.host)
    fail_at(layout, site, " is null, but its length is ", reading.length, ". Allocate it or set ",
            length.empty() ? "its length" : length, " to 0 before mirroring.");
  block.type = slot.targets[0];
  if (reading.length > most_bytes / layout.type_of(block).size)
    fail_at(layout, site, " has the length ", reading.length,
            ", which overflows any memory. Check ", length.empty() ? "its length" : length, '.');
  block.count = reading.length;
  block.kind = Kind::owner;
  block.sharable = true;
}

void read_object(const Layout& layout, const Site& site, Block& block) {
  const Slot& slot = *site.slot;
  block.count = 1;
  block.kind = Kind::owner;
  block.sharable = slot.form == Form::shared;
  block.type = slot.targets[0];
  if (!slot.description->whole_object) return;

  const WholeObject object = slot.description->whole_object(block.host);
  block.host = static_cast<const std::byte*>(object.address);
  for (const TypeIndex variant : slot.targets) {
    block.type = variant;
    if (*layout.type_of(block).description->type == *object.type) return;
  }
  fail_at(layout, site, " points to a ", type_name(*object.type), ", which is not a listed type. ",
          "Add it to the base class's THECA_DERIVED(Base, ...).");
}

}  // namespace

Block read_other_slot(const Layout& layout, const Site& site) {
  const Slot& slot = *site.slot;
  const std::byte* element = layout.element_of(site);
  Block block{};
  if (!is_present(slot, element)) {
    block.kind = Kind::absent;
    return block;
  }
  ArrayReading reading{};
  if (slot.form == Form::row) {
    const Site table = layout.site_of(site.parent);
    reading = slot.description->read_array(layout.element_of(table) + table.slot->holder.begin,
                                           site.element / slot.size);
  } else if (slot.description->read_array) {
    reading = read_length(slot, element);
  }

  const std::byte* at = element + slot.offset();
  if (slot.form == Form::vector) return read_vector(layout, slot, at);
  if (slot.form == Form::optional) {
    block.count = *at != std::byte{0};
  } else if (slot.form == Form::handle) {
    block.host = at;
    block.type = slot.targets[0];
    block.kind = Kind::handle;
  } else {
    block.host = pointer_at(at);
    block.read_only = slot.description->element_is_const;
    if (slot.description->read_array)
      read_elements(layout, site, reading, block);
    else if (block.host && slot.form == Form::link)
      block.kind = Kind::link;
    else if (block.host && slot.form != Form::device_pointer)
      read_object(layout, site, block);
  }
  return block;
}

std::string member_at(const Layout& layout, const Site& site) {
  return text(named_slot(layout, site).name, " (at ", layout.path_of(site), ')');
}

}  // namespace theca::detail
