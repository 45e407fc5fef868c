#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "hierarchy/address_index.hpp"
#include "hierarchy/block.hpp"
#include "hierarchy/buffer.hpp"
#include "hierarchy/interval_set.hpp"
#include "hierarchy/schema.hpp"

namespace theca::detail {

/// Some of the bytes of an owner, counted from its first element.
struct Piece {
  Index block;
  Interval bytes;
};

/// One slot of one element.
struct Site {
  Index parent;
  Offset element;  // in bytes from the parent's first
  const Slot* slot;
  Index edge;  // the block that says what the slot leads to
};

/// One slot of `count` elements in a row. Hot loops run down these, and so decide on the slot once.
struct Column {
  Site first;
  std::size_t count;
  Offset stride;
  std::size_t edge_stride;

  Site operator[](std::size_t i) const {
    return {first.parent, first.element + i * stride, first.slot,
            static_cast<Index>(first.edge + i * edge_stride)};
  }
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
  Offset dead_bytes = 0;
  std::size_t dead_blocks = 0;
  /// For each block, how many aliases and links lead into it. Empty until any does, or
  /// the shape changes.
  std::vector<Index> references;
  /// Built when first needed. Newer blocks have an index of their own, which is cheap to update.
  mutable std::optional<AddressIndex> index;
  AddressIndex recent;
  mutable Directory by_offset;  // kept up with the index

  const Type& type_of(const Block& block) const { return (*schema)[block.type]; }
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
  Interval offsets_of(const Piece& piece) const { return piece.bytes + blocks[piece.block].offset; }
  Interval offsets_of(const Site& site) const {
    return site.slot->bytes() + site.element + blocks[site.parent].offset;
  }
  const std::byte* element_of(const Site& site) const {
    return blocks[site.parent].host + site.element;
  }

  /// Small arrays lie apart on the host, so a loop over blocks asks early for those ahead.
  /// g++ drops a call that does nothing but prefetch, hence the attribute.
  [[gnu::always_inline]] void prefetch_ahead_of(std::size_t block) const {
    constexpr std::size_t lookahead = 8, line = 64, most = 16 * line;
    if (block + lookahead >= blocks.size()) return;
    const Block& ahead = blocks[block + lookahead];
    __builtin_prefetch(ahead.host);
    if (ahead.bytes <= 2 * line) return;
    for (std::size_t at = line; at < std::min<std::size_t>(ahead.bytes, most); at += line)
      __builtin_prefetch(ahead.host + at);
  }

  /// The last block that starts at or before `offset`.
  Index block_at(Offset offset) const;
  /// The block that has `edge` among its children.
  Index parent_of(Index edge) const;
  /// The slot that leads to a block other than the root.
  Site site_of(Index block) const;
  /// False only if no element within `offsets` has a slot.
  bool has_slots_in(Interval offsets) const;

  /// Must precede look-ups by host address from several threads.
  void build_index() const;
  /// Calls `f(piece)` for the live owners' bytes within `addresses` on the host.
  void for_each_at_host(Interval addresses, const std::function<void(const Piece&)>& f) const;
  /// The live owner that has the byte at a host address, or null.
  const Block* owner_at_host(std::uintptr_t address) const;

  std::string root_name() const;
  /// "Reactor.core.assemblies[3].pins"
  std::string path_of(const Site& site) const;
  std::string path_at(Offset offset) const;

  template <class F>
  void for_each_piece(Interval offsets, const F& f) const {
    const Block* const all = blocks.begin();
    const std::size_t count = blocks.size();
    for (Index i = block_at(offsets.begin); i < count && all[i].offset < offsets.end; ++i) {
      const Block& block = all[i];
      if (block.kind != Kind::owner) continue;
      const Offset start = block.offset;
      const Interval here = Interval{start, start + block.bytes} & offsets;
      if (!here.empty()) f(Piece{i, here - start});
    }
  }

  /// Calls `f(element, first_edge)` for each element that the piece touches.
  template <class F>
  void for_each_element(const Piece& piece, const F& f) const {
    const Block& block = blocks[piece.block];
    const Type& type = type_of(block);
    const std::size_t size = type.size, slots = type.slots.size();
    const Offset first = piece.bytes.begin == 0 ? 0 : piece.bytes.begin / size;
    Index edge = block.first_child + first * slots;
    for (Offset element = first * size; element < piece.bytes.end; element += size, edge += slots)
      f(element, edge);
  }

  /// Calls `f(column)` for each slot, with the elements in which the piece touches it.
  template <class F>
  void for_each_column(const Piece& piece, const F& f) const {
    const Block& block = blocks[piece.block];
    const Type& type = type_of(block);
    const std::size_t size = type.size, slots = type.slots.size();
    if (slots == 0) return;
    const bool whole = piece.bytes.size() == block.bytes;
    std::size_t first = 0, last = whole ? count_of(block) : 0;
    for (std::size_t i = 0; i < slots; ++i) {
      const Slot& slot = type.slots[i];
      if (!whole) {
        const Interval place = slot.bytes();
        first = (piece.bytes.begin + size - place.end) / size;
        last = (piece.bytes.end + size - 1 - place.begin) / size;
      }
      const auto edge = static_cast<Index>(block.first_child + first * slots + i);
      if (first < last)
        f(Column{{piece.block, first * size, &slot, edge}, last - first, size, slots});
    }
  }

  template <class F>
  void for_each_site(const Piece& piece, const F& f) const {
    for_each_column(piece, [&](const Column& column) {
      for (std::size_t i = 0; i < column.count; ++i) f(column[i]);
    });
  }

  /// Calls `f(bytes)` for each run of values in the piece.
  template <class F>
  void for_each_value_run(const Piece& piece, const F& f) const {
    const Type& type = type_of(blocks[piece.block]);
    if (type.all_values) return f(piece.bytes);
    if (type.values.empty()) return;
    for_each_element(piece, [&](Offset element, Index) {
      for (const Interval run : type.values)
        if (const Interval here = (run + element) & piece.bytes; !here.empty()) f(here);
    });
  }
};

}  // namespace theca::detail
