#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace theca::detail {

/// A place in a mirror's device half, in bytes from the root object.
using Offset = std::uint64_t;

struct Interval {
  Offset begin = 0, end = 0;

  Offset size() const { return end - begin; }
  bool empty() const { return end <= begin; }
  Interval operator+(Offset shift) const { return {begin + shift, end + shift}; }
  Interval operator-(Offset shift) const { return {begin - shift, end - shift}; }
  Interval operator&(Interval other) const {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }
  bool contains(Interval other) const { return begin <= other.begin && other.end <= end; }
};

/// Appends to a list, joining its last interval if that ends at most `gap` bytes before.
inline void append(std::vector<Interval>& list, Interval interval, Offset gap = 0) {
  if (interval.empty()) return;
  if (!list.empty() && interval.begin >= list.back().begin &&
      interval.begin <= list.back().end + gap)
    list.back().end = std::max(list.back().end, interval.end);
  else
    list.push_back(interval);
}

}  // namespace theca::detail
