#include "hierarchy/marks.hpp"

#include <theca/core/error.hpp>

#include <optional>
#include <unordered_set>
#include <utility>
#include <vector>

#include "hierarchy/walk.hpp"

namespace theca::detail {
namespace {

/// The slots that stay, and through which some of what is `gone` belonged to the hierarchy.
IntervalSet slots_above(const Layout& layout, const IntervalSet& some, const IntervalSet& gone) {
  IntervalSet slots;
  std::unordered_set<Index> passed;
  for (const Interval offsets : some)
    layout.for_each_piece(offsets, [&](const Piece& piece) {
      for (Index block = piece.block; block != 0 && passed.insert(block).second;) {
        const Site site = layout.site_of(block);
        if (!gone.intersects(layout.offsets_of(site))) return slots.insert(layout.offsets_of(site));
        block = site.parent;
      }
    });
  return slots;
}

}  // namespace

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
  std::optional<Offset> in_vain;
  if (const IntervalSet& on_host = reached(Side::host); !on_host.empty())
    sync_.for_each_launch(Side::device, [&](const IntervalSet& parts) {
      bool is_covered = true;
      for (const Interval part : parts) is_covered = is_covered && on_host.contains(part);
      if (is_covered) in_vain = (*parts.begin()).begin;
    });

  IntervalSet& launched = sync_.new_launches(Side::device);
  if (launched.empty()) return;
  const IntervalSet reach = reach_in_layout(layout, launched, launch_reach_);
  IntervalSet more = reach;
  const IntervalSet on_host = reach & reached(Side::host);
  more.erase(on_host);
  host_had_some_ |= !on_host.empty();
  const std::vector<Interval> added = more.list();
  extend(Side::device).make_room_for(added);
  extend(Side::device).insert_in_room(added);
  launch_reach_.insert(reach);
  launched.clear();

  if (in_vain)
    fail("a kernel took a writable handle to ", layout.path_at(*in_vain), " while the host had ",
         "changes to all of it. Call sync_device() before using the handle. Syncing now keeps ",
         "the host's changes.");
}

void Marks::watch_view(const std::shared_ptr<Loan>& loan, Interval part) {
  viewed_.insert(part);
  watch(loan, part);
  loan->writes_unseen = true;
}

IntervalSet Marks::not_on_device(Interval bytes) const {
  IntervalSet free;
  reached(Side::device).for_each_gap(bytes, [&](Interval gap) { free.insert(gap); });
  if (viewed_.intersects(bytes))
    free.erase(IntervalSet(bytes) & viewed_ & sync_.written(Side::device));
  return free;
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
  if (std::exchange(host_had_some_, false) || side == Side::device) launch_reach_.clear();
}

void Marks::drop(const Layout& layout, const IntervalSet& gone,
                 const std::function<IntervalSet(const IntervalSet&)>& find_again) {
  launch_reach_.clear();
  sync_.marked(Side::host).erase(gone);
  extend(Side::host).erase(gone);
  const auto follow = [&](IntervalSet& parts, bool to_slots) {
    if (!parts.first_common(gone)) return;
    const IntervalSet lost = parts & gone;
    parts.erase(lost);
    parts.insert(find_again(lost));
    if (to_slots) parts.insert(slots_above(layout, lost, gone));
  };
  sync_.edit_handles(Side::device, [&](IntervalSet& parts) { follow(parts, true); });
  follow(viewed_, false);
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
  translate(viewed_);
  extend(Side::device)
      .insert(walk(layout, sync_.launched(Side::device), Source::layout, parts(Side::host)).region);
}

}  // namespace theca::detail
