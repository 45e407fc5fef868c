#pragma once

#include <theca/core/bits.hpp>
#include <theca/core/tile.hpp>
#include <theca/dict/build/bin_sort.hpp>
#include <theca/dict/build/records.hpp>
#include <theca/dict/build/split.hpp>

namespace theca::detail {

/// What `LeafOrder` is to a GPU's team, for a CPU's thread.
template <class Team, class Word>
class LeafOrderByThread {
  static constexpr unsigned most_bits = 13;

 public:
  using Scratch = BinSort<Word, tile_size, 1U << most_bits>;

  LeafOrderByThread(const Team&, Scratch& sort, const Leaf& leaf, const Record<Word>* records)
      : sorted_(sort.sorted), count_(leaf.range.count) {
    const unsigned skipped = leaf.shared_bits, bits = min_of(+most_bits, 65 - countl_zero(count_));
    sort.run(count_, RecordsAt<Word>{records}, 1U << bits,
             [=](Word code) { return digit_of(code, skipped, bits); });
  }

  /// To spare a branch, `on_group` also gets wrong calls, for numbers below the count of records.
  /// The last call for each group is the right one.
  template <class OnPayload, class OnGroup>
  unsigned visit(const OnPayload& on_payload, const OnGroup& on_group) const {
    unsigned groups = 0;
    Word prior = ~sorted_[0].code;
    for (unsigned i = 0; i < count_; ++i) {
      const auto [code, payload] = sorted_[i];
      on_payload(i, payload);
      on_group(groups, code, i);
      groups += code != prior;
      prior = code;
    }
    return groups;
  }

 private:
  const Record<Word>* sorted_;
  unsigned count_;
};

}  // namespace theca::detail
