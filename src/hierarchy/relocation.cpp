#include "hierarchy/relocation.hpp"

#include "hierarchy/sequence.hpp"

namespace theca::detail {

/// Calls `f(new piece, old offset of its first byte)`.
template <class F>
void Relocation::for_each_counterpart(Interval offsets, const F& f) const {
  from_.for_each_piece(offsets, [&](const Piece& old) {
    const Block& block = from_.blocks[old.block];
    to_.for_each_at_host(old.bytes + block.address(), [&](const Piece& piece) {
      const std::uintptr_t address = to_.blocks[piece.block].address() + piece.bytes.begin;
      f(piece, block.offset + (address - block.address()));
    });
  });
}

IntervalSet Relocation::translate(const IntervalSet& offsets) const {
  IntervalSet translated;
  for (const Interval interval : offsets)
    for_each_counterpart(interval,
                         [&](const Piece& piece, Offset) { translated.insert(piece.offsets()); });
  return translated;
}

std::vector<Segment> Relocation::moves(const IntervalSet& kept, const IntervalSet& replaced,
                                       const AddressMap& old_addresses,
                                       const AddressMap& new_addresses) const {
  const std::vector<Interval> intervals = kept.list();
  if (intervals.empty()) return {};
  to_.build_index();
  const Sequence sequence(intervals);
  std::vector<std::vector<Segment>> found(sequence.tasks());
  sequence.in_parallel([&](std::size_t task, Interval offsets) {
    std::vector<Segment>& segments = found[task];
    for_each_counterpart(offsets, [&](const Piece& piece, Offset old_offset) {
      const Offset start = to_.blocks[piece.block].offset;
      piece.for_each_value_run([&](Interval run) {
        replaced.for_each_gap(run + start, [&](Interval place) {
          const Segment next{new_addresses(place.begin),
                             old_addresses(old_offset + (place.begin - start - piece.bytes.begin)),
                             place.size()};
          Segment* last = segments.empty() ? nullptr : &segments.back();
          if (last && last->to + last->bytes == next.to && last->from + last->bytes == next.from)
            last->bytes += next.bytes;
          else
            segments.push_back(next);
        });
      });
    });
  });
  std::vector<Segment> segments;
  for (const auto& some : found) segments.insert(segments.end(), some.begin(), some.end());
  return segments;
}

}  // namespace theca::detail
