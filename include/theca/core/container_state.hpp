#pragma once

#include <theca/core/lease.hpp>
#include <theca/core/sync_state.hpp>

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

namespace theca::detail {

/// What copies of a container share besides its arrays. It lends the arrays to views, and refuses
/// what would read a stale half or lose a write; it moves no data itself.
class ContainerState {
 public:
  /// Hashes the host half. It is called only while both halves can be written unseen.
  using Fingerprint = std::function<std::uint64_t()>;

  explicit ContainerState(std::string label);
  ~ContainerState();

  const std::string& label() const { return label_; }
  /// Unique in the process to the present storage.
  std::uint64_t version() const { return version_; }

  /// Starts over with storage whose device half alone is current. Older views keep the old one.
  void reset(std::shared_ptr<const void> storage);

  /// Throws if the other side has changes that `side` lacks.
  void require_current(Side side);
  /// A share in the storage, whichever side is current.
  Lease share() const { return Lease(readers_); }
  /// Marks a current side as changed.
  void mark(Side side);
  /// The same, and gives the share for a writable view of it.
  Lease write(Side side);
  /// Notes that Views outside the container can write the device half from now on.
  void expose_device();
  /// Notes that the two have the same device values, so a mark of one makes the other's host stale.
  void share_device_with(ContainerState& other);

  bool has_changes(Side side) const;
  /// Whether a sync of `side` has anything to bring over. Throws if both sides have changes.
  bool must_copy_to(Side side, const Fingerprint& of_host);
  void note_synced(Side side, const Fingerprint& of_host);

 private:
  void refuse_retired_writers();
  void clear(Side side);
  void count_change(Side side);
  /// Whether a side may have changed since the last sync, without a mark or a launch.
  bool may_have_changed(Side side) const;

  std::string label_;
  std::uint64_t version_ = 0;
  std::shared_ptr<Loan> readers_;
  bool is_exposed_ = false;
  std::uint64_t synced_host_ = 0;  // the Fingerprint after the last sync
  /// How often the containers that share the device values have changed them: now, and as synced.
  std::shared_ptr<std::atomic<std::uint64_t>> shared_changes_;
  std::uint64_t synced_changes_ = 0;
  SyncState<Whole> sync_;
  SyncState<Whole> retired_;  // the views of storage that has been replaced
};

}  // namespace theca::detail
