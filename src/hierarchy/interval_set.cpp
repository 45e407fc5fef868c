#include "hierarchy/interval_set.hpp"

namespace theca::detail {

IntervalSet::Ends::const_iterator IntervalSet::first_ending_after(Offset offset) const {
  const auto later = ends_.upper_bound(offset);
  return later != ends_.begin() && std::prev(later)->second > offset ? std::prev(later) : later;
}

std::vector<Interval> IntervalSet::list() const {
  std::vector<Interval> intervals;
  intervals.reserve(ends_.size());
  for (const auto& [begin, end] : ends_) intervals.push_back({begin, end});
  return intervals;
}

/// `place(hint)` adds the interval as a node of its own.
template <class Place>
void IntervalSet::insert(Interval interval, const Place& place) {
  if (interval.empty()) return;
  auto at = ends_.upper_bound(interval.begin);
  if (at != ends_.begin() && std::prev(at)->second >= interval.begin)
    --at;
  else
    at = place(at);
  at->second = std::max(at->second, interval.end);
  for (auto next = std::next(at); next != ends_.end() && next->first <= at->second;) {
    at->second = std::max(at->second, next->second);
    next = ends_.erase(next);
  }
}

void IntervalSet::insert(Interval interval) {
  insert(interval,
         [&](auto hint) { return ends_.emplace_hint(hint, interval.begin, interval.end); });
}

void IntervalSet::absorb(IntervalSet& other) noexcept {
  while (!other.empty()) {
    Ends::node_type node = other.ends_.extract(other.ends_.begin());
    insert({node.key(), node.mapped()},
           [&](auto hint) { return ends_.insert(hint, std::move(node)); });
  }
}

void IntervalSet::insert(const IntervalSet& other) {
  for (const auto& [begin, end] : other.ends_) insert({begin, end});
}

void IntervalSet::erase(Interval interval) {
  if (interval.empty()) return;
  for (auto at = first_ending_after(interval.begin);
       at != ends_.end() && at->first < interval.end;) {
    const auto [begin, end] = *at;
    if (end > interval.end) ends_.emplace(interval.end, end);
    if (begin < interval.begin) {
      ends_[begin] = interval.begin;
      ++at;
    } else {
      at = ends_.erase(at);
    }
  }
}

void IntervalSet::erase(const IntervalSet& other) {
  for (const auto& [begin, end] : other.ends_) erase({begin, end});
}

IntervalSet IntervalSet::operator&(const IntervalSet& other) const {
  IntervalSet common = *this;
  for (const auto& [begin, end] : ends_)
    other.for_each_gap({begin, end}, [&](Interval gap) { common.erase(gap); });
  return common;
}

bool IntervalSet::contains(Interval interval) const {
  const auto at = first_ending_after(interval.begin);
  return at != ends_.end() && Interval{at->first, at->second}.contains(interval);
}

std::optional<Offset> IntervalSet::first_common(Interval interval) const {
  const auto at = first_ending_after(interval.begin);
  if (at == ends_.end() || at->first >= interval.end || interval.empty()) return std::nullopt;
  return std::max(at->first, interval.begin);
}

std::optional<Offset> IntervalSet::first_common(const IntervalSet& other) const {
  if (other.ends_.size() > ends_.size()) return other.first_common(*this);
  for (const auto& [begin, end] : other.ends_)
    if (const auto common = first_common(Interval{begin, end})) return common;
  return std::nullopt;
}

}  // namespace theca::detail
