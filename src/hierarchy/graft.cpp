#include "hierarchy/graft.hpp"

#include <theca/core/error.hpp>

#include <unordered_map>
#include <utility>
#include <vector>

#include "hierarchy/discovery.hpp"
#include "hierarchy/lay_out.hpp"
#include "hierarchy/overlap.hpp"
#include "hierarchy/reading.hpp"

namespace theca::detail {
namespace {

/// One attempt. Until it commits, it only appends to the layout, which its destructor undoes.
class Graft {
 public:
  Graft(Layout& layout, const AddressMap& addresses, std::span<const Site> changed)
      : layout_(layout),
        addresses_(addresses),
        blocks_(layout.blocks),
        changed_(changed),
        first_(static_cast<Index>(blocks_.size())),
        old_end_(layout.end) {}
  Graft(const Graft&) = delete;
  Graft& operator=(const Graft&) = delete;
  ~Graft() {
    if (committed_) return;
    blocks_.resize(first_);
    layout_.end = old_end_;
  }

  bool run(Storage& storage, Marks& marks, const LentArrays& lent, const Stream& stream) {
    if (!find_dropped()) return false;
    discover();
    if (!has_right_room(storage.heap) || moves_any(lent) || !index_added() || !resolve_links())
      return false;
    Marks grafted = marks;
    grafted.drop(layout_, dropped_, [this](const IntervalSet& old) { return among_added(old); });
    grafted.extend_host(released_, {old_end_, layout_.end});
    commit(storage, take_held(stream));
    marks = std::move(grafted);
    update_index();
    return true;
  }

 private:
  /// The slot of a new block. The first ones stand in for the changed slots' own.
  Site site_of(Index block) const {
    return block - first_ < changed_.size() ? changed_[block - first_] : layout_.site_of(block);
  }

  /// Fails if something that stays leads into what goes, or if so much goes that it is quicker to
  /// start again.
  bool find_dropped() {
    std::vector<Index> edges;
    for (const Site& site : changed_) edges.push_back(site.edge);
    for (std::size_t next = 0; next < edges.size(); ++next) {
      if (edges.size() > 4096 + first_ / 8) return false;
      Index block = edges[next];
      if (next >= changed_.size()) dead_.push_back(block);
      if (blocks_[block].leads_into_other()) {
        const Index owner = blocks_[block].other;
        ++lost_references_[owner];
        if (blocks_[block].kind == Kind::alias) released_.insert(layout_.aliased(blocks_[block]));
        if (!layout_.adopts(block)) continue;
        dead_.push_back(block = owner);
      }
      const Block& owner = blocks_[block];
      if (owner.kind != Kind::owner) continue;
      owners_.push_back(block);
      dropped_.insert(layout_.extent(block));
      dropped_bytes_ += layout_.extent(block).size();
      const std::size_t children = layout_.children_of(owner);
      if (children > 4096 + first_ / 8) return false;
      for (std::size_t i = 0; i < children; ++i) edges.push_back(owner.first_child + i);
    }
    released_.erase(dropped_);
    for (const Site& site : changed_)
      if (dropped_.intersects(layout_.offsets_of(site))) return false;
    return std::all_of(owners_.begin(), owners_.end(), [&](Index owner) {
      const Index references = owner < layout_.references.size() ? layout_.references[owner] : 0;
      return references == 0 || references == lost_references_[owner];
    });
  }

  bool stays(const Block& owner) const {
    return !dropped_.intersects({owner.offset, owner.offset + 1U});
  }

  const Block* staying_owner_at(std::uintptr_t address) const {
    const Block* owner = layout_.owner_at_host(address);
    return owner && stays(*owner) ? owner : nullptr;
  }

  /// Makes a new block an alias if its elements are on the device already.
  void share(Block& block) const {
    const Block* owner = block.sharable ? staying_owner_at(block.address()) : nullptr;
    if (!owner) return;
    const Offset start = block.address() - owner->address();
    std::byte* const place = addresses_(owner->offset) + start;
    if (start + block.bytes > owner->bytes ||
        place != align_up(place, layout_.type_of(block).alignment) ||
        !fits_within(layout_, *owner, block))
      return;
    block.kind = Kind::alias;
    block.other = layout_.index_of(*owner);
  }

  void discover() {
    const Schema& schema = *layout_.schema;
    if (schema.may_share() || schema.has_links()) layout_.build_index();
    std::vector<Block> seeds;
    for (const Site& site : changed_) {
      Block& seed = seeds.emplace_back(read_slot(layout_, site).as_block(site.edge));
      seed.detached = true;
      if (seed.kind == Kind::owner) share(seed);
    }
    Discovery(layout_, [this](Index, Block& block) { share(block); }).add_detached(seeds);
  }

  bool has_right_room(const Heap& heap) const {
    const Offset live = layout_.end - layout_.dead_bytes - dropped_bytes_;
    const std::size_t dead_blocks = layout_.dead_blocks + dead_.size() + changed_.size();
    return layout_.end <= heap.end && heap.end <= 2 * live + least_spare_bytes &&
           2 * dead_blocks <= blocks_.size() + 4096;
  }

