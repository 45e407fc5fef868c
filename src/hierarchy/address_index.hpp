#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "hierarchy/block.hpp"
#include "hierarchy/buffer.hpp"
#include "hierarchy/interval.hpp"

namespace theca::detail {

struct Layout;

/// Owners in the order of their host addresses.
class AddressIndex {
 public:
  struct Entry {
    std::uintptr_t address;
    Index block;
    std::uint32_t bytes;  // or the largest value, if they do not fit
  };

  AddressIndex() = default;
  /// Sorts the owners from block `first` on.
  AddressIndex(const Layout& layout, Index first);

  const Buffer<Entry>& entries() const { return entries_; }
  /// Whether any two owners share a byte.
  bool has_overlap(const Layout& layout) const;
  /// The entries of both, less those of blocks that are owners no more.
  static AddressIndex merged(const Layout& layout, const AddressIndex& a, const AddressIndex& b);

  /// Calls `f(block)` for all that overlap `addresses`, and at most one more.
  template <class F>
  void for_each_near(Interval addresses, const F& f) const {
    const Entry* at = last_up_to(addresses.begin);
    for (; at != entries_.end() && at->address < addresses.end; ++at) f(at->block);
  }

 private:
  static constexpr std::size_t fan_out = 32;

  /// The last entry that starts at or before `address`, or else the first.
  const Entry* last_up_to(std::uintptr_t address) const;
  void build_levels();

  Buffer<Entry> entries_;
  /// A search tree: each level has every 32nd address of the one before, the first of the entries.
  std::vector<std::vector<std::uintptr_t>> levels_;
};

}  // namespace theca::detail
