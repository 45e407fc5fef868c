#include "hierarchy/changes.hpp"

#include <atomic>
#include <queue>
#include <unordered_set>

#include "core/threads.hpp"
#include "hierarchy/reading.hpp"

namespace theca::detail {
namespace {

/// A block, and the slot that leads to it.
struct Holding {
  Index block;
  Site site;
};

/// Some ascending blocks and all above them but the root, each once, from the last to the first.
std::vector<Holding> list_ancestors(const Layout& layout, std::vector<Index> blocks) {
  std::vector<Holding> upwards;
  upwards.reserve(2 * blocks.size());
  // The parents of descending blocks descend too, so the list is its own queue. Only a detached
  // block's parent is out of order.
  std::size_t queued = 0;
  std::priority_queue<Index> strays;
  for (;;) {
    while (queued < upwards.size() && layout.blocks[upwards[queued].block].detached)
      strays.push(upwards[queued++].site.parent);
    const Index from_queue = queued < upwards.size() ? upwards[queued].site.parent : 0;
    const Index block = std::max(
        {blocks.empty() ? 0 : blocks.back(), from_queue, strays.empty() ? 0 : strays.top()});
    if (block == 0) return upwards;
    if (block == from_queue)
      ++queued;
    else if (!blocks.empty() && block == blocks.back())
      blocks.pop_back();
    else
      strays.pop();
    if (upwards.empty() || upwards.back().block != block)
      upwards.push_back({block, layout.site_of(block)});
  }
}

}  // namespace

[[gnu::flatten]] void find_changed(const Layout& layout, Interval offsets, bool stops,
                                   std::vector<Site>& changed) {
  const Block* const blocks = layout.blocks.begin();
  layout.for_each_piece<Reads::holders>(offsets, [&, stops, blocks](const Piece& piece) {
    if (stops && !changed.empty()) return;
    piece.for_each_column([&, blocks](const Column& column) {
      read_column(layout, column, [&, blocks](const Site& site, const Target& now) {
        if (!is_unchanged(blocks[site.edge], now)) [[unlikely]]
          site.out_of_line([&changed](const Site& found) { changed.push_back(found); });
      });
    });
  });
}

void add_cursors(const Layout& layout, std::vector<Site>& changed) {
  if (!layout.schema->has_links()) return;
  std::unordered_set<Index> known;
  for (const Site& site : changed) known.insert(site.edge);
  for (std::size_t i = 0, count = changed.size(); i < count; ++i) {
    const Site array = changed[i];
    const Type& type = layout.type_of(layout.blocks[array.parent]);
    const auto first_edge = static_cast<Index>(array.edge - (array.slot - type.slots.data()));
    type.for_each_slot_near(array.slot->bytes(), [&](Index index) {
      const Slot& slot = type.slots[index];
      const bool is_in_array = slot.anchor.form != Form::values &&
                               slot.holder.begin + slot.anchor.offset == array.slot->offset();
      if (is_in_array && known.insert(first_edge + index).second)
        changed.push_back({array.parent, array.element, &slot, first_edge + index});
    });
  }
}

/// An array is read only once the slot that leads to it has been, and that is in an earlier block.
bool is_intact(const Layout& layout) {
  constexpr Offset share = 64 << 10;
  const Offset end = layout.with_slots({0, layout.end}).end;
  std::atomic<bool> intact = true;
  for (Offset done = 0; done < end && intact;) {
    // Threads share the blocks whose slots have all been read. One thread may run on past those.
    const Index first = layout.block_at(done);
    const Index last = std::max(first + 1, layout.blocks[first].first_child) - 1;
    const Offset next = std::min(end, std::max(done + share, layout.extent(last).end));
    for_each_stretch(done, next, share, [&](auto, Offset begin, Offset stop) {
      std::vector<Site> changed;
      if (intact) find_changed(layout, layout.with_slots({begin, stop}), true, changed);
      if (!changed.empty()) intact = false;
    });
    done = next;
  }
  return intact;
}

Reach check_ancestors(const Layout& layout, const IntervalSet& parts) {
  if (parts.end_offset() <= layout.heap_begin) return {};
  std::vector<Index> marked;
  const std::vector<Interval> region = parts.list();
  for (const Interval part : region) {
    layout.prefetch_after(part, region);
    layout.for_each_piece(part, [&](const Piece& piece) {
      if (piece.block != 0) marked.push_back(piece.block);
    });
  }
  const std::vector<Holding> upwards = list_ancestors(layout, std::move(marked));

  Reach stale;
  for (auto at = upwards.rbegin(); at != upwards.rend(); ++at) {
    const auto& [block, site] = *at;
    if (constexpr int lookahead = 16; upwards.rend() - at > lookahead)
      prefetch(layout.element_of(at[lookahead].site), at[lookahead].site.slot->offset());
    if (stale.region.empty() || !stale.region.intersects(layout.extent(site.parent))) {
      if (is_unchanged(layout.blocks[site.edge], read_slot(layout, site))) continue;
      stale.changed.push_back(site);
    }
    stale.region.insert(layout.extent(block));
  }
  return stale;
}

}  // namespace theca::detail
