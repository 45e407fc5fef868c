#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "hierarchy/interval.hpp"

namespace theca::detail {

/// A set of bytes, kept as the fewest intervals. They lie in short sorted arrays, so that a pass
/// over them is quick, and so is an insertion anywhere.
class IntervalSet {
  using Chunk = std::vector<Interval>;

 public:
  /// Any change to the set invalidates it.
  struct Iterator {
    const IntervalSet* set;
    std::size_t chunk, index;

    Interval operator*() const { return set->chunk(chunk)[index]; }
    Iterator& operator++() {
      if (++index == set->chunk(chunk).size() && chunk < set->earlier_.size()) ++chunk, index = 0;
      return *this;
    }
    bool operator==(const Iterator&) const = default;
  };

  IntervalSet() = default;
  explicit IntervalSet(Interval interval) : last_(interval.empty() ? 0 : 1, interval) {}

  bool empty() const { return last_.empty(); }
  Iterator begin() const { return {this, 0, 0}; }
  Iterator end() const { return {this, earlier_.size(), last_.size()}; }
  /// Where the last interval ends, or 0.
  Offset end_offset() const { return empty() ? 0 : last_.back().end; }
  std::vector<Interval> list() const;

  /// Keeps its memory for the next intervals.
  void clear();
  /// Changes nothing if it throws.
  void insert(Interval interval);
  void insert(const IntervalSet& other);
  /// The two steps of inserting intervals that ascend and do not touch. Only the first can throw.
  void make_room_for(std::span<const Interval> intervals);
  void insert_in_room(std::span<const Interval> intervals) noexcept;
  void erase(Interval interval);
  void erase(const IntervalSet& other);

  IntervalSet operator&(const IntervalSet& other) const;
  bool contains(Interval interval) const;
  bool intersects(Interval interval) const { return first_common(interval).has_value(); }
  std::optional<Offset> first_common(const IntervalSet& other) const;
  std::optional<Offset> first_common(Interval interval) const {
    const Iterator at = first_reaching(interval.begin + 1);
    if (at == end() || (*at & interval).empty()) return std::nullopt;
    return (*at & interval).begin;
  }

  /// Calls `f` with each stretch of `interval` that is not in the set.
  template <class F>
  void for_each_gap(Interval interval, const F& f) const {
    for (Iterator at = first_reaching(interval.begin + 1); at != end(); ++at) {
      const Interval taken = *at;
      if (taken.begin >= interval.end) break;
      if (taken.begin > interval.begin) f(Interval{interval.begin, taken.begin});
      interval.begin = taken.end;
    }
    if (!interval.empty()) f(interval);
  }

 private:
  const Chunk& chunk(std::size_t i) const { return i < earlier_.size() ? earlier_[i] : last_; }
  Chunk& chunk(std::size_t i) { return i < earlier_.size() ? earlier_[i] : last_; }
  Interval& interval_at(Iterator at) { return chunk(at.chunk)[at.index]; }

  /// The first interval that ends at `offset` or later. Most searches are past the last one.
  Iterator first_reaching(Offset offset) const {
    return empty() || last_.back().end < offset ? end() : search(offset);
  }
  Iterator search(Offset offset) const;
  /// The same place, in a chunk that is not full.
  Iterator place_for(Offset offset);
  void split(std::size_t full);
  void insert_at(Iterator at, Interval interval);
  void remove(Iterator first, Iterator last);

  std::vector<Chunk> earlier_;  // none is empty
  Chunk last_;                  // is empty only if the set is
};

}  // namespace theca::detail
