#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hierarchy/address_index.hpp"
#include "hierarchy/block.hpp"
#include "hierarchy/buffer.hpp"
#include "hierarchy/interval_set.hpp"
#include "hierarchy/offset_table.hpp"
#include "hierarchy/piece.hpp"
#include "hierarchy/schema.hpp"

namespace theca::detail {

/// What a loop over pieces reads on the host. Small arrays lie apart there, so it asks early for
/// those ahead.
enum class Reads : std::uint8_t {
  nothing,
  holders,  // the pieces that have slots; it skips the others
  all,
};

/// Where each array of a hierarchy is, on the host and on the device.
///
/// Block 0 is the root object. Blocks are only ever appended, breadth first, so `offset` and
/// `first_child` never go down. An interval of offsets is therefore a run of blocks, and the
/// children of a run lie together: marks and transfers need no other coordinate.
struct Layout {
  explicit Layout(const Schema& types) : schema(&types) {}

  const Schema* schema;
  Buffer<Block> blocks;
  Offset heap_begin = 0;  // the root is stored apart from what follows
  Offset end = 0;
  Offset slots_end = 0;  // no element from here on has a slot
  Offset dead_bytes = 0;
  std::size_t dead_blocks = 0;
  /// For each block, how many aliases and links lead into it. Empty until any does, or
  /// the shape changes.
  std::vector<Index> references;
  /// Built when first needed. Newer blocks have an index of their own, which is cheap to update.
  mutable std::optional<AddressIndex> index;
  AddressIndex recent;
  mutable OffsetTable by_offset;

  const Type& type_of(const Block& block) const { return (*schema)[block.type]; }
  Index index_of(const Block& block) const { return static_cast<Index>(&block - blocks.begin()); }
  std::size_t count_of(const Block& block) const {
    const std::size_t size = type_of(block).size;
    return block.bytes == size ? 1 : block.bytes / size;
  }
  std::size_t children_of(const Block& owner) const {
    const std::size_t slots = type_of(owner).slots.size();
    return slots == 0 ? 0 : count_of(owner) * slots;
  }
  Interval root() const { return {0, blocks[0].bytes}; }

  /// A block's offsets, with the padding after them.
  Interval extent(Index block) const {
    return {blocks[block].offset, block + 1 < blocks.size() ? blocks[block + 1].offset : end};
  }
  /// Whether a block is the alias through which a detached owner belongs to the hierarchy.
  bool adopts(Index edge) const {
    const Block& block = blocks[edge];
    return block.kind == Kind::alias && blocks[block.other].detached &&
           blocks[block.other].other == edge;
  }
  /// The offsets of an alias's elements.
  Interval aliased(const Block& alias) const;
  Interval offsets_of(const Site& site) const {
    return site.slot->bytes() + site.element + blocks[site.parent].offset;
  }
  const std::byte* element_of(const Site& site) const {
    return blocks[site.parent].host + site.element;
  }

  Piece piece_of(Index owner, Interval bytes) const {
    const Block& block = blocks[owner];
    return {owner, bytes, bytes.size() == block.bytes, &block, &type_of(block)};
  }

  /// The last block that starts at or before `offset`.
  Index block_at(Offset offset) const { return by_offset.block_at(blocks, offset); }
  /// The block that has `edge` among its children, which is known not to be before `from`.
  Index parent_of(Index edge, Index from = 0) const {
    return bisect(from + 1, blocks.size(), [&](Index i) { return blocks[i].first_child <= edge; }) -
           1;
  }
  /// The slot that leads to a block other than the root.
  Site site_of(Index block) const;
  /// The start of `offsets`, as far as any element there may have a slot.
  Interval with_slots(Interval offsets) const {
    offsets.end = std::max(offsets.begin, std::min(offsets.end, slots_end));
    return offsets.size() < 1024 ? offsets : trim_to_slots(offsets);  // or looking is as quick
  }
  /// For a pass over a scattered `region` that has come to `now`. Finding the elements at an offset
  /// takes three cache misses in a row, so each starts some intervals earlier than the next.
  void prefetch_after(Interval now, std::span<const Interval> region) const {
    if (region.size() > 64) prefetch_ahead(now, region);
  }

  /// Must precede look-ups by host address from several threads.
  void build_index() const;
  /// The live owner that has the byte at a host address, or null.
  const Block* owner_at_host(std::uintptr_t address) const;

  std::string root_name() const;
  /// "Reactor.core.assemblies[3].pins"
  std::string path_of(const Site& site) const;
  std::string path_at(Offset offset) const;

  /// Calls `f(piece)` for the live owners' bytes within `addresses` on the host.
  template <class F>
  void for_each_at_host(Interval addresses, const F& f) const {
    const auto visit = [&](Index i) {
      const Block& block = blocks[i];
      if (block.kind != Kind::owner) return;
      if (const Interval here = block.addresses() & addresses; !here.empty())
        f(piece_of(i, here - block.address()));
    };
    if ((root() + blocks[0].address()).contains(addresses)) return visit(0);
    if (!index || by_offset.empty()) build_index();
    index->for_each_near(addresses, visit);
    recent.for_each_near(addresses, visit);
  }

  /// The same within `offsets` on the device, in order.
  template <Reads reads = Reads::nothing, class F>
  void for_each_piece(const Interval offsets, const F f) const {
    constexpr std::ptrdiff_t lookahead = 8;
    if (offsets.empty()) return;
    const Block *const first = blocks.begin(), *const last = blocks.end();
    const Block* const last_to_look_ahead =
        offsets.size() < 512 ? first : last - std::min(lookahead, last - first);
    const Type* const types = schema->types().data();
    for (const Block* at = first + block_at(offsets.begin); at != last; ++at) {
      const Offset start = at->offset, bytes = at->bytes;
      const auto i = static_cast<Index>(at - first);
      if (at->kind == Kind::owner && offsets.contains({start, start + bytes})) [[likely]] {
        const Type* const type = &types[at->type];
        if (reads == Reads::holders && type->slots.empty()) continue;
        if (reads != Reads::nothing && at < last_to_look_ahead) at[lookahead].prefetch();
        f(Piece{i, {0, bytes}, true, at, type});
      } else if (start >= offsets.end) {
        break;
      } else if (at->kind == Kind::owner &&
                 !(reads == Reads::holders && types[at->type].slots.empty())) {
        visit_cut(i, offsets, F(f));
      }
    }
  }

 private:
  Interval trim_to_slots(Interval offsets) const;
  void prefetch_ahead(Interval now, std::span<const Interval> region) const;
  template <class F>
  [[gnu::noinline, gnu::flatten]] void visit_cut(Index owner, Interval offsets, const F f) const {
    const Offset start = blocks[owner].offset;
    const Interval here = Interval{start, start + blocks[owner].bytes} & offsets;
    if (!here.empty()) f(piece_of(owner, here - start));
  }
};

}  // namespace theca::detail
