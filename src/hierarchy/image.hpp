#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "hierarchy/address_map.hpp"
#include "hierarchy/layout.hpp"

namespace theca::detail {

/// Converts between the host hierarchy and the bytes of its device half. In each call `bytes`
/// holds the device half's `offsets`. Threads may work on different offsets at once.
class Image {
 public:
  /// `tagged` puts a type's tag in place of its vtable pointer.
  Image(const Layout& layout, AddressMap addresses, bool tagged)
      : layout_(layout), addresses_(addresses), tagged_(tagged) {}

  const Layout& layout() const { return layout_; }

  void pack(Interval offsets, std::byte* bytes) const;
  /// Writes the values that differ to the host, and nothing else.
  void unpack(Interval offsets, const std::byte* bytes) const;
  /// Throws if a kernel has changed a pointer or a length.
  void check_shape(Interval offsets, const std::byte* bytes) const;
  /// Throws if a value is not the host's.
  void check_values(Interval offsets, const std::byte* bytes) const;

 private:
  void pack_any(Interval offsets, std::byte* bytes) const;
  void check_lengths(Piece piece, const std::byte* bytes) const;

  const Layout& layout_;
  AddressMap addresses_;
  bool tagged_;
};

/// The stretches of `region` that `check_shape` needs to see.
std::vector<Interval> shape_of(const Layout& layout, std::span<const Interval> region);

}  // namespace theca::detail
