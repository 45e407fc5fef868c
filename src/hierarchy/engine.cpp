#include "hierarchy/engine.hpp"

#include <theca/core/error.hpp>
#include <theca/core/type_name.hpp>
#include <theca/hierarchy/handle.hpp>

#include "hierarchy/environment.hpp"
#include "hierarchy/lay_out.hpp"
#include "hierarchy/reading.hpp"
#include "hierarchy/report.hpp"

namespace theca::detail {

Engine::Engine(std::unique_ptr<Stream> stream, const Schema& schema, std::shared_ptr<void> object)
    : stream_(std::move(stream)),
      object_(std::move(object)),
      layout_(lay_out(schema, object_.get())),
      checking_(is_switched_on("THECA_CHECK")),
      close_([this] {
        stream_.reset();
        // An owned object may hold Views, which cannot be freed later. It may own this mirror too.
        const std::shared_ptr<void> last_use = std::move(object_);
      }) {
  storage_->held = HeldMembers::of(layout_, *stream_);
  storage_->allocate(layout_, *stream_);
  upload(*stream_, {{{0, layout_.end}}});
  sync_members_to_device(*stream_, {});
  if (checking_) check_after_sync(*stream_);
}

std::shared_ptr<MirrorState> make_mirror_state(std::unique_ptr<Stream> stream, Describe describe,
                                               std::shared_ptr<void> object,
                                               const std::type_info& dynamic_type) {
  const ToolsRegion region("theca::mirror");
  require_exact_type(describe, dynamic_type);
  return std::make_shared<Engine>(std::move(stream), Schema::of(describe), std::move(object));
}

void Engine::require_open() const {
  if (!stream_) fail("this mirror was freed by Kokkos::finalize. Use it before that.");
}

Piece Engine::locate(const Part* part) const {
  require_open();
  if (!part) return layout_.piece_of(0, layout_.root());
  if (part->count == 0) return layout_.piece_of(0, {});
  const auto address = reinterpret_cast<std::uintptr_t>(part->address);
  if (const Block* owner = layout_.owner_at_host(address)) {
    const Offset start = address - owner->address();
    const std::size_t bytes = layout_.type_of(*owner).measure(start, *part);
    if (bytes != 0 && start + bytes <= owner->bytes)
      return layout_.piece_of(layout_.index_of(*owner), {start, start + bytes});
  }
  fail("the ", type_name(*part->type), part->count > 1 ? " elements" : "", " at ", part->address,
       " cannot be found in the mirrored ", layout_.root_name(),
       ". Name a mirrored part of the host object itself, not a copy or a host_only member. If it ",
       "is new, mark what holds it and call sync_device().");
}

/// A DualView that has been resized shares its flags with the mirror's copy, but not its arrays. So
/// syncing the copy would clear flags that the member still needs. Gives such a member, or null.
std::unique_ptr<Held> Engine::resized_member(Offset slot, const Held& held) const {
  if (held.guards_host_half() || !(held.need_sync_host() || held.need_sync_device())) return {};
  Reach reach = check_ancestors(layout_, IntervalSet({slot, slot + 1}));
  if (!reach.changed.empty()) return {};
  find_changed(layout_, {slot, slot + 1}, true, reach.changed);
  if (reach.changed.empty()) return {};
  const Target now = read_slot(layout_, reach.changed[0]);
  return now.kind == Kind::handle ? reach.changed[0].slot->description->hold(now.host) : nullptr;
}

std::optional<Offset> Engine::member_newer_on(Side side, Interval offsets) const {
  const HeldMembers::BySlot& duals = storage_->held.duals;
  for (auto at = duals.lower_bound(offsets.begin); at != duals.end() && at->first < offsets.end;
       ++at) {
    const Held& held = *at->second;
    if (side == Side::device ? held.need_sync_host() && !held.guards_host_half()
                             : held.need_sync_device() || held.is_outdated())
      return at->first;
  }
  return std::nullopt;
}

bool Engine::has_changes(Side side) const {
  require_open();
  return marks_.state().has_changes(side) || member_newer_on(side, {0, layout_.end});
}

bool Engine::need_sync_host() const {
  const auto& duals = storage_->held.duals;
  return has_changes(Side::device) || marks_.state().has_unseen_writers(Side::device) ||
         std::any_of(duals.begin(), duals.end(),
                     [](auto& dual) { return dual.second->need_sync_host(); });
}

void Engine::require_fresh(Side side) const {
  const Side other = opposite(side);
  if (!has_changes(other)) return;
  const Interval all{0, layout_.end};
  const auto member = member_newer_on(other, all);
  fail_stale(side,
             layout_.path_at(member ? *member : *marks_.state().written(other).first_common(all)));
}

std::shared_ptr<void> Engine::view_host() const {
  require_fresh(Side::host);
  return object_;
}

/// Each handle has its own, so that the Views which it gives are known to go with it.
std::shared_ptr<MirrorLoan> Engine::new_loan() {
  return std::make_shared<MirrorLoan>(storage_, weak_from_this());
}

Granted Engine::view_device() {
  require_fresh(Side::device);
  return {storage_->root.get(), new_loan()};
}

/// A DualView or container that is marked on its own counts as marked here too.
void Engine::mark(Side side, const Piece& part) {
  if (!storage_->held.duals.empty())
    for (const Interval offsets : reach_in_layout(layout_, IntervalSet(part.offsets())))
      if (const auto member = member_newer_on(opposite(side), offsets))
        fail_conflict(layout_, side, *member);
  if (side == Side::host || !marks_.reached(Side::host).empty()) marks_.note_launches(layout_);
  marks_.add(layout_, side, part);
}

std::shared_ptr<void> Engine::modify_host(const Part* part) {
  mark(Side::host, locate(part));
  return object_;
}

Granted Engine::modify_device(const Part* part) {
  const Piece marked = locate(part);
  mark(Side::device, marked);
  auto loan = new_loan()->for_writing();
  marks_.watch(loan, marked.offsets());
  return {storage_->root.get(), std::move(loan)};
}

void Engine::clear_sync_state() {
  marks_.clear(Side::host);
  marks_.clear(Side::device);
}

void Engine::mark_outdated_members() {
  for (const auto& [slot, held] : storage_->held.duals)
    if (held->is_outdated() || resized_member(slot, *held))
      marks_.give_to_host({slot, slot + held->size()});
}

void Engine::fail_unmarked(const Site& site) const {
  fail(member_at(layout_, site), " has a new address or length on the host, but is not marked, so ",
       "nothing more was copied. Call modify_host on it, or on what holds it. If the device has ",
       "marked it too, call clear_sync_state() first, and mark the device's other changes again.");
}

void* Engine::device_address(MirrorLoan& loan, const Part& part) {
  const Piece piece = locate(&part);
  const Interval offsets = piece.offsets();
  if (offsets.empty()) return nullptr;
  if (const auto stale = marks_.reached(Side::host).first_common(offsets))
    fail_stale(Side::device, layout_.path_at(*stale));
  if (piece.block != 0) lent_.add(*piece.owner, loan.shared_from_this());
  if (loan.is_writable()) {
    mark(Side::device, piece);
    marks_.watch_view(loan.shared_from_this(), offsets);
  }
  return storage_->addresses(layout_)(offsets.begin);
}

void* device_address(Loan* loan, const Part& part) {
  auto* lent = static_cast<MirrorLoan*>(loan);
  const std::shared_ptr<Engine> engine = lent ? lent->engine.lock() : nullptr;
  if (!engine)
    fail("this handle has no mirror. Take arrays from a mirror's handle, while the mirror lives.");
  return engine->device_address(*lent, part);
}

std::string Engine::report() const {
  require_open();
  return make_report(layout_, marks_, device_bytes());
}

void fail_host_access(bool empty) {
  if (empty) fail("this handle is empty. Assign it one from view_device() or modify_device().");
  fail("a device handle was followed on the host. Capture it by value in a kernel; on the host, ",
       "call sync_host() and use the host object.");
}

}  // namespace theca::detail
