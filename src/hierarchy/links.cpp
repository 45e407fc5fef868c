#include "hierarchy/links.hpp"

#include <theca/core/error.hpp>

#include <string_view>

#include "hierarchy/reading.hpp"

namespace theca::detail {
namespace {

/// A link's class may be incomplete, so only its pointer type is known. That is named as the class
/// is, behind a P and any qualifiers.
bool points_to(const Slot& link, const Type& type) {
  std::string_view name = link.description->type->name();
  if (!name.starts_with('P')) return false;
  name.remove_prefix(name.find_first_not_of("VK", 1));
  return name == type.description->type->name();
}

/// Whether another pointer of the link's own object leads into `array`.
bool is_beside_pointer_into(const Layout& layout, const Site& link, const Block& array) {
  bool found = false;
  layout.piece_of(link.parent, link.slot->holder + link.element).for_each_site([&](const Site& at) {
    const auto address = reinterpret_cast<std::uintptr_t>(read_slot(layout, at).host);
    found = found || array.addresses().contains({address, address + 1});
  });
  return found;
}

/// Whether a link to the start of another block may instead mark the end of `array`.
bool may_end(const Layout& layout, const Site& link, const Block& array) {
  const Type& type = layout.type_of(array);
  return points_to(*link.slot, type) &&
         (type.all_values || is_beside_pointer_into(layout, link, array));
}

}  // namespace

Resolved resolve_link(const Layout& layout, Block& link, const std::function<Site()>& site,
                      const FindOwner& find) {
  const auto settle = [&](const Block* owner) {
    if (!owner) return link.kind == Kind::link ? Resolved::nowhere : Resolved::yes;
    link.kind = Kind::link;
    link.other = layout.index_of(*owner);
    return Resolved::yes;
  };
  const Block* const after = find(link.address());
  if (after && (after->host != link.host || link.kind != Kind::link || after->offset == 0))
    return settle(after);
  const Block* const before = find(link.address() - 1);
  if (!after) return settle(before);
  if (!before || before->single || !may_end(layout, site(), *before)) return settle(after);

  const Type &ending = layout.type_of(*before), &starting = layout.type_of(*after);
  if (&ending == &starting || (ending.all_values && starting.all_values)) return Resolved::at_seam;
  const Part pointee{link.host, ending.description->type, ending.all_values ? ending.size : 0, 1};
  if (starting.measure(0, pointee) != 0)
    fail(member_at(layout, site()), " is a link to where one array ends and an object of another ",
         "type starts, so either could be meant. Keep an index in its place.");
  return settle(before);
}

}  // namespace theca::detail
