#include "hierarchy/discovery.hpp"

#include <theca/core/error.hpp>

#include <bit>
#include <limits>

#include "hierarchy/reading.hpp"
#include "hierarchy/threads.hpp"

namespace theca::detail {
namespace {

constexpr Index no_block = std::numeric_limits<Index>::max();
constexpr std::size_t blocks_a_task = 1024;
/// A batch stays in the threads' caches between being read and being placed.
constexpr std::size_t blocks_a_batch = 512 * blocks_a_task;

/// Long arrays start where a GPU's memory transactions do.
Offset preferred_alignment(Offset bytes) { return bytes < 512 ? 1 : bytes < 16384 ? 32 : 256; }

}  // namespace

void Discovery::add_detached(std::span<const Block> seeds) {
  Buffer<Block>& blocks = layout_.blocks;
  const std::size_t first = blocks.size();
  allotted_ = first + seeds.size();
  blocks.reserve(allotted_);
  std::copy(seeds.begin(), seeds.end(), blocks.begin() + first);
  totals_.resize(divide_up(seeds.size(), blocks_a_task));
  for_each_stretch(first, allotted_, blocks_a_task,
                   [&](auto task, auto begin, auto end) { totals_[task] = measure(begin, end); });
  settle(allotted_);
  if (first == 0)
    layout_.heap_begin = layout_.end = align_up(layout_.end, layout_.schema->alignment());

  while (blocks.size() < allotted_) {
    blocks.reserve(allotted_);
    const std::size_t last = std::min(allotted_, blocks.size() + blocks_a_batch);
    totals_.resize(divide_up(last - blocks.size(), blocks_a_task));
    for_each_stretch(blocks.size(), last, blocks_a_task, [&](auto task, auto begin, auto end) {
      read(begin, end);
      totals_[task] = measure(begin, end);
    });
    settle(last);
  }
}

void Discovery::read(std::size_t first, std::size_t last) {
  constexpr Index lookahead = 8;
  Block* const blocks = layout_.blocks.begin();
  const std::size_t placed = layout_.blocks.size();
  auto edge = static_cast<Index>(first);
  for (Index parent = layout_.parent_of(edge); edge < last; ++parent) {
    const Block& holder = blocks[parent];
    const Type& type = layout_.type_of(holder);
    const std::size_t slots = type.slots.size();
    if (holder.kind != Kind::owner || slots == 0) continue;
    if (parent + lookahead < placed) __builtin_prefetch(blocks[parent + lookahead].host);

    const std::size_t done = edge - holder.first_child;
    const std::size_t end = std::min<std::size_t>(last, holder.first_child + holder.count * slots);
    std::size_t slot = done == 0 ? 0 : done % slots;
    for (Offset element = done == 0 ? 0 : done / slots * type.size; edge < end; ++edge) {
      Block block = read_slot(layout_, {parent, element, &type.slots[slot], edge});
      block.other = parent;
      if (resolve_ && block.kind == Kind::owner) resolve_(edge, block);
      blocks[edge] = block;
      if (++slot < slots) continue;
      slot = 0;
      element += type.size;
    }
  }
}

bool Discovery::may_have_twin(const Block& block) const {
  // Twins without slots lead nowhere, so finding them can wait for the search for overlaps.
  return block.kind == Kind::owner && block.sharable &&
         (block.count == 1 || !layout_.type_of(block).slots.empty());
}

/// Gives the blocks offsets and children as if they were the first.
Discovery::Totals Discovery::measure(std::size_t first, std::size_t last) {
  Totals totals;
  for (std::size_t i = first; i < last; ++i) {
    Block& block = layout_.blocks[i];
    block.first_child = static_cast<Index>(totals.children);
    if (block.kind != Kind::owner) {
      block.offset = totals.bytes;
      continue;
    }
    const Type& type = layout_.type_of(block);
    const Offset bytes = block.count * type.size;
    const bool as_on_host = block.shared && i != 0;
    const Offset alignment = as_on_host ? layout_.schema->alignment()
                                        : std::max(type.alignment, preferred_alignment(bytes));
    const Offset offset =
        align_up(totals.bytes, alignment) + (as_on_host ? block.address() % alignment : 0);
    block.offset = offset;
    totals.bytes = offset + bytes;
    totals.alignment = std::max(totals.alignment, alignment);
    totals.children += block.count * type.slots.size();
    totals.sharable += may_have_twin(block);
  }
  return totals;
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
  const std::uint64_t hash = (mine.address() + mine.count) * 0x9e3779b97f4a7c15U;
  for (std::size_t at = hash >> 28;; ++at) {
    const std::atomic_ref entry(twins_[at & mask]);
    Index found = entry.load(std::memory_order_relaxed);
    if (found == no_block && entry.compare_exchange_strong(found, block)) return block;
    const Block& other = layout_.blocks[found];
    if (other.host == mine.host && other.count == mine.count && other.type == mine.type)
      return found;
  }
}

}  // namespace theca::detail
