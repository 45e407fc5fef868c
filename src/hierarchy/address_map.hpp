#pragma once

#include <cstddef>
#include <span>

#include "hierarchy/interval_set.hpp"

namespace theca::detail {

/// From offsets to device addresses. The root never moves, so handles stay right when the rest
/// does.
struct AddressMap {
  std::byte* root;
  std::byte* heap;
  Offset heap_begin;

  std::byte* operator()(Offset offset) const {
    return offset < heap_begin ? root + offset : heap + (offset - heap_begin);
  }

  /// Calls `f` with the stretches of `region` that are contiguous on the device.
  template <class F>
  void for_each_stretch(std::span<const Interval> region, const F& f) const {
    const Offset cut = heap == root + heap_begin ? 0 : heap_begin;
    for (const Interval offsets : region)
      for (const Interval half : {Interval{0, cut}, Interval{cut, offsets.end}})
        if (const Interval stretch = offsets & half; !stretch.empty()) f(stretch);
  }
};

}  // namespace theca::detail
