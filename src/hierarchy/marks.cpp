#include "hierarchy/marks.hpp"

#include <theca/core/error.hpp>

#include "hierarchy/walk.hpp"

namespace theca::detail {

void fail_conflict(const Layout& layout, Side side, Offset offset) {
  fail(layout.path_at(offset), " cannot be modified on the ", name_of(side), " while the ",
       name_of(opposite(side)), " has changes to it",
       side == Side::host ? ", by a mark or by a kernel that took a writable handle" : "",
       ". Call sync_", name_of(side), "() first, or mark parts that do not overlap.");
}

void Marks::add(const Layout& layout, Side side, Interval part) {
  if (part.contains(layout.root())) return add(layout, side, part, {{{0, layout.end}}});
  add(layout, side, part, reach_in_layout(layout, IntervalSet(part), reached(side)).list());
}

void Marks::add(const Layout& layout, Side side, const Piece& part) {
  bool leads_on = false;
  part.for_each_column([&](const Column&) { leads_on = true; });
  if (leads_on)
    add(layout, side, part.offsets());
  else
    add(layout, side, part.offsets(), {{part.offsets()}});
}

void Marks::add(const Layout& layout, Side side, Interval part, std::span<const Interval> region) {
  for (const Interval offsets : region)
    if (const auto common = reached(opposite(side)).first_common(offsets))
      fail_conflict(layout, side, *common);
  extend(side).make_room_for(region);
  sync_.marked(side).insert(part);
  extend(side).insert_in_room(region);
}

void Marks::note_launches(const Layout& layout) {
  const IntervalSet& launched = sync_.launched(Side::device);
  if (launched.empty() || launches_noted_ == sync_.launches(Side::device)) return;
  const auto add_whole = [](IntervalSet& to, const IntervalSet& more) {
    const std::vector<Interval> intervals = more.list();
    to.make_room_for(intervals);
    to.insert_in_room(intervals);
  };
  add_whole(launch_reach_, reach_in_layout(layout, launched, launch_reach_));
  IntervalSet more = launch_reach_;
  more.erase(reached(Side::host));
  add_whole(extend(Side::device), more);
  launches_noted_ = sync_.launches(Side::device);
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
  extend(side).clear();
  if (side == Side::device) launch_reach_.clear();
}

void Marks::drop(const IntervalSet& gone, const IntervalSet& successors,
                 const std::function<IntervalSet(const IntervalSet&)>& find_again) {
  launch_reach_.clear();
  sync_.marked(Side::host).erase(gone);
  extend(Side::host).erase(gone);
  sync_.edit_handles(Side::device, [&](IntervalSet& parts) {
    if (!parts.first_common(gone)) return;
    const IntervalSet again = find_again(parts & gone);
    parts.erase(gone);
    parts.insert(successors);
    parts.insert(again);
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
  extend(Side::device)
      .insert(walk(layout, sync_.launched(Side::device), Source::layout, parts(Side::host)).region);
}

}  // namespace theca::detail
