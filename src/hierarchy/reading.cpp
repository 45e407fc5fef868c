#include "hierarchy/reading.hpp"

#include <theca/core/error.hpp>
#include <theca/core/type_name.hpp>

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

TypeIndex dynamic_type(const Layout& layout, const Site& site, const std::type_info& type) {
  for (const TypeIndex variant : site.slot->targets)
    if (*(*layout.schema)[variant].description->type == type) return variant;
  fail_at(layout, site, " points to a ", type_name(type), ", which is not a listed type. ",
          "Add it to the base class's THECA_DERIVED(Base, ...).");
}

void read_object(const Layout& layout, const Site& site, Block& block) {
  const Slot& slot = *site.slot;
  block.type = slot.targets[0];
  if (slot.description->whole_object) {
    const WholeObject object = slot.description->whole_object(block.host);
    block.host = static_cast<const std::byte*>(object.address);
    block.type = dynamic_type(layout, site, *object.type);
  }
  block.bytes = layout.type_of(block).size;
  block.kind = Kind::owner;
  block.single = true;
  block.sharable = slot.form == Form::shared;
}

}  // namespace

void fail_length(const Layout& layout, const Site site, ArrayReading reading, bool is_null) {
  const std::string length = site.slot->length_text.empty() ? "its length" : site.slot->length_text;
  if (reading.length < 0)
    fail_at(layout, site, " has the negative length ", reading.length, ". Set ", length,
            " to 0 or more before mirroring.");
  if (is_null)
    fail_at(layout, site, " is null, but its length is ", reading.length, ". Allocate it or set ",
            length, " to 0 before mirroring.");
  fail_at(layout, site, " has a length of at least ", reading.length,
          ", which overflows any memory. Check ", length, '.');
}

Block read_slot(const Layout& layout, const Site& site) {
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
  if (slot.form == Form::vector) return read_vector(at, slot.targets[0]);
  if (slot.description->read_array) return read_array(layout, site, at, reading);
  if (slot.form == Form::optional) {
    block.bytes = *at != std::byte{0};
  } else if (slot.form == Form::handle) {
    block.host = at;
    block.type = slot.targets[0];
    block.kind = Kind::handle;
  } else {
    block.host = pointer_at(at);
    block.read_only = slot.description->element_is_const;
    if (block.host && slot.form == Form::link)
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
