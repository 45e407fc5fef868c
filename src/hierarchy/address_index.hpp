#pragma once

#include <cstddef>
#include <cstdint>

#include "hierarchy/block.hpp"
#include "hierarchy/buffer.hpp"
#include "hierarchy/directory.hpp"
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
    const Entry* at = entries_.begin() +
                      directory_.count_up_to(addresses.begin, entries_.size(),
                                             [this](std::size_t i) { return entries_[i].address; });
    if (at != entries_.begin()) --at;
    for (; at != entries_.end() && at->address < addresses.end; ++at) f(at->block);
  }

 private:
  void list_in_directory();

  Buffer<Entry> entries_;
  Directory directory_;
};

}  // namespace theca::detail
