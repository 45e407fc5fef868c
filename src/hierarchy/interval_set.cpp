#include "hierarchy/interval_set.hpp"

#include <theca/core/bisect.hpp>

#include <iterator>
#include <utility>

namespace theca::detail {
namespace {

constexpr std::size_t full_chunk = 128;

}  // namespace

IntervalSet::Iterator IntervalSet::search(Offset offset) const {
  const std::size_t found = bisect(std::size_t{0}, earlier_.size(),
                                   [&](std::size_t i) { return earlier_[i].back().end < offset; });
  const Chunk& some = chunk(found);
  return {this, found,
          bisect(std::size_t{0}, some.size(), [&](std::size_t i) { return some[i].end < offset; })};
}

IntervalSet::Iterator IntervalSet::place_for(Offset offset) {
  const Iterator at = first_reaching(offset);
  if (chunk(at.chunk).size() < full_chunk) return at;
  split(at.chunk);
  return first_reaching(offset);
}

void IntervalSet::split(std::size_t full) {
  constexpr std::size_t half = full_chunk / 2;
  std::vector<Chunk> fronts;
  for (auto at = chunk(full).begin(); chunk(full).end() - at >= 2 * std::ptrdiff_t{half};
       at += half)
    fronts.emplace_back(at, at + half);
  earlier_.insert(earlier_.begin() + full, std::make_move_iterator(fronts.begin()),
                  std::make_move_iterator(fronts.end()));
  Chunk& rest = chunk(full + fronts.size());
  rest.erase(rest.begin(), rest.begin() + fronts.size() * half);
}

void IntervalSet::remove(Iterator first, Iterator last) {
  const bool in_one = first.chunk == last.chunk;
  Chunk& back = chunk(last.chunk);
  back.erase(back.begin() + (in_one ? first.index : 0), back.begin() + last.index);
  if (!in_one) {
    chunk(first.chunk).resize(first.index);
    earlier_.erase(earlier_.begin() + first.chunk + (first.index != 0),
                   earlier_.begin() + last.chunk);
  }
  if (!last_.empty() || earlier_.empty()) return;
  last_ = std::move(earlier_.back());
  earlier_.pop_back();
}

std::vector<Interval> IntervalSet::list() const {
  std::size_t size = last_.size();
  for (const Chunk& some : earlier_) size += some.size();
  std::vector<Interval> intervals;
  intervals.reserve(size);
  for (const Interval interval : *this) intervals.push_back(interval);
  return intervals;
}

void IntervalSet::clear() {
  earlier_.clear();
  last_.clear();
}

/// Intervals that join take the place of the last of them, so later ones keep their room.
void IntervalSet::insert_at(Iterator at, Interval interval) {
  if (at == end()) return last_.push_back(interval);
  if (interval.end < (*at).begin) {
    chunk(at.chunk).insert(chunk(at.chunk).begin() + at.index, interval);
    return;
  }
  Iterator last = at;
  for (Iterator next = at; ++next != end() && (*next).begin <= interval.end;) last = next;
  interval_at(last) = {std::min(interval.begin, (*at).begin), std::max(interval.end, (*last).end)};
  if (last != at) remove(at, last);
}

void IntervalSet::insert(Interval interval) {
  if (!interval.empty()) insert_at(place_for(interval.begin), interval);
}

void IntervalSet::insert(const IntervalSet& other) {
  for (const Interval interval : other) insert(interval);
}

void IntervalSet::make_room_for(std::span<const Interval> intervals) {
  std::size_t previous = 0, needed = 0;
  for (const Interval interval : intervals) {
    // A chunk is split when it is first met, if at all, which leaves the earlier ones as they are.
    const std::size_t place = place_for(interval.begin).chunk;
    Chunk& some = chunk(place);
    needed = (place == previous && needed != 0 ? needed : some.size()) + 1;
    previous = place;
    if (needed > some.capacity()) some.reserve(2 * needed);
  }
}

void IntervalSet::insert_in_room(std::span<const Interval> intervals) noexcept {
  for (const Interval interval : intervals)
    if (!interval.empty()) insert_at(first_reaching(interval.begin), interval);
}

void IntervalSet::erase(Interval interval) {
  if (!intersects(interval)) return;
  Iterator first = first_reaching(interval.begin + 1);
  if (const Interval around = *first; around.begin < interval.begin && interval.end < around.end) {
    first = place_for(interval.begin + 1);
    Chunk& some = chunk(first.chunk);
    some.insert(some.begin() + first.index, {around.begin, interval.begin});
    some[first.index + 1].begin = interval.end;
    return;
  }
  if ((*first).begin < interval.begin) {
    interval_at(first).end = interval.begin;
    ++first;
  }
  const Iterator last = first_reaching(interval.end + 1);
  if (last != end()) interval_at(last).begin = std::max((*last).begin, interval.end);
  remove(first, last);
}

void IntervalSet::erase(const IntervalSet& other) {
  if (empty()) return;
  for (const Interval interval : other) erase(interval);
}

IntervalSet IntervalSet::operator&(const IntervalSet& other) const {
  IntervalSet common = *this;
  for (const Interval interval : *this)
    other.for_each_gap(interval, [&](Interval gap) { common.erase(gap); });
  return common;
}

bool IntervalSet::contains(Interval interval) const {
  const Iterator at = first_reaching(interval.begin + 1);
  return at != end() && (*at).contains(interval);
}

std::optional<Offset> IntervalSet::first_common(const IntervalSet& other) const {
  const auto size = [](const IntervalSet& set) {
    return std::pair(set.earlier_.size(), set.last_.size());
  };
  if (size(other) > size(*this)) return other.first_common(*this);
  for (const Interval interval : other)
    if (const auto common = first_common(interval)) return common;
  return std::nullopt;
}

}  // namespace theca::detail