  /// Whether an array that has Views goes, only to be added again in another place.
  bool moves_any(const LentArrays& lent) const {
    std::unordered_map<std::uintptr_t, Index> going;
    for (const Index owner : owners_)
      if (lent.has(blocks_[owner])) going[blocks_[owner].address()] = owner;
    return std::any_of(blocks_.begin() + first_, blocks_.end(), [&](const Block& added) {
      const auto old = going.find(added.address());
      return old != going.end() && added.has_elements_of(blocks_[old->second]);
    });
  }

  /// Fails if new blocks overlap each other or ones that stay.
  bool index_added() {
    if (!layout_.index) return true;
    added_ = AddressIndex(layout_, first_);
    if (!layout_.schema->may_share()) return true;
    bool overlaps = added_.has_overlap(layout_);
    for (const AddressIndex::Entry& entry : added_.entries())
      layout_.for_each_at_host(blocks_[entry.block].addresses(), [&](const Piece& piece) {
        overlaps |= stays(blocks_[piece.block]);
      });
    return !overlaps;
  }

  /// Also fails at a shared table of rows, whose lengths need a check.
  bool resolve_links() {
    const auto find = [&](std::uintptr_t address) {
      const Block* owner = staying_owner_at(address);
      added_.for_each_near({address, address + 1}, [&](Index i) {
        if (address - blocks_[i].address() < blocks_[i].bytes) owner = &blocks_[i];
      });
      return owner;
    };
    return std::all_of(blocks_.begin() + first_, blocks_.end(), [&](Block& added) {
      return added.may_be_link() ? resolve_link(layout_, added, find)
                                 : !shares_rows(layout_, added);
    });
  }

  /// Where the host's bytes of some dropped offsets are among the new blocks.
  IntervalSet among_added(const IntervalSet& old) {
    if (!layout_.index) added_ = AddressIndex(layout_, first_);
    IntervalSet found;
    for (const Interval offsets : old)
      layout_.for_each_piece(offsets, [&](const Piece& piece) {
        const Interval addresses = piece.bytes + blocks_[piece.block].address();
        added_.for_each_near(addresses, [&](Index i) {
          const Interval here = blocks_[i].addresses() & addresses;
          if (!here.empty()) found.insert(here - blocks_[i].address() + blocks_[i].offset);
        });
      });
    return found;
  }

  HeldMembers take_held(const Stream& stream) {
    HeldMembers held;
    for (Index i = first_; i < blocks_.size(); ++i) {
      if (blocks_[i].kind != Kind::handle) continue;
      const Site site = site_of(i);
      held.add(layout_.offsets_of(site).begin,
               HeldMembers::take(layout_, blocks_[i], site, stream));
    }
    return held;
  }

  /// Points a changed slot's block at what its stand-in found.
  void redirect(Index edge_index, Index seed_index) {
    Block& edge = blocks_[edge_index];
    Block& seed = blocks_[seed_index];
    edge.vacated |= edge.kind == Kind::owner;
    edge.host = seed.host;
    edge.bytes = seed.bytes;
    edge.type = seed.type;
    edge.sharable = seed.sharable;
    if (seed.kind == Kind::owner) {
      edge.kind = Kind::alias;
      edge.other = seed_index;
      ++layout_.references[seed_index];
    } else {
      edge.kind = seed.kind;
      edge.other = seed.other;
      seed.kind = Kind::dead;
      ++layout_.dead_blocks;
    }
  }

  void commit(Storage& storage, HeldMembers held) {
    count_references(layout_, first_);
    committed_ = true;
    for (const auto& [owner, lost] : lost_references_) layout_.references[owner] -= lost;
    for (const Index block : dead_) blocks_[block].kind = Kind::dead;
    layout_.dead_blocks += dead_.size();
    layout_.dead_bytes += dropped_bytes_;
    for (std::size_t i = 0; i < changed_.size(); ++i) {
      redirect(changed_[i].edge, static_cast<Index>(first_ + i));
      storage.held.retire(layout_.offsets_of(changed_[i]), storage.retired);
    }
    for (const Interval offsets : dropped_) storage.held.retire(offsets, storage.retired);
    storage.held.views.merge(held.views);
    storage.held.duals.merge(held.duals);
  }

  void update_index() try {
    if (!layout_.index) return;
    layout_.recent = AddressIndex::merged(layout_, layout_.recent, added_);
    const std::size_t recent = layout_.recent.entries().size();
    if (recent * recent > 4 * layout_.index->entries().size() + 4096)
      layout_.index =
          AddressIndex::merged(layout_, *layout_.index, std::exchange(layout_.recent, {}));
  } catch (const std::bad_alloc&) {
    // It is built again when it is next needed.
    layout_.index.reset();
    layout_.recent = {};
  }

  Layout& layout_;
  AddressMap addresses_;
  Buffer<Block>& blocks_;
  std::span<const Site> changed_;
  Index first_;
  Offset old_end_;

  IntervalSet dropped_;   // what the slots owned before
  IntervalSet released_;  // what they shared with others, which keep it
  std::vector<Index> dead_, owners_;
  std::unordered_map<Index, Index> lost_references_;
  Offset dropped_bytes_ = 0;
  AddressIndex added_;
  bool committed_ = false;
};

}  // namespace

bool graft(Layout& layout, Storage& storage, Marks& marks, const LentArrays& lent,
           const Stream& stream, std::span<const Site> changed) {
  return Graft(layout, storage.addresses(layout), changed).run(storage, marks, lent, stream);
}

}  // namespace theca::detail
