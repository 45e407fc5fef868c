#include <theca/ragged/row_blocks.hpp>

#include <numeric>

#include "ragged/shapes.hpp"

namespace theca::test::row_blocks {

using detail::RowBlocks;

Lengths offsets_of(const Lengths& lengths) {
  Lengths offsets{0};
  std::partial_sum(lengths.begin(), lengths.end(), std::back_inserter(offsets));
  return offsets;
}

/// The share of the rows that come in grouped blocks.
double grouped_share(const Lengths& lengths, detail::OrderTrials trials) {
  const Lengths offsets = offsets_of(lengths);
  std::size_t grouped = 0;
  for (RowBlocks block(offsets.data(), 0, lengths.size(), {offsets.data()}, trials);
       block.advance();)
    if (block.is_grouped) grouped += block.end - block.first;
  return static_cast<double>(grouped) / static_cast<double>(lengths.size());
}

TEST(RowBlocks, KeepToTheQuickerOrder) {
  const Lengths many = random_lengths(30'000, 0, 9);
  const detail::OrderTrials quicker_grouped{4, {9, 2, 3, 1}}, quicker_in_order{4, {9, 2, 3, 3}};
  EXPECT_EQ(grouped_share(many, quicker_grouped), 1);
  EXPECT_EQ(grouped_share(many, quicker_in_order), 0);
  EXPECT_GT(grouped_share(many, {}), 0);
  EXPECT_EQ(grouped_share(random_lengths(2000, 0, 9), quicker_grouped), 0);
  EXPECT_EQ(grouped_share(random_lengths(2000, 100, 200), quicker_grouped), 0);
}

TEST(RowBlocks, StayInOrderForALoopThatNamesNoArray) {
  const Lengths offsets = offsets_of(random_lengths(30'000, 0, 9));
  detail::OrderTrials quicker_grouped{4, {9, 2, 3, 1}};
  for (RowBlocks block(offsets.data(), 0, offsets.size() - 1, {}, quicker_grouped);
       block.advance();)
    EXPECT_FALSE(block.is_grouped);
}

struct CountCalls {
  const std::size_t* offsets;
  int* calls;

  void whole_row(std::size_t row, std::size_t first, std::size_t length) const {
    calls[row] += first == offsets[row] && first + length == offsets[row + 1] ? 1 : 100;
  }
};

TEST(RowBlocks, GiveEachRowOnce) {
  Lengths lengths = random_lengths(70'000, 0, 70);
  lengths[1100] = 100'000;
  const Lengths offsets = offsets_of(lengths);
  for (const std::size_t end : {3, 4, 1100, 1539, 2000, 65'999, 70'000}) {
    std::vector<int> calls(lengths.size()), expected = calls;
    std::fill_n(expected.begin() + 3, end - 3, 1);
    detail::for_rows(offsets.data(), 3, end, {calls.data()},
                     CountCalls{offsets.data(), calls.data()});
    EXPECT_TRUE(calls == expected) << end;
  }
}

}  // namespace theca::test::row_blocks
