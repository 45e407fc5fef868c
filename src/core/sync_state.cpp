#include <theca/core/error.hpp>
#include <theca/core/sync_state.hpp>

#include <utility>

namespace theca::detail {
namespace {

const char* side_name(Side side) { return side == Side::host ? "host" : "device"; }

}  // namespace

/// Once its storage has been replaced, it reports a use even if its last view has gone.
struct SyncState::WriteLoan : Loan {
  using Loan::Loan;
  ~WriteLoan() {
    if (used_when_retired && copied) *used_when_retired = true;
  }
  std::shared_ptr<std::atomic<bool>> used_when_retired;
};

SyncState::SyncState(std::string label)
    : label_(std::move(label)), retired_was_used_(std::make_shared<std::atomic<bool>>(false)) {}

void SyncState::reset(std::shared_ptr<const void> storage) {
  static std::atomic<std::uint64_t> versions = 0;
  std::array<Half, 2> fresh{Half{std::make_shared<WriteLoan>(storage)},
                            Half{std::make_shared<WriteLoan>(storage)}};
  auto readers = std::make_shared<Loan>(std::move(storage));
  std::erase_if(retired_, [](const auto& loan) { return loan.expired(); });
  for (const Half& old : halves_) {
    if (!has_holders(old.writers)) continue;
    retired_.push_back(old.writers);
    old.writers->copied = false;
    old.writers->used_when_retired = retired_was_used_;
  }
  halves_ = std::move(fresh);
  readers_ = std::move(readers);
  half(Side::device).marked = true;
  exposed_ = false;
  version_ = ++versions;
}

void SyncState::refuse_retired_writers() const {
  bool used = retired_was_used_->load() && retired_was_used_->exchange(false);
  for (const auto& weak : retired_)
    if (const auto loan = weak.lock()) used = loan->copied.exchange(false) || used;
  if (used)
    fail("a writable view of \"", label_, "\" was used after the container had been rebuilt or ",
         "resized, so it wrote to the old arrays. Take a new view after such a call.");
}

void SyncState::require_current(Side side) const {
  refuse_retired_writers();
  if (has_changes(opposite(side)))
    fail("the ", side_name(side), " half of \"", label_, "\" is stale: the ",
         side_name(opposite(side)), " half has changed. Call sync_", side_name(side), "() first.");
}

Lease SyncState::write(Side side) {
  require_current(side);
  half(side).marked = true;
  return Lease(half(side).writers);
}

void SyncState::expose_device() {
  write(Side::device);
  exposed_ = true;
}

bool SyncState::has_changes(Side side) const {
  return half(side).marked || half(side).writers->copied;
}

bool SyncState::must_copy_to(Side side) {
  refuse_retired_writers();
  if (has_changes(Side::host) && has_changes(Side::device)) {
    // A side cannot be marked while the other has changes, so an earlier view made one of them.
    const Side late = half(Side::device).marked ? Side::host : Side::device;
    half(late).writers->copied = false;
    fail("both halves of \"", label_, "\" have changed: a writable ", side_name(late),
         " view was used while that half was stale. Call sync_", side_name(late),
         "() before using it. Syncing now keeps the changes of the ", side_name(opposite(late)),
         " half.");
  }
  if (has_changes(side)) return false;
  if (has_changes(opposite(side))) return true;
  // Launches reveal a device view's writes, but nothing reveals a host view's, so those prevail.
  return half(opposite(side)).held && (side == Side::device || !half(Side::host).held);
}

void SyncState::note_synced() {
  for (Half& each : halves_) {
    each.marked = false;
    each.writers->copied = false;
    each.held = has_holders(each.writers);
  }
  half(Side::device).held |= exposed_;
}

}  // namespace theca::detail
