#include "hierarchy/walk.hpp"

#include <queue>

#include "hierarchy/reading.hpp"
#include "hierarchy/sequence.hpp"

namespace theca::detail {
namespace {

/// What one task finds in one step.
struct Found {
  std::vector<Interval> children, aliased;
  std::vector<Site> changed;
};

void step(const Layout& layout, Interval offsets, Source source, const IntervalSet& seen,
          Found& found) {
  if (!layout.has_slots_in(offsets)) return;
  layout.for_each_piece(offsets, [&](const Piece& piece) {
    if (source == Source::host && piece.block + 8 < layout.blocks.size())
      __builtin_prefetch(layout.blocks[piece.block + 8].host);
    layout.for_each_site(piece, [&](const Site& site) {
      if (source == Source::host && !is_unchanged(layout, site))
        return found.changed.push_back(site);
      const Block& edge = layout.blocks[site.edge];
      if (!edge.vacated) append(found.children, layout.extent(site.edge));
      if (edge.kind != Kind::alias) return;
      const Interval elements = layout.aliased(edge);
      if (!seen.contains(elements)) append(found.aliased, elements);
    });
  });
}

}  // namespace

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
      step(layout, offsets, source, reach.region, found[task]);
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
  std::sort(changed.begin(), changed.end(), [](auto& a, auto& b) { return a.edge < b.edge; });
  changed.erase(std::unique(changed.begin(), changed.end(),
                            [](auto& a, auto& b) { return a.edge == b.edge; }),
                changed.end());
  return reach;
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
      if (is_unchanged(layout, site)) continue;
      stale.changed.push_back(site);
    }
    stale.region.insert(layout.extent(block));
  }
  return stale;
}

}  // namespace theca::detail
