#include "hierarchy/overlap.hpp"

#include <theca/core/error.hpp>

#include <span>

#include "hierarchy/reading.hpp"

namespace theca::detail {
namespace {

std::string owner_name(const Layout& layout, Index owner) {
  return owner == 0 ? "the mirrored object" : member_at(layout, layout.site_of(owner));
}

Block join(const Layout& layout, std::span<const AddressIndex::Entry> group, std::uintptr_t end) {
  // The longest of the first has the outermost type. Of equals, the one with the most in it does.
  const auto rank = [&](Index i) {
    const Type& type = layout.type_of(layout.blocks[i]);
    return std::tuple(Offset{layout.blocks[i].bytes}, i == 0, type.size - type.lent_tail,
                      type.subobjects.size());
  };
  Index outer = group[0].block;
  bool all_values = true;
  for (const AddressIndex::Entry& entry : group) {
    if (entry.address == group[0].address && rank(entry.block) > rank(outer)) outer = entry.block;
    all_values &= layout.type_of(layout.blocks[entry.block]).all_values;
  }

  Block whole{};
  whole.host = layout.blocks[outer].host;
  whole.type = layout.blocks[outer].type;
  const Offset bytes = end - whole.address();
  if (all_values && bytes % layout.type_of(whole).size != 0) whole.type = Schema::byte_type;
  whole.bytes = bytes - bytes % layout.type_of(whole).size;
  whole.kind = Kind::owner;
  whole.shared = true;

  for (const AddressIndex::Entry& entry : group) {
    const Block& inner = layout.blocks[entry.block];
    if (entry.block == 0 && (outer != 0 || bytes != inner.bytes))
      fail("the mirrored object is part of ",
           owner_name(layout, outer == 0 ? group.back().block : outer),
           ". Mirror the object that holds both.");
    if (!whole.addresses().contains(inner.addresses()) || !fits_within(layout, whole, inner))
      fail(owner_name(layout, entry.block), " overlaps ", owner_name(layout, outer),
           ", which has something else there. Check their lengths, or list one as theca::link.");
  }
  return whole;
}

}  // namespace

bool fits_within(const Layout& layout, const Block& outer, const Block& inner) {
  const Type& around = layout.type_of(outer);
  const Type& type = layout.type_of(inner);
  const Offset offset = inner.address() - outer.address();
  // A row's length goes by its place in its table.
  if (type.description->form == Form::row && (offset != 0 || inner.bytes != outer.bytes))
    return false;
  if (offset + type.own_bytes(inner.bytes) > around.own_bytes(outer.bytes)) return false;
  if (outer.type == inner.type && offset % type.size == 0) return true;
  // With no size, only a member of the very type matches: pointers cannot lie among values.
  const bool is_plain = type.slots.empty() && type.blanks.empty() && !type.has_vtables;
  const std::size_t size = is_plain ? type.size : 0;
  return around.measure(offset,
                        {inner.host, type.description->type, size, layout.count_of(inner)}) != 0;
}

std::vector<Block> join_overlaps(const Layout& layout, const AddressIndex& index) {
  std::vector<Block> joined;
  const AddressIndex::Entry* const last = index.entries().end();
  for (const AddressIndex::Entry* first = index.entries().begin(); first != last;) {
    const AddressIndex::Entry* next = first;
    std::uintptr_t end = 0;
    for (; next == first || (next != last && next->address < end); ++next)
      end = std::max(end, layout.blocks[next->block].addresses().end);
    if (next - first > 1) joined.push_back(join(layout, {first, next}, end));
    first = next;
  }
  return joined;
}

}  // namespace theca::detail
