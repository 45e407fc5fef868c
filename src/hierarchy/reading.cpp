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

/// Where one array ends another may start, so only its own array tells which a cursor is in.
Target read_cursor(const Layout& layout, const Site& site, const std::byte* pointer) {
  Site listed = site;
  while (listed.slot->anchor.form == Form::values) listed = layout.site_of(listed.parent);
  const auto [form, offset] = listed.slot->anchor;
  const std::byte* const member = layout.element_of(listed) + listed.slot->holder.begin + offset;
  const std::byte* const first = form == Form::repeated ? member : pointer_at(member);
  if (pointer != first) return {.host = pointer, .kind = Kind::link, .after_element = true};
  // It is then like an empty array, or like an empty vector.
  return {.host = pointer, .sharable = form != Form::vector || read_vector(member, 0).bytes != 0};
}

Target read_pointer(const Layout& layout, const Site& site, const std::byte* pointer) {
  const Slot& slot = *site.slot;
  if (pointer && slot.description->is_cursor) return read_cursor(layout, site, pointer);
  if (slot.form == Form::link || slot.form == Form::device_pointer)
    return {.host = pointer, .kind = pointer && slot.form == Form::link ? Kind::link : Kind::leaf};
  if (!pointer || !slot.description->whole_object)
    return read_object(slot, pointer, slot.targets[0], slot.target_size);
  const WholeObject object = slot.description->whole_object(pointer);
  const TypeIndex type = dynamic_type(layout, site, *object.type);
  return read_object(slot, object.address, type, (*layout.schema)[type].size);
}

}  // namespace

void fail_length(const Layout& layout, const Site& site, std::int64_t given) {
  const std::string length = site.slot->length_text.empty() ? "its length" : site.slot->length_text;
  if (given < 0)
    fail_at(layout, site, " has the negative length ", given, ". Set ", length,
            " to 0 or more before mirroring.");
  if (!pointer_at(layout.element_of(site) + site.slot->offset()))
    fail_at(layout, site, " is null, but its length is ", given, ". Allocate it or set ", length,
            " to 0 before mirroring.");
  fail_at(layout, site, " has a length of at least ", given, ", which overflows any memory. Check ",
          length, '.');
}

Target read_slot(const Layout& layout, const Site& site) {
  const Slot& slot = *site.slot;
  const std::byte* element = layout.element_of(site);
  if (!is_present(slot, element)) return {.kind = Kind::absent};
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
  if (slot.form == Form::optional) return {.bytes = *at != std::byte{0}};
  if (slot.form == Form::handle) return {at, 0, slot.targets[0], Kind::handle};
  return read_pointer(layout, site, pointer_at(at));
}

bool is_resized(const Layout& layout, const Site& site) {
  const Block& edge = layout.blocks[site.edge];
  if (read_slot(layout, site).bytes != edge.bytes) return true;
  const ReadArray row_length = row_lengths_of(*site.slot);
  if (!row_length || edge.bytes == 0) return false;
  const Block& table = edge.kind == Kind::alias ? layout.blocks[edge.other] : edge;
  const std::byte* const holder = layout.element_of(site) + site.slot->holder.begin;
  const Offset size = layout.type_of(table).slots[0].target_size;
  for (std::size_t row = 0; row < layout.count_of(table); ++row)
    if (row_length(holder, row).length * size != layout.blocks[table.first_child + row].bytes)
      return true;
  return false;
}

std::string member_at(const Layout& layout, const Site& site) {
  return text(named_slot(layout, site).name, " (at ", layout.path_of(site), ')');
}

}  // namespace theca::detail
