#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "hierarchy/layout.hpp"

namespace theca::detail {

/// Follows host pointers breadth first, on threads, and appends what it finds to a Layout.
/// Two slots that lead to the very same elements get one owner, so it ends on any graph.
class Discovery {
 public:
  /// Sees each new owner before it is placed, and may make it an alias. Called from any thread.
  using Resolve = std::function<void(Index, Block&)>;

  Discovery(Layout& layout, Resolve resolve) : layout_(layout), resolve_(std::move(resolve)) {}

  /// Appends blocks that are among no block's children, then all that they lead to.
  void add_detached(std::span<const Block> seeds);

  /// Whether it made any alias of its own.
  bool found_twins() const { return found_twins_; }
  /// Whether any block `may_be_link`.
  bool found_links() const { return found_links_; }

 private:
  struct Totals {
    Offset bytes = 0, alignment = 1;
    std::size_t children = 0, sharable = 0;
    bool has_links = false;
  };

  void read(std::size_t first, std::size_t last);
  Totals measure(std::size_t first, std::size_t last);
  void settle(std::size_t last);
  void reserve_twins(std::size_t count);
  Index claim(Index block);
  bool may_have_twin(const Block& block) const;

  Layout& layout_;
  Resolve resolve_;
  std::size_t allotted_ = 0;  // blocks so far, counting the children not yet read
  Index unread_parents_ = 0;  // no earlier block has children that are yet to be read
  std::vector<Totals> totals_;
  Buffer<Index> twins_;  // a hash table of the owners that may have one
  std::size_t twin_count_ = 0;
  std::atomic<bool> found_twins_ = false;
  bool found_links_ = false;
};

}  // namespace theca::detail
