#include "hierarchy/marks.hpp"

#include <theca/core/error.hpp>

#include "hierarchy/walk.hpp"

namespace theca::detail {

void fail_conflict(const Layout& layout, Side side, Offset offset) {
  fail(layout.path_at(offset), " cannot be modified on the ", name_of(side), " while the ",
       name_of(opposite(side)), " has changes to it. Call sync_", name_of(side),
       "() first, or mark parts that do not overlap.");
}

void Marks::add(const Layout& layout, Side side, Interval part) {
  IntervalSet parts(part), region = reach_in_layout(layout, parts, reached(side));
  require_apart(layout, side, region);
  sync_.marked(side).absorb(parts);
  extend(side).absorb(region);
}

void Marks::require_not_launched(const Layout& layout, Interval part) {
  const IntervalSet& launched = sync_.launched(Side::device);
  if (launched.empty()) return;
  if (launched_.launches != sync_.launches(Side::device)) {
    IntervalSet more = reach_in_layout(layout, launched, launched_.region);
    launched_.region.absorb(more);
    launched_.launches = sync_.launches(Side::device);
  }
  const IntervalSet region = reach_in_layout(layout, IntervalSet(part), reached(Side::host));
  require_apart(layout, Side::host, region);
  if (const auto common = region.first_common(launched_.region))
    fail(layout.path_at(*common), " cannot be modified on the host while the device has changes ",
         "to it: a kernel has taken a writable handle to it since the last sync_host(). Call ",
         "sync_host() first, or give kernels that only read a handle from view_device().");
}

void Marks::give_to_host(Interval bytes) {
  sync_.marked(Side::host).insert(bytes);
  extend(Side::host).insert(bytes);
  extend(Side::device).erase(bytes);
}

void Marks::require_apart(const Layout& layout, Side side, const IntervalSet& region) const {
  if (const auto common = region.first_common(reached(opposite(side))))
    fail_conflict(layout, side, *common);
}

void Marks::clear(Side side) {
  sync_.clear(side);
  extend(side) = {};
  if (side == Side::device) launched_ = {};
}

void Marks::drop(const IntervalSet& gone, const IntervalSet& successors) {
  launched_ = {};
  sync_.marked(Side::host).erase(gone);
  extend(Side::host).erase(gone);
  sync_.edit_handles(Side::device, [&](IntervalSet& parts) {
    if (!parts.first_common(gone)) return;
    parts.insert(successors);
    parts.erase(gone);
  });
}

void Marks::extend_host(const IntervalSet& released, Interval added) {
  sync_.marked(Side::host).insert(released);
  extend(Side::host).insert(added);
}

void Marks::relocate(const Layout& layout, const Relocation& relocation,
                     const IntervalSet& changed) {
  const auto translate = [&](IntervalSet& parts) { parts = relocation.translate(parts); };
  const IntervalSet changed_now = relocation.translate(changed);
  translate(sync_.marked(Side::host));
  sync_.marked(Side::host).insert(changed_now);
  extend(Side::host) = walk(layout, parts(Side::host), Source::layout).region;

  translate(sync_.marked(Side::device));
  extend(Side::device) = walk(layout, parts(Side::device), Source::layout, changed_now).region;
  sync_.edit_handles(Side::device, translate);
}

}  // namespace theca::detail
