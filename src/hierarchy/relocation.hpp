#pragma once
// Carries what the device holds from one Layout of a hierarchy to the next.

#include <theca/hierarchy/stream.hpp>

#include <vector>

#include "hierarchy/address_map.hpp"
#include "hierarchy/layout.hpp"

namespace theca::detail {

/// Bytes that have the same host address in both layouts are the same bytes.
class Relocation {
 public:
  Relocation(const Layout& from, const Layout& to) : from_(from), to_(to) {}

  IntervalSet translate(const IntervalSet& offsets) const;

  /// The copies that bring over the values in `kept`, but for those that land in `replaced`.
  std::vector<Segment> moves(const IntervalSet& kept, const IntervalSet& replaced,
                             const AddressMap& old_addresses,
                             const AddressMap& new_addresses) const;

 private:
  template <class F>
  void for_each_counterpart(Interval offsets, const F& f) const;

  const Layout& from_;
  const Layout& to_;
};

}  // namespace theca::detail
