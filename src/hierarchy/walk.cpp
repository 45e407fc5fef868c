#include "hierarchy/walk.hpp"

#include "hierarchy/sequence.hpp"

namespace theca::detail {
namespace {

/// What one task finds in one step.
struct alignas(64) Found {
  std::vector<Interval> children, aliased;
  std::vector<Site> changed;
};

constexpr auto by_edge = [](const Site& a, const Site& b) { return a.edge < b.edge; };

/// Calls `f(first, last)` with runs of the blocks whose slots a piece touches.
template <class F>
void for_each_edge_run(const Piece& piece, const F& f) {
  const Offset size = piece.type->size;
  const auto edge_at = [&](Offset element) {
    return static_cast<Index>(piece.owner->first_child + element / size * piece.type->slots.size());
  };
  if (piece.is_whole) return f(piece.owner->first_child, edge_at(piece.bytes.end));
  const auto singly = [&](Interval bytes) {
    if (!bytes.empty())
      piece.with(bytes).for_each_site([&](const Site& site) { f(site.edge, site.edge + 1); });
  };
  const Interval whole{ceil_div(piece.bytes.begin, size) * size, piece.bytes.end / size * size};
  if (whole.empty()) return singly(piece.bytes);
  singly({piece.bytes.begin, whole.begin});
  f(edge_at(whole.begin), edge_at(whole.end));
  singly({whole.end, piece.bytes.end});
}

/// The same for some offsets. In a tree, the children of the blocks inside them are one run.
template <class F>
void for_each_edge_run(const Layout& layout, Interval offsets, const F& f) {
  const auto by_piece = [&](Interval some) {
    layout.for_each_piece(some, [&](const Piece& piece) {
      if (piece.has_slots()) for_each_edge_run(piece, f);
    });
  };
  if (offsets.size() < 1024 || !layout.references.empty()) return by_piece(offsets);
  const Index first = layout.block_at(offsets.begin), last = layout.block_at(offsets.end - 1);
  if (first == last) return by_piece(offsets);
  const Block &inside = layout.blocks[first + 1], &after = layout.blocks[last];
  by_piece({offsets.begin, inside.offset});
  if (inside.first_child != after.first_child) f(inside.first_child, after.first_child);
  by_piece({after.offset, offsets.end});
}

void step(const Layout& layout, Interval offsets, Source source, const IntervalSet& seen,
          Found& found) {
  const Block* const blocks = layout.blocks.begin();
  const std::size_t changed_before = found.changed.size();
  if (source == Source::host) find_changed(layout, offsets, false, found.changed);
  const auto changed = std::span(found.changed).subspan(changed_before);
  std::sort(changed.begin(), changed.end(), by_edge);

  for_each_edge_run(layout, offsets, [&](Index first, Index last) {
    if (changed.empty() && layout.references.empty())
      return append(found.children, {blocks[first].offset, layout.extent(last - 1).end});
    for (Index i = first; i < last; ++i) {
      if (std::binary_search(changed.begin(), changed.end(), Site{0, 0, nullptr, i}, by_edge))
        continue;
      if (!blocks[i].vacated) append(found.children, layout.extent(i));
      if (blocks[i].kind != Kind::alias) continue;
      const Interval elements = layout.aliased(blocks[i]);
      if (!seen.contains(elements)) append(found.aliased, elements);
    }
  });
}

}  // namespace

IntervalSet offsets_of(const Layout& layout, std::span<const Site> sites) {
  IntervalSet offsets;
  for (const Site& site : sites) offsets.insert(layout.offsets_of(site));
  return offsets;
}

Reach walk(const Layout& layout, const IntervalSet& roots, Source source,
           const IntervalSet& excluded) {
  // Bytes that are in use no more may be carried along, if they are few.
  if (excluded.empty() && roots.contains(layout.root()) && 8 * layout.dead_bytes <= layout.end &&
      source == Source::host && is_intact(layout))
    return {IntervalSet({0, layout.end}), {}};

  Reach reach;
  std::vector<Interval> wave, next;
  const auto enter = [&](Interval interval) {
    excluded.for_each_gap(interval, [&](Interval allowed) {
      reach.region.for_each_gap(allowed, [&](Interval fresh) { append(next, fresh); });
      reach.region.insert(allowed);
    });
  };
  for (const Interval root : roots) enter(root);

  std::vector<Found> found;
  while (!next.empty()) {
    wave.swap(next);
    next.clear();
    const Sequence sequence(wave);
    found.assign(sequence.tasks(), {});
    sequence.in_parallel([&](std::size_t task, Interval offsets) {
      const Interval holders = layout.with_slots(offsets);
      if (holders.empty()) return;
      layout.prefetch_after(offsets, wave);
      step(layout, holders, source, reach.region, found[task]);
    });
    for (const Found& some : found) {
      for (const Interval interval : some.children) enter(interval);
      reach.changed.insert(reach.changed.end(), some.changed.begin(), some.changed.end());
    }
    for (const Found& some : found)
      for (const Interval interval : some.aliased) enter(interval);
  }

  // A slot that two tasks share is found by both.
  std::vector<Site>& changed = reach.changed;
  std::sort(changed.begin(), changed.end(), by_edge);
  changed.erase(std::unique(changed.begin(), changed.end(),
                            [](auto& a, auto& b) { return a.edge == b.edge; }),
                changed.end());
  return reach;
}

IntervalSet reach_in_layout(const Layout& layout, const IntervalSet& roots,
                            const IntervalSet& excluded) {
  if (roots.contains(layout.root())) return IntervalSet({0, layout.end});
  return walk(layout, roots, Source::layout, excluded).region;
}

}  // namespace theca::detail
