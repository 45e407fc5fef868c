#include "hierarchy/discovery.hpp"

#include <theca/core/error.hpp>

#include <bit>
#include <limits>

#include "core/align.hpp"
#include "core/threads.hpp"
#include "hierarchy/reading.hpp"

namespace theca::detail {
namespace {

constexpr Index no_block = std::numeric_limits<Index>::max();
constexpr std::size_t blocks_a_task = 1024;
/// A batch stays in cache between being read and being placed.
constexpr std::size_t blocks_a_batch = 512 * blocks_a_task;

/// Room for a small hierarchy, in as many bytes as malloc still takes from its thread's cache.
constexpr std::size_t first_blocks = 28;

/// Long arrays start where a GPU's memory transactions do.
Offset preferred_alignment(Offset bytes) { return bytes < 512 ? 1 : bytes < 16384 ? 32 : 256; }

}  // namespace

void Discovery::add_detached(std::span<const Block> seeds) {
  Buffer<Block>& blocks = layout_.blocks;
  const std::size_t first = blocks.size();
  allotted_ = first + seeds.size();
  blocks.reserve(std::max<std::size_t>(allotted_, first_blocks));
  std::copy(seeds.begin(), seeds.end(), blocks.begin() + first);
  totals_.resize(ceil_div(seeds.size(), blocks_a_task));
  for_each_stretch(first, allotted_, blocks_a_task,
                   [&](auto task, auto begin, auto end) { totals_[task] = measure(begin, end); });
  settle(allotted_);
  if (first == 0)
    layout_.heap_begin = layout_.end = align_up(layout_.end, layout_.schema->alignment());

  while (blocks.size() < allotted_) {
    blocks.reserve(allotted_);
    const std::size_t last = std::min(allotted_, blocks.size() + blocks_a_batch);
    totals_.resize(ceil_div(last - blocks.size(), blocks_a_task));
    for_each_stretch(blocks.size(), last, blocks_a_task, [&](auto task, auto begin, auto end) {
      read(begin, end);
      totals_[task] = measure(begin, end);
    });
    unread_parents_ = layout_.parent_of(static_cast<Index>(last - 1), unread_parents_);
    settle(last);
    layout_.slots_end = layout_.extent(unread_parents_).end;
  }
}

[[gnu::flatten]] void Discovery::read(std::size_t first, std::size_t last) {
  Block* const blocks = layout_.blocks.begin();
  const auto read_into_blocks = [&layout = layout_, blocks](const Column& column) {
    read_column(layout, column, [blocks](const Site& site, const Target& target) {
      blocks[site.edge] = target.as_block(site.parent);
    });
  };
  // The first and the last parent may have more children, which other tasks read.
  const auto read_some = [&](Index parent) {
    const Piece all = layout_.piece_of(parent, {0, blocks[parent].bytes});
    all.for_each_column([=](const Column& column) {
      const auto place_of = [&](std::size_t edge) {
        if (edge <= column.first.edge) return std::size_t{0};
        return std::min(column.count, ceil_div(edge - column.first.edge, column.edge_stride));
      };
      read_into_blocks(column.part(place_of(first), place_of(last)));
    });
  };
  const Index first_parent = layout_.parent_of(static_cast<Index>(first), unread_parents_);
  const Index last_parent = layout_.parent_of(static_cast<Index>(last - 1), first_parent);
  read_some(first_parent);
  if (last_parent != first_parent) {
    layout_.for_each_piece<Reads::holders>(
        {layout_.extent(first_parent).end, blocks[last_parent].offset},
        [=](const Piece& piece) { piece.for_each_column(read_into_blocks); });
    read_some(last_parent);
  }
  if (!resolve_) return;
  for (auto i = static_cast<Index>(first); i < last; ++i)
    if (blocks[i].kind == Kind::owner) resolve_(i, blocks[i]);
}

inline bool Discovery::may_have_twin(const Block& block) const {
  // Arrays without slots lead nowhere and are seldom twins. The search for overlaps finds those.
  if (!block.sharable || block.kind != Kind::owner) return false;
  return block.single || !layout_.type_of(block).slots.empty();
}

/// Gives the blocks offsets and children as if they were the first.
Discovery::Totals Discovery::measure(std::size_t first, std::size_t last) {
  Block* const blocks = layout_.blocks.begin();
  const Type* const types = layout_.schema->types().data();
  const Offset strictest = layout_.schema->strictest_alignment();
  Offset end = 0, alignments = 1;
  std::size_t children = 0, sharable = 0;
  bool has_links = false;
  for (std::size_t i = first; i < last; ++i) {
    Block& block = blocks[i];
    block.first_child = static_cast<Index>(children);
    if (block.kind != Kind::owner) {
      block.offset = end;
      has_links |= block.may_be_link();
      continue;
    }
    const Type& type = types[block.type];
    const Offset bytes = block.bytes;
    const bool as_on_host = block.shared && i != 0;
    const Offset alignment =
        std::max(as_on_host ? strictest : type.alignment, preferred_alignment(bytes));
    end = align_up(end, alignment) + (as_on_host ? block.address() & (strictest - 1) : 0);
    alignments |= alignment;
    if (!type.slots.empty()) children += layout_.children_of(block);
    sharable += may_have_twin(block);
    block.offset = end;
    end += bytes;
  }
  return {end, std::bit_floor(alignments), children, sharable, has_links};
}

/// Makes the measured blocks up to `last` part of the layout.
void Discovery::settle(std::size_t last) {
  Buffer<Block>& blocks = layout_.blocks;
  const std::size_t first = blocks.size();
  std::size_t sharable = 0;
  for (const Totals& totals : totals_) sharable += totals.sharable;
  if (sharable != 0) {
    reserve_twins(sharable);
    for_each_stretch(first, last, blocks_a_task, [&](auto task, auto begin, auto end) {
      bool found = false;
      for (auto i = static_cast<Index>(begin); i < end; ++i) {
        if (!may_have_twin(blocks[i])) continue;
        const Index owner = claim(i);
        if (owner == i) continue;
        blocks[i].kind = Kind::alias;
        blocks[i].other = owner;
        found = true;
      }
      if (!found) return;
      found_twins_ = true;
      totals_[task] = measure(begin, end);
    });
  }

  for (Totals& totals : totals_) {
    found_links_ |= totals.has_links;
    const Offset start = align_up(layout_.end, totals.alignment);
    layout_.end = start + std::exchange(totals.bytes, start);
    allotted_ += std::exchange(totals.children, allotted_);
    if (allotted_ >= no_block || layout_.end >= 8 * most_bytes)
      fail("the hierarchy has more than ", no_block - 1, " arrays and pointers, or more bytes ",
           "than any memory. Check the lengths of its arrays, or mirror it in several parts.");
  }
  for_each_stretch(first, last, blocks_a_task, [&](auto task, auto begin, auto end) {
    const Totals start = totals_[task];
    for (std::size_t i = begin; i < end; ++i) {
      blocks[i].offset += start.bytes;
      blocks[i].first_child += static_cast<Index>(start.children);
    }
  });
  blocks.resize(last);
}

void Discovery::reserve_twins(std::size_t count) {
  twin_count_ += count;
  if (2 * twin_count_ <= twins_.size()) return;
  const Buffer<Index> old = std::exchange(twins_, {});
  twins_.resize(std::bit_ceil(3 * twin_count_));
  for_each_stretch(0, twins_.size(), 1 << 16, [&](auto, auto begin, auto end) {
    std::fill(twins_.begin() + begin, twins_.begin() + end, no_block);
  });
  for_each_stretch(0, old.size(), 1 << 13, [&](auto, auto begin, auto end) {
    for (std::size_t i = begin; i < end; ++i)
      if (old[i] != no_block) claim(old[i]);
  });
}

/// The first block to have claimed the same elements.
Index Discovery::claim(Index block) {
  const Block& mine = layout_.blocks[block];
  const std::size_t mask = twins_.size() - 1;
  const std::uint64_t hash = (mine.address() + mine.bytes) * 0x9e3779b97f4a7c15U;
  for (std::size_t at = hash >> 28;; ++at) {
    const std::atomic_ref entry(twins_[at & mask]);
    Index found = entry.load(std::memory_order_relaxed);
    if (found == no_block && entry.compare_exchange_strong(found, block)) return block;
    if (layout_.blocks[found].has_elements_of(mine)) return found;
  }
}

}  // namespace theca::detail
