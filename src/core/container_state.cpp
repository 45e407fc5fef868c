#include <theca/core/container_state.hpp>
#include <theca/core/error.hpp>

#include <utility>

namespace theca::detail {

ContainerState::ContainerState(std::string label) : label_(std::move(label)) {}

ContainerState::~ContainerState() = default;

bool ContainerState::has_changes(Side side) const {
  return sync_.has_changes(side) ||
         (side == Side::device && shared_changes_ && *shared_changes_ != synced_changes_);
}

void ContainerState::clear(Side side) {
  sync_.clear(side);
  if (side == Side::device && shared_changes_) synced_changes_ = *shared_changes_;
}

void ContainerState::count_change(Side side) {
  if (side == Side::device && shared_changes_) ++*shared_changes_;
}

void ContainerState::reset(std::shared_ptr<const void> storage) {
  static std::atomic<std::uint64_t> versions = 0;
  auto readers = std::make_shared<Loan>(std::move(storage));
  is_exposed_ = false;
  shared_changes_.reset();
  synced_changes_ = 0;
  sync_.hand_over(retired_);
  readers_ = std::move(readers);
  sync_.marked(Side::device) = {true};
  version_ = ++versions;
}

void ContainerState::refuse_retired_writers() {
  if (!retired_.has_changes(Side::host) && !retired_.has_changes(Side::device)) return;
  for (const Side side : {Side::host, Side::device}) retired_.clear(side);
  fail("a writable view of \"", label_, "\" was used after the container had been rebuilt or ",
       "resized, so it wrote to the old arrays. Take a new view after such a call.");
}

void ContainerState::require_current(Side side) {
  refuse_retired_writers();
  if (has_changes(opposite(side))) fail_stale(side, text('"', label_, '"'));
}

void ContainerState::mark(Side side) {
  require_current(side);
  sync_.marked(side) = {true};
  count_change(side);
}

Lease ContainerState::write(Side side) {
  using LoanPointer = std::shared_ptr<Loan>;
  // The views hold the storage, so that a loan that is still watched does not keep it alive.
  const auto loan = std::make_shared<Loan>(nullptr);
  const auto share = std::make_shared<std::pair<LoanPointer, LoanPointer>>(loan, readers_);
  loan->writes_unseen = true;  // a kernel may capture a Span, and not the view
  require_current(side);
  sync_.watch(side, loan, {true});
  sync_.marked(side) = {true};
  count_change(side);
  return Lease({share, loan.get()});
}

void ContainerState::expose_device() {
  mark(Side::device);
  is_exposed_ = true;
}

void ContainerState::share_device_with(ContainerState& other) {
  if (!other.shared_changes_)
    other.shared_changes_ = std::make_shared<std::atomic<std::uint64_t>>();
  other.expose_device();
  expose_device();
  shared_changes_ = other.shared_changes_;
}

bool ContainerState::may_have_changed(Side side) const {
  return sync_.has_unseen_writers(side) || (side == Side::device && is_exposed_);
}

bool ContainerState::must_copy_to(Side side, const Fingerprint& of_host) {
  refuse_retired_writers();
  if (has_changes(Side::host) && has_changes(Side::device)) {
    // A side cannot be marked while the other has changes, so an earlier view made one of them.
    const Side late = sync_.marked(Side::device).empty() ? Side::device : Side::host;
    clear(late);
    fail("both halves of \"", label_, "\" have changed: a writable ", name_of(late),
         " view was used while that half was stale. Call sync_", name_of(late),
         "() before using it. Syncing now keeps the changes of the ", name_of(opposite(late)),
         " half.");
  }
  if (has_changes(side)) return false;
  if (has_changes(opposite(side))) return true;
  if (!may_have_changed(side) || !may_have_changed(opposite(side)))
    return may_have_changed(opposite(side));
  // Either copy could undo a write, and only the host's bytes tell which.
  if (of_host() != synced_host_) return side == Side::device;
  sync_.clear(Side::host);
  return side == Side::host;
}

void ContainerState::note_synced(Side side, const Fingerprint& of_host) {
  count_change(sync_.launched(Side::device).empty() ? side : Side::device);
  for (const Side half : {Side::host, Side::device}) clear(half);
  if (may_have_changed(Side::host) && may_have_changed(Side::device)) synced_host_ = of_host();
}

}  // namespace theca::detail
