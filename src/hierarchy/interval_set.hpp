#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "core/align.hpp"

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

/// A set of bytes, kept as the fewest intervals.
class IntervalSet {
 public:
  IntervalSet() = default;
  explicit IntervalSet(Interval interval) { insert(interval); }

  bool empty() const { return ends_.empty(); }
  std::vector<Interval> list() const;

  void insert(Interval interval);
  void insert(const IntervalSet& other);
  /// Inserts all of `other`, which it empties. It allocates nothing.
  void absorb(IntervalSet& other) noexcept;
  void erase(Interval interval);
  void erase(const IntervalSet& other);

  IntervalSet operator&(const IntervalSet& other) const;
  bool contains(Interval interval) const;
  bool intersects(Interval interval) const { return first_common(interval).has_value(); }
  std::optional<Offset> first_common(Interval interval) const;
  std::optional<Offset> first_common(const IntervalSet& other) const;

  /// Calls `f` with each stretch of `interval` that is not in the set.
  template <class F>
  void for_each_gap(Interval interval, const F& f) const {
    for (auto at = first_ending_after(interval.begin);
         at != ends_.end() && at->first < interval.end; ++at) {
      if (at->first > interval.begin) f(Interval{interval.begin, at->first});
      interval.begin = at->second;
    }
    if (!interval.empty()) f(interval);
  }

 private:
  using Ends = std::map<Offset, Offset>;
  Ends::const_iterator first_ending_after(Offset offset) const;

  template <class Place>
  void insert(Interval interval, const Place& place);

  Ends ends_;  // by beginning
};

}  // namespace theca::detail
