#include <theca/ragged/row_blocks.hpp>

#include <algorithm>
#include <chrono>

namespace theca::detail {
namespace row_blocks {

/// A CPU learns the branches of fewer rows and elements, if it meets them again and again.
constexpr std::size_t least_steps = 1 << 15;
/// Longer rows wait for memory rather than for their branches.
constexpr std::size_t most_bytes_a_row = 256;
/// The blocks from the start of one trial to that of the next.
constexpr std::size_t period = 128;

std::int64_t now() { return std::chrono::steady_clock::now().time_since_epoch().count(); }

}  // namespace row_blocks

RowBlocks::RowBlocks(const std::size_t* offsets, std::size_t first_row, std::size_t end_row,
                     const Touched& touched, OrderTrials& trials)
    : first(first_row),
      end(first_row),
      offsets_(offsets),
      end_row_(end_row),
      touched_(touched),
      trials_(trials),
      may_group_(touched[0].data && end_row >= first_row + std::size_t{2} * block_rows) {
  if (!may_group_) return;
  const std::size_t rows = end_row - first_row, elements = offsets[end_row] - offsets[first_row];
  const std::size_t length = elements / rows;
  const std::size_t bytes = length * std::max(touched[0].entry_bytes, touched[1].entry_bytes);
  may_group_ = rows + elements >= row_blocks::least_steps && length < groups &&
               bytes <= row_blocks::most_bytes_a_row;
}

bool RowBlocks::advance() {
  if (timed_)
    *timed_ = static_cast<float>(row_blocks::now() - started_) /
              static_cast<float>(end - first + offsets_[end] - offsets_[first]);
  timed_ = nullptr;
  if (end >= end_row_) return false;
  first = end;
  end = end_row_;
  if (!may_group_) return true;

  auto& [turn, times] = trials_;
  std::size_t blocks = 1;
  if (turn < OrderTrials::blocks && end_row_ - first >= block_rows) {
    is_grouped = turn >= OrderTrials::blocks / 2;
    timed_ = &times[turn];
    started_ = row_blocks::now();
  } else {
    is_grouped = std::min(times[2], times[3]) < std::min(times[0], times[1]);
    if (turn < OrderTrials::blocks)
      blocks = 0;  // the rest is too short to be timed
    else if (!is_grouped)
      blocks = std::min(row_blocks::period - turn, ceil_div(end_row_ - first, block_rows));
  }
  if (blocks > 0) end = std::min(first + blocks * block_rows, end_row_);
  turn = (turn + blocks) % row_blocks::period;
  if (is_grouped) group();
  return true;
}

RowBlocks::Fetch RowBlocks::fetch(std::size_t array) const {
  const auto [data, entry_bytes] = touched_[array];
  const std::size_t elements = offsets_[std::min(end + block_rows, end_row_)] - offsets_[end];
  return {data, offsets_[end] * entry_bytes,
          std::min(ceil_div(elements * entry_bytes, block_rows), row_blocks::most_bytes_a_row)};
}

void RowBlocks::group() {
  const std::size_t* const offsets = offsets_ + first;
  std::fill_n(heads, groups, block_rows);
  for (std::size_t i = end - first; i-- > 0;) {
    std::uint16_t& head = heads[std::min<std::size_t>(offsets[i + 1] - offsets[i], groups - 1)];
    next[i] = head;
    head = static_cast<std::uint16_t>(i);
  }
}

}  // namespace theca::detail
