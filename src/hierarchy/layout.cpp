#include "hierarchy/layout.hpp"

#include <theca/core/error.hpp>
#include <theca/core/type_name.hpp>

namespace theca::detail {
namespace {

/// The path of one element. That of a long chain keeps its last steps.
std::string element_path(const Layout& layout, Index block, Offset element) {
  constexpr int most_steps = 16;
  std::string path;
  for (int step = 0; block != 0 && step < most_steps; ++step) {
    const Site site = layout.site_of(block);
    const Form form = site.slot->form;
    if (form != Form::unique && form != Form::shared)
      path = text('[', element / layout.type_of(layout.blocks[block]).size, ']', path);
    path.insert(0, site.slot->path);
    block = site.parent;
    element = site.element;
  }
  return layout.root_name() + (block != 0 ? ".." : "") + path;
}

}  // namespace

Interval Layout::aliased(const Block& alias) const {
  const Block& owner = blocks[alias.other];
  const Interval offsets = Interval{0, alias.bytes} + owner.offset + (alias.host - owner.host);
  const bool to_the_end = offsets.end == owner.offset + owner.bytes;
  return {offsets.begin, to_the_end ? extent(alias.other).end : offsets.end};
}

void Layout::build_index() const {
  if (!index) index.emplace(*this, 0);
  if (by_offset.empty()) by_offset.build(blocks, end);
}

Site Layout::site_of(Index block) const {
  const Index edge = blocks[block].detached ? blocks[block].other : block;
  const Index parent = blocks[edge].kind == Kind::owner ? blocks[edge].other : parent_of(edge);
  const Type& type = type_of(blocks[parent]);
  const Index child = edge - blocks[parent].first_child, slots = type.slots.size();
  return {parent, child / slots * type.size, &type.slots[child % slots], edge};
}

Interval Layout::trim_to_slots(Interval offsets) const {
  const Index first = block_at(offsets.begin), last = block_at(offsets.end - 1);
  if (!type_of(blocks[last]).slots.empty()) return offsets;
  const Index no_more = blocks[last].first_child;
  const Index childless =
      bisect(first, last, [&](Index i) { return blocks[i].first_child < no_more; });
  return {offsets.begin, std::max<Offset>(offsets.begin, blocks[childless].offset)};
}

void Layout::prefetch_ahead(Interval now, std::span<const Interval> region) const {
  constexpr std::size_t lead = 4;
  const std::size_t at = bisect(std::size_t{0}, region.size(),
                                [&](std::size_t i) { return region[i].begin < now.begin; });
  if (by_offset.empty() || at + 3 * lead >= region.size()) return;
  by_offset.prefetch_entry(region[at + 3 * lead].begin);
  by_offset.prefetch_blocks(blocks, region[at + 2 * lead].begin);
  const Offset soon = region[at + lead].begin;
  const Block& block = blocks[block_at(soon)];
  prefetch(block.host, soon - block.offset);
}

const Block* Layout::owner_at_host(std::uintptr_t address) const {
  const Block* owner = nullptr;
  for_each_at_host({address, address + 1},
                   [&](const Piece& piece) { owner = &blocks[piece.block]; });
  return owner;
}

std::string Layout::root_name() const {
  return type_name(*(*schema)[Schema::root_type].description->type);
}

std::string Layout::path_of(const Site& site) const {
  return element_path(*this, site.parent, site.element) + site.slot->path;
}

std::string Layout::path_at(Offset offset) const {
  Index block = block_at(offset);
  while (blocks[block].kind != Kind::owner) --block;
  const Type& type = type_of(blocks[block]);
  const Offset byte = std::min<Offset>(offset - blocks[block].offset, blocks[block].bytes - 1);
  return element_path(*this, block, byte - byte % type.size) + type.path_at(byte % type.size);
}

}  // namespace theca::detail
