#pragma once
// How a CPU thread goes through whole rows.
//
// A CPU mispredicts the end of each loop over a short row of uneven length, which takes longer than
// the loop. Taking a block of rows grouped by length avoids that, but costs more than it saves if
// the lengths follow a pattern, or if the work reads memory that cannot be fetched early. So each
// loop times both orders now and then, and keeps to the quicker.

#include <theca/core/bits.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace theca::detail {

/// An array that has an entry for each element of some rows.
struct ElementArray {
  ElementArray() = default;
  template <class T>
  ElementArray(const T* first) : data(first), entry_bytes(sizeof(T)) {}

  const void* data = nullptr;
  std::size_t entry_bytes = 0;
};

/// The arrays that a loop over rows reads and writes, as far as they are known. A loop that names
/// none keeps its rows in order, as one must whose callback may have side effects.
using Touched = std::array<ElementArray, 2>;

/// What one thread has found out about one loop.
struct OrderTrials {
  /// Two blocks in order and two grouped, since the first of each may find the caches cold.
  static constexpr unsigned blocks = 4;
  unsigned turn = 0;
  float times[blocks] = {};
};

/// Cuts the rows [first_row, end_row) into blocks, and chooses the order within each.
///
///     for (RowBlocks block(offsets, 0, rows, {values}, trials); block.advance();) ...
class RowBlocks {
 public:
  static constexpr std::uint16_t block_rows = 512, groups = 64;

  /// Asks for the part of an array that the next block has, a row's share at a time.
  struct Fetch {
    const void* array;
    std::size_t at, step;

    [[gnu::always_inline]] void operator()() {
      for (std::size_t line = 0; line < step; line += 64) prefetch(array, at + line);
      at += step;
    }
  };

  RowBlocks(const std::size_t* offsets, std::size_t first_row, std::size_t end_row,
            const Touched& touched, OrderTrials& trials);

  /// Moves on to the next block, if there is one.
  bool advance();
  Fetch fetch(std::size_t array) const;

  std::size_t first, end;
  bool is_grouped = false;
  /// A list of rows for each length, counted from `first`. `block_rows` ends a list.
  std::uint16_t heads[groups], next[block_rows];

 private:
  void group();

  const std::size_t* offsets_;
  std::size_t end_row_;
  Touched touched_;
  OrderTrials& trials_;
  bool may_group_;
  float* timed_ = nullptr;
  std::int64_t started_ = 0;
};

/// Calls `task.whole_row(row, first element, length)` for each row in [first, end), in any order.
template <class Task>
void for_rows(const std::size_t* offsets, std::size_t first, std::size_t end,
              const Touched& touched, const Task& given) {
  // A copy cannot be changed by what it stores, and so stays in registers.
  const std::conditional_t<std::is_trivially_copyable_v<Task>, Task, const Task&> task = given;
  thread_local OrderTrials trials;
  for (RowBlocks block(offsets, first, end, touched, trials); block.advance();) {
    const std::size_t first_row = block.first, end_row = block.end;
    if (block.is_grouped) {
      RowBlocks::Fetch one = block.fetch(0), other = block.fetch(1);
      for (const std::uint16_t head : block.heads)
        for (std::size_t i = head; i != RowBlocks::block_rows; i = block.next[i]) {
          one();
          other();
          const std::size_t row = first_row + i;
          task.whole_row(row, offsets[row], offsets[row + 1] - offsets[row]);
        }
    } else {
      for (std::size_t row = first_row, begin = offsets[row]; row < end_row; ++row) {
        const std::size_t stop = offsets[row + 1];
        task.whole_row(row, begin, stop - begin);
        begin = stop;
      }
    }
  }
}

}  // namespace theca::detail
