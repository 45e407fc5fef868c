#pragma once

#include <theca/core/finalize.hpp>
#include <theca/hierarchy/held.hpp>
#include <theca/hierarchy/stream.hpp>

#include <cstddef>
#include <map>
#include <memory>
#include <vector>

#include "hierarchy/address_map.hpp"
#include "hierarchy/layout.hpp"

namespace theca::detail {

/// The members that manage their own memory, by the offset of their slot.
struct HeldMembers {
  using BySlot = std::map<Offset, std::unique_ptr<Held>>;
  using Retired = std::multimap<Offset, std::unique_ptr<Held>>;
  BySlot views, duals;

  /// Takes a reference to the member that a handle block names, and puts it in the block.
  static std::unique_ptr<Held> take(const Layout& layout, Block& handle, const Site& site,
                                    const Stream& stream);
  /// Takes all of a new layout's.
  static HeldMembers of(Layout& layout, const Stream& stream);

  void add(Offset slot, std::unique_ptr<Held> held) {
    BySlot& members = held->is_dual() ? duals : views;
    members[slot] = std::move(held);
  }
  /// Moves those within `slots` to `retired`.
  void retire(Interval slots, Retired& retired) noexcept;
};

/// Even the smallest mirror has this much room to grow into.
inline constexpr Offset least_spare_bytes = 4096;

std::shared_ptr<std::byte> allocate_aligned(Stream& stream, const char* label, Offset bytes,
                                            Offset alignment);
/// Throws, naming the largest member, if there is no memory.
std::shared_ptr<std::byte> allocate_for(const Layout& layout, Stream& stream, const char* label,
                                        Offset bytes);
Heap allocate_heap(const Layout& layout, Stream& stream, Offset spare);

/// What a handle keeps alive.
struct Storage {
  HeldMembers held;
  /// Members that the host has dropped, but that the device half may still name.
  HeldMembers::Retired retired;
  Heap heap;
  std::vector<Pin> pins;
  /// With the heap, it is freed first, which waits for the kernels that use the rest.
  std::shared_ptr<std::byte> root;

  AtFinalize release{[this] {
    root.reset();
    heap = {};
    pins.clear();
    retired.clear();
    held = {};
  }};

  /// Makes the root and the first heap.
  void allocate(const Layout& layout, Stream& stream);

  AddressMap addresses(const Layout& layout) const {
    return {root.get(), heap.memory.get(), layout.heap_begin, pins};
  }
  /// The heap that has the byte at `offset`.
  const Heap& heap_at(Offset offset) const {
    const Pin* const pin = pin_at(pins, offset);
    return pin ? pin->heap : heap;
  }
  /// With the earlier heaps that pins keep.
  Offset bytes() const;
};

}  // namespace theca::detail
