#include "hierarchy/walk.hpp"

#include <queue>

#include "hierarchy/reading.hpp"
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
void for_each_edge_run(const Layout& layout, const Piece& piece, const F& f) {
  const Block& block = layout.blocks[piece.block];
  const Type& type = layout.type_of(block);
  const Offset size = type.size;
  const auto edge_at = [&](Offset element) {
    return static_cast<Index>(block.first_child + element / size * type.slots.size());
  };
  if (piece.bytes.size() == block.bytes) return f(block.first_child, edge_at(block.bytes));
  const auto singly = [&](Interval bytes) {
    if (!bytes.empty())
      layout.for_each_site({piece.block, bytes},
                           [&](const Site& site) { f(site.edge, site.edge + 1); });
  };
  const Interval whole{ceil_div(piece.bytes.begin, size) * size, piece.bytes.end / size * size};
  if (whole.empty()) return singly(piece.bytes);
  singly({piece.bytes.begin, whole.begin});
  f(edge_at(whole.begin), edge_at(whole.end));
  singly({whole.end, piece.bytes.end});
}

void step(const Layout& layout, const Piece& piece, Source source, const IntervalSet& seen,
          Found& found) {
  const Block* const blocks = layout.blocks.begin();
  const std::size_t changed_before = found.changed.size();
  if (source == Source::host) {
    layout.prefetch_ahead_of(piece.block);
    layout.for_each_column(piece, [&](const Column& column) {
      read_column(layout, column, [blocks, &found](const Site& site, const Target& now) {
        if (!is_unchanged(blocks[site.edge], now)) found.changed.push_back(site);
      });
    });
  }
  const auto changed = std::span(found.changed).subspan(changed_before);
  std::sort(changed.begin(), changed.end(), by_edge);

  for_each_edge_run(layout, piece, [&](Index first, Index last) {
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
  Reach reach;
  std::vector<Interval> wave, next;
  const auto enter = [&](Interval interval) {
    excluded.for_each_gap(interval, [&](Interval allowed) {
      reach.region.for_each_gap(allowed, [&](Interval fresh) { append(next, fresh); });
      reach.region.insert(allowed);
    });
  };
  for (const Interval root : roots.list()) enter(root);

  std::vector<Found> found;
  while (!next.empty()) {
    wave.swap(next);
    next.clear();
    const Sequence sequence(wave);
    found.assign(sequence.tasks(), {});
    sequence.in_parallel([&](std::size_t task, Interval offsets) {
      if (!layout.has_slots_in(offsets)) return;
      layout.for_each_piece(offsets, [&](const Piece& piece) {
        if (!layout.type_of(layout.blocks[piece.block]).slots.empty())
          step(layout, piece, source, reach.region, found[task]);
      });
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

Reach check_ancestors(const Layout& layout, const IntervalSet& parts) {
  std::priority_queue<Index> waiting;
  for (const Interval part : parts.list())
    layout.for_each_piece(part, [&](const Piece& piece) { waiting.push(piece.block); });

  // A block comes after the one that holds its slot.
  std::vector<std::pair<Index, Site>> upwards;
  while (!waiting.empty() && waiting.top() != 0) {
    const Index block = waiting.top();
    waiting.pop();
    if (!upwards.empty() && upwards.back().first == block) continue;
    waiting.push(upwards.emplace_back(block, layout.site_of(block)).second.parent);
  }

  Reach stale;
  for (auto at = upwards.rbegin(); at != upwards.rend(); ++at) {
    const auto& [block, site] = *at;
    if (!stale.region.intersects(layout.extent(site.parent))) {
      if (is_unchanged(layout.blocks[site.edge], read_slot(layout, site))) continue;
      stale.changed.push_back(site);
    }
    stale.region.insert(layout.extent(block));
  }
  return stale;
}

}  // namespace theca::detail
