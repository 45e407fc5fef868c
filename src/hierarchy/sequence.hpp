#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "core/align.hpp"
#include "core/threads.hpp"
#include "hierarchy/interval.hpp"

namespace theca::detail {

/// Intervals laid end to end, so that work on them can be cut into equal shares. A byte's position
/// is aligned like its offset, which lets a copy between the two use wide words.
class Sequence {
 public:
  static constexpr Offset word = 16;

  /// `spacing` is left between two intervals. It stands for the work of finding one.
  explicit Sequence(std::span<const Interval> intervals, Offset spacing = 2048)
      : intervals_(intervals) {
    ends_.reserve(intervals.size());
    for (const Interval& interval : intervals)
      ends_.push_back(size() + (ends_.empty() ? 0 : spacing) + (interval.begin - size()) % word +
                      interval.size());
  }

  Offset size() const { return ends_.empty() ? 0 : ends_.back(); }

  /// Calls `f(interval, position)` with what lies at `positions`.
  template <class F>
  void for_each(Interval positions, const F& f) const {
    std::size_t i = std::upper_bound(ends_.begin(), ends_.end(), positions.begin) - ends_.begin();
    for (; i < ends_.size(); ++i) {
      const Offset shift = intervals_[i].end - ends_[i];
      const Interval here = (intervals_[i] - shift) & positions;
      if (here.empty()) break;
      f(here + shift, here.begin);
    }
  }

  /// How many tasks `in_parallel` makes.
  std::size_t tasks() const { return ceil_div(size(), share()); }

  /// Calls `f(task, interval)` for all of it, on threads.
  template <class F>
  void in_parallel(const F& f) const {
    for_each_stretch(0, size(), share(), [&](std::size_t task, Offset begin, Offset end) {
      for_each({begin, end}, [&](Interval interval, Offset) { f(task, interval); });
    });
  }

 private:
  /// One thread copies a long array quickest in one piece.
  Offset share() const {
    constexpr Offset least = 64 << 10;
    return size() <= least ? least : align_up(size() / (host_threads() == 1 ? 1 : 1024) + 1, least);
  }

  std::span<const Interval> intervals_;
  std::vector<Offset> ends_;
};

}  // namespace theca::detail
