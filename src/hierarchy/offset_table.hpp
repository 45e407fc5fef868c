#pragma once

#include <theca/core/bisect.hpp>

#include <bit>
#include <cstddef>

#include "core/threads.hpp"
#include "hierarchy/block.hpp"
#include "hierarchy/buffer.hpp"

namespace theca::detail {

/// The block at each of some evenly spaced offsets, which leaves only a few to search.
class OffsetTable {
 public:
  bool empty() const { return starts_.size() == 0; }

  void build(const Buffer<Block>& blocks, Offset end) {
    shift_ = std::bit_width(blocks_an_entry * end / blocks.size() / 2);
    Buffer<Index> starts;
    starts.resize(((end - 1) >> shift_) + 1);
    for_each_stretch(0, starts.size(), 4096, [&](auto, std::size_t first, std::size_t last) {
      Index block = block_at(blocks, first << shift_);
      for (std::size_t i = first; i < last; ++i) {
        while (block + 1 < blocks.size() && blocks[block + 1].offset <= i << shift_) ++block;
        starts[i] = block;
      }
    });
    starts_ = std::move(starts);
  }

  /// The last block that starts at or before `offset`. Blocks may have been added since `build`.
  Index block_at(const Buffer<Block>& blocks, Offset offset) const {
    const std::size_t entry = offset >> shift_;
    const Index first = empty() ? 0 : start_at(offset);
    const Index last = entry + 1 < starts_.size() ? starts_[entry + 1] + 1 : blocks.size();
    return bisect(first + 1, last, [&](Index i) { return blocks[i].offset <= offset; }) - 1;
  }

  /// The two steps of `block_at`, in a table that has been built.
  [[gnu::always_inline]] void prefetch_entry(Offset offset) const { prefetch(&start_at(offset)); }
  [[gnu::always_inline]] void prefetch_blocks(const Buffer<Block>& blocks, Offset offset) const {
    for (std::size_t i = 0; i <= 2 * blocks_an_entry; i += 2)
      prefetch(&blocks[start_at(offset)], i * sizeof(Block));
  }

 private:
  static constexpr std::size_t blocks_an_entry = 4;

  const Index& start_at(Offset offset) const {
    return starts_[std::min<std::size_t>(offset >> shift_, starts_.size() - 1)];
  }

  Buffer<Index> starts_;
  int shift_ = 0;
};

}  // namespace theca::detail
