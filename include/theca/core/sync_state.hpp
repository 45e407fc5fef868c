#pragma once

#include <theca/core/dual_array.hpp>
#include <theca/core/lease.hpp>

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace theca::detail {

/// Which half of a container is current, and which views of it are alive. It refuses what would
/// read a stale half or lose a write; it moves no data itself.
class SyncState {
 public:
  explicit SyncState(std::string label);

  const std::string& label() const { return label_; }
  /// Unique in the process to the present storage.
  std::uint64_t version() const { return version_; }

  /// Starts over with storage whose device half alone is current. Older views keep the old one.
  void reset(std::shared_ptr<const void> storage);

  /// Throws if the other side has changes that `side` lacks.
  void require_current(Side side) const;
  /// A share in the storage, whichever side is current.
  Lease share() const { return Lease(readers_); }
  /// Marks a current side as changed, and gives the share for a writable view of it.
  Lease write(Side side);
  /// Notes that Views outside the container can write the device half from now on.
  void expose_device();

  /// Whether `side` was marked, or a kernel took a writable view of it, since the last sync.
  bool has_changes(Side side) const;
  /// Whether a sync of `side` has anything to bring over. Throws if both sides have changes.
  bool must_copy_to(Side side);
  void note_synced();

 private:
  struct WriteLoan;
  struct Half {
    std::shared_ptr<WriteLoan> writers;
    bool marked = false;
    /// A writable view was alive at the last sync, so it may have written since.
    bool held = false;
  };

  Half& half(Side side) { return halves_[static_cast<std::size_t>(side)]; }
  const Half& half(Side side) const { return halves_[static_cast<std::size_t>(side)]; }
  void refuse_retired_writers() const;

  std::string label_;
  std::uint64_t version_ = 0;
  std::shared_ptr<Loan> readers_;
  std::array<Half, 2> halves_;
  bool exposed_ = false;
  std::vector<std::weak_ptr<WriteLoan>> retired_;
  std::shared_ptr<std::atomic<bool>> retired_was_used_;
};

}  // namespace theca::detail
