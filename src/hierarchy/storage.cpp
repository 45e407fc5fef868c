#include "hierarchy/storage.hpp"

#include <theca/core/error.hpp>

#include <set>

#include "core/pages.hpp"
#include "hierarchy/reading.hpp"

namespace theca::detail {

std::unique_ptr<Held> HeldMembers::take(const Layout& layout, Block& handle, const Site& site,
                                        const Stream& stream) {
  const Description& description = *site.slot->description;
  if (description.in_host_memory && !stream.is_host_accessible())
    fail(member_at(layout, site), " is in host memory, which kernels on this device cannot read. ",
         "Make it a device View or a DualView, or list it as theca::host_only.");
  std::unique_ptr<Held> held = description.hold(handle.host);
  handle.host = reinterpret_cast<const std::byte*>(held.get());
  return held;
}

HeldMembers HeldMembers::of(Layout& layout, const Stream& stream) {
  HeldMembers members;
  if (!layout.schema->has_handles()) return members;
  layout.for_each_piece({0, layout.end}, [&](const Piece& piece) {
    piece.for_each_site([&](const Site& site) {
      Block& edge = layout.blocks[site.edge];
      if (edge.kind == Kind::handle)
        members.add(layout.offsets_of(site).begin, take(layout, edge, site, stream));
    });
  });
  return members;
}

void HeldMembers::retire(Interval slots, Retired& retired) noexcept {
  for (BySlot* members : {&views, &duals})
    for (auto at = members->lower_bound(slots.begin);
         at != members->end() && at->first < slots.end;)
      retired.insert(members->extract(at++));
}

std::shared_ptr<std::byte> allocate_aligned(Stream& stream, const char* label, Offset bytes,
                                            Offset alignment) {
  const std::shared_ptr<std::byte> memory = stream.allocate(label, bytes + alignment);
  return {memory, align_up(memory.get(), alignment)};
}

std::shared_ptr<std::byte> allocate_for(const Layout& layout, Stream& stream, const char* label,
                                        Offset bytes) {
  try {
    return allocate_aligned(stream, label, bytes, layout.schema->alignment());
  } catch (const std::exception& cause) {
    Index largest = 0;
    const auto size = [&](Index block) -> Offset { return layout.blocks[block].bytes; };
    layout.for_each_piece({layout.heap_begin, layout.end}, [&](const Piece& piece) {
      if (largest == 0 || size(piece.block) > size(largest)) largest = piece.block;
    });
    fail("could not allocate ", bytes, " bytes on the device. The largest member is ",
         largest == 0 ? layout.root_name() : member_at(layout, layout.site_of(largest)), ", with ",
         size(largest),
         " bytes. Check its length, free other data, or mirror less. It failed with: ",
         cause.what());
  }
}

Heap allocate_heap(const Layout& layout, Stream& stream, Offset spare) {
  const Offset end = layout.end + spare;
  Heap heap{allocate_for(layout, stream, "theca::mirror", end - layout.heap_begin), end};
  if (stream.is_host_accessible())
    fault_in(heap.memory.get(), heap.memory.get() + (layout.end - layout.heap_begin));
  return heap;
}

Offset Storage::bytes() const {
  std::set<const std::byte*> counted;
  Offset total = heap.end;
  for (const Pin& pin : pins)
    if (counted.insert(pin.heap.memory.get()).second) total += pin.heap.end;
  return total;
}

void Storage::allocate(const Layout& layout, Stream& stream) {
  constexpr Offset most_spare_bytes = 16 << 20;
  const Offset spare = least_spare_bytes + std::min(layout.end / 16, most_spare_bytes);
  // A small heap shares the root's allocation, where it stays behind if it is outgrown.
  constexpr Offset most_shared_bytes = 128 << 10;
  if (layout.end - layout.heap_begin <= most_shared_bytes) {
    root = allocate_for(layout, stream, "theca::mirror", layout.end + spare);
    heap = {{root, root.get() + layout.heap_begin}, layout.end + spare};
    return;
  }
  heap = allocate_heap(layout, stream, spare);
  root = allocate_for(layout, stream, "theca::mirror_root", layout.heap_begin);
}

}  // namespace theca::detail
