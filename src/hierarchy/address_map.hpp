#pragma once

#include <cstddef>

#include "hierarchy/interval_set.hpp"

namespace theca::detail {

/// From offsets to device addresses. The root has an allocation of its own, which never moves, so
/// handles stay right when the rest does.
struct AddressMap {
  std::byte* root;
  std::byte* heap;
  Offset heap_begin;

  std::byte* operator()(Offset offset) const {
    return offset < heap_begin ? root + offset : heap + (offset - heap_begin);
  }

  /// Calls `f` with the stretches of `offsets` that are contiguous on the device.
  template <class F>
  void for_each_stretch(Interval offsets, const F& f) const {
    for (const Interval half : {Interval{0, heap_begin}, Interval{heap_begin, offsets.end}})
      if (const Interval stretch = offsets & half; !stretch.empty()) f(stretch);
  }
};

}  // namespace theca::detail
