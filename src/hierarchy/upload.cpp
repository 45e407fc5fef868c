// sync_device.
#include <theca/core/error.hpp>

#include "hierarchy/engine.hpp"
#include "hierarchy/graft.hpp"
#include "hierarchy/lay_out.hpp"
#include "hierarchy/reading.hpp"
#include "hierarchy/relocation.hpp"
#include "hierarchy/transfer.hpp"

namespace theca::detail {
namespace {

void upload_image(Stream& stream, const Image& image, const AddressMap& to,
                  std::span<const Interval> region) {
  transfer(
      stream, Direction::to_device, to, region,
      [&](Interval offsets, std::byte* bytes) {
        image.layout().prefetch_after(offsets, region);
        image.pack(offsets, bytes);
      },
      image.layout().end / image.layout().blocks.size() >= 16384 ? Arrays::long_ones
                                                                 : Arrays::short_ones);
}

}  // namespace

void Engine::sync_device(Stream* given) {
  require_open();
  const ToolsRegion region("theca::sync_device");
  Stream& stream = given ? *given : *stream_;
  marks_.note_launches(layout_);
  // Kokkos resizes a DualView on the device unless its own flag says that the host has changes.
  for (const auto& [slot, held] : storage_->held.duals)
    if (held->need_sync_host() && marks_.reached(Side::host).intersects({slot, slot + 1}) &&
        resized_member(slot, *held))
      fail_conflict(layout_, Side::host, slot);
  mark_outdated_members();
  if (checking_) check_before_sync();
  sync_members_to_device(stream, upload_marked(stream));
  marks_.clear(Side::host);
  storage_->retired.clear();
  if (checking_) check_after_sync(stream);
}

void Engine::upload(Stream& stream, std::span<const Interval> region) const {
  upload_image(stream, image_for(stream), storage_->addresses(layout_), region);
}

void Engine::sync_members_to_device(Stream& stream, const IntervalSet& marked) {
  for (const auto& [slot, held] : storage_->held.duals)
    held->sync_device(stream, marked.intersects({slot, slot + 1}));
  if (!storage_->held.duals.empty()) stream.wait();
}

/// Brings the layout up to date with the marked parts, uploads them, and gives what they reach.
IntervalSet Engine::upload_marked(Stream& stream) {
  for (;;) {
    const IntervalSet parts = readable_parts();
    if (mark_resized_holders(parts)) continue;
    Reach reach = walk(layout_, parts, Source::host);
    if (reach.changed.empty()) {
      marks_.require_apart(layout_, Side::host, reach.region);
      upload(stream, reach.region.list());
      return std::move(reach.region);
    }
    add_cursors(layout_, reach.changed);
    mark_changed(reach.changed);
    if (!graft(layout_, *storage_, marks_, lent_, stream, reach.changed))
      return lay_out_anew(stream);
  }
}

/// The marked parts. One whose host memory may be gone gives way to the slot that has changed.
IntervalSet Engine::readable_parts() {
  const Reach stale = check_ancestors(layout_, marks_.parts(Side::host));
  for (const Site& site : stale.changed) {
    if (!marks_.reached(Side::host).intersects(layout_.offsets_of(site))) fail_unmarked(site);
    marks_.add(layout_, Side::host, layout_.offsets_of(site));
  }
  IntervalSet parts = marks_.parts(Side::host);
  parts.erase(stale.region);
  return parts;
}

/// A raw array's pointer and its length are separate members, but must never reach the device
/// apart. So where some of an object is marked and such a length has changed, both are marked.
bool Engine::mark_resized_holders(const IntervalSet& parts) {
  if (!layout_.schema->may_share()) return false;
  bool marked_more = false;
  const auto mark_holder = [&](const Site& site) {
    const Interval slot = layout_.offsets_of(site);
    marked_more |= !parts.contains(slot);
    marks_.add(layout_, Side::host, slot);
    const Piece holder = layout_.piece_of(site.parent, site.slot->holder + site.element);
    holder.for_each_value_run([&](Interval run) {
      for (const Interval free : marks_.not_on_device(run + holder.owner->offset)) {
        marked_more |= !parts.contains(free);
        marks_.add(layout_, Side::host, free);
      }
    });
  };
  const auto check_element = [&](const Piece& piece, Offset byte) {
    const Type& type = *piece.type;
    const std::size_t index = byte / type.size;
    const Interval marked =
        (piece.bytes & (Interval{0, type.size} + index * type.size)) - index * type.size;
    if (marked.size() == type.size) return;
    type.for_each_slot_near(marked, [&](std::size_t i) {
      const Slot& slot = type.slots[i];
      const Site site{piece.block, index * type.size, &slot,
                      static_cast<Index>(piece.owner->first_child + index * type.slots.size() + i)};
      if (slot.description->read_array && !(slot.holder & marked).empty() &&
          is_resized(layout_, site))
        mark_holder(site);
    });
  };
  for (const Interval part : parts)
    layout_.for_each_piece(layout_.with_slots(part), [&](const Piece& piece) {
      if (piece.is_whole || !piece.type->has_lengths) return;
      check_element(piece, piece.bytes.begin);
      if ((piece.bytes.end - 1) / piece.type->size != piece.bytes.begin / piece.type->size)
        check_element(piece, piece.bytes.end - 1);
    });
  return marked_more;
}

/// Makes sure that the device has no changes to what the slots led to.
void Engine::mark_changed(std::span<const Site> changed) {
  for (const Site& site : changed) {
    const Interval slot = layout_.offsets_of(site);
    if (!marks_.reached(Side::host).contains(slot)) marks_.add(layout_, Side::host, slot);
  }
}

/// Lays the whole hierarchy out in a new heap. All of it is uploaded, and then the values that are
/// not marked are taken from the old heap. Nothing is touched until nothing more can fail.
IntervalSet Engine::lay_out_anew(Stream& stream) {
  const Reach alive = walk(layout_, IntervalSet(layout_.root()), Source::host);
  if (checking_)
    for (const Site& site : alive.changed)
      if (!marks_.reached(Side::host).intersects(layout_.offsets_of(site))) fail_unmarked(site);
  mark_changed(alive.changed);
  const IntervalSet slots = offsets_of(layout_, alive.changed);
  IntervalSet gone({0, layout_.end}), kept = alive.region;
  gone.erase(alive.region);
  kept.erase(marks_.reached(Side::host));

  Layout layout = lay_out(*layout_.schema, object_.get());
  const Relocation relocation(layout_, layout);
  Marks marks = marks_;
  marks.drop(layout_, gone, std::identity());
  marks.relocate(layout, relocation, slots);
  marks.require_apart(layout, Side::host, marks.reached(Side::host));

  HeldMembers held = HeldMembers::of(layout, stream);
  Heap heap = allocate_heap(layout, stream, least_spare_bytes + layout.end / 2);
  const std::shared_ptr<std::byte> next_root =
      allocate_for(layout, stream, "theca::mirror_root", layout.heap_begin);
  const AddressMap next{next_root.get(), heap.memory.get(), layout.heap_begin};
  std::vector<Pin> pins = lent_.pins(layout_, *storage_, layout);
  const Image image(layout, {storage_->root.get(), next.heap, next.heap_begin, pins},
                    !stream.is_host_accessible());
  upload_image(stream, image, next, {{{0, layout.end}}});
  IntervalSet uploaded = marks.reached(Side::host);
  move_on_device(stream, relocation.moves(kept, uploaded, storage_->addresses(layout_), next));
  std::vector<Segment> staying{{storage_->root.get(), next.root, layout.root().size()}};
  for (const Pin& pin : pins)
    staying.push_back({pin.address, next(pin.offsets.begin), pin.offsets.size()});

  move_on_device(stream, staying);
  layout_ = std::move(layout);
  marks_ = std::move(marks);
  storage_->heap = std::move(heap);
  storage_->pins = std::move(pins);
  storage_->held = std::move(held);
  return uploaded;
}

}  // namespace theca::detail
