#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>

#include "hierarchy/interval.hpp"

namespace theca::detail {

/// All of a device half but the root.
struct Heap {
  std::shared_ptr<std::byte> memory;
  Offset end = 0;  // the first offset that it has no room for
};

/// An array that has stayed behind in an earlier heap, since there are Views of it.
struct Pin {
  Interval offsets;
  std::byte* address = nullptr;
  Heap heap;
};

/// Of some pins in order, those that end after `offset`.
[[gnu::noinline]] inline std::span<const Pin> pins_after(std::span<const Pin> pins, Offset offset) {
  const auto ends_before = [=](const Pin& pin) { return pin.offsets.end <= offset; };
  return {std::partition_point(pins.begin(), pins.end(), ends_before), pins.end()};
}

/// The one that has the byte at `offset`, or null.
inline const Pin* pin_at(std::span<const Pin> pins, Offset offset) {
  if (pins.empty()) [[likely]]
    return nullptr;
  const std::span<const Pin> later = pins_after(pins, offset);
  return !later.empty() && later[0].offsets.begin <= offset ? later.data() : nullptr;
}

/// From offsets to device addresses. The root never moves, so handles stay right when the rest
/// does.
struct AddressMap {
  std::byte* root;
  std::byte* heap;
  Offset heap_begin;
  std::span<const Pin> pins = {};  // in order

  std::byte* operator()(Offset offset) const {
    if (const Pin* pin = pin_at(pins, offset)) [[unlikely]]
      return pin->address + (offset - pin->offsets.begin);
    return offset < heap_begin ? root + offset : heap + (offset - heap_begin);
  }

  /// Calls `f` with the stretches of `region` that are contiguous on the device.
  template <class F>
  void for_each_stretch(std::span<const Interval> region, const F& f) const {
    for (Interval rest : region) {
      const auto cut_at = [&](Offset cut) {
        if (rest.begin < cut && cut < rest.end) f(Interval{std::exchange(rest.begin, cut), cut});
      };
      if (heap != root + heap_begin) cut_at(heap_begin);
      for (const Pin& pin : pins.empty() ? pins : pins_after(pins, rest.begin)) {
        if (pin.offsets.begin >= rest.end) break;
        cut_at(pin.offsets.begin);
        cut_at(pin.offsets.end);
      }
      if (!rest.empty()) f(rest);
    }
  }
};

}  // namespace theca::detail
