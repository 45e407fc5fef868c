#pragma once
// Which side has changed what.

#include <theca/core/sync_state.hpp>

#include <array>
#include <functional>
#include <memory>
#include <span>

#include "hierarchy/layout.hpp"
#include "hierarchy/relocation.hpp"

namespace theca::detail {

/// Throws because what is at `offset` has changed on the side other than `side`.
[[noreturn]] void fail_conflict(const Layout& layout, Side side, Offset offset);

/// A mirror's SyncState, whose parts are offsets and lead to others.
class Marks {
 public:
  /// The marked parts, as the user named them.
  const IntervalSet& parts(Side side) const { return sync_.marked(side); }
  /// Those, with all that they led to then, and the launches that have been noted.
  const IntervalSet& reached(Side side) const { return reached_[static_cast<int>(side)]; }
  const SyncState<IntervalSet>& state() const { return sync_; }

  /// Marks a part and all that it reaches. Throws, and marks nothing, if the other side has any.
  void add(const Layout& layout, Side side, Interval part);
  void add(const Layout& layout, Side side, const Piece& part);
  /// Counts what kernels have taken a writable handle to as reached on the device, but for what
  /// the host has marked. Throws, once, if that is all of a handle's part. It must precede the
  /// host's marks and both syncs.
  void note_launches(const Layout& layout);
  /// Marks bytes for the host, and not for the device. They must lead nowhere new.
  void give_to_host(Interval bytes);
  /// Throws if the other side has marked any of `region`.
  void require_apart(const Layout& layout, Side side, const IntervalSet& region) const;
  /// Forgets a side's changes.
  void clear(Side side);

  /// Has sync_host bring back `part` for as long as a kernel may write through the loan's handles.
  void watch(const std::shared_ptr<Loan>& loan, Interval part) {
    sync_.watch(Side::device, loan, IntervalSet(part));
  }

  /// The same for a part that it has given a View of, whose writes no launch shows.
  void watch_view(const std::shared_ptr<Loan>& loan, Interval part);
  /// What of `bytes` the device has not marked, and no View can have written.
  IntervalSet not_on_device(Interval bytes) const;

  /// Forgets `gone`. A handle to anything in there comes to cover the slot that led to it, and what
  /// `find_again(offsets)` gives: the same host bytes, where they are still mirrored.
  void drop(const Layout& layout, const IntervalSet& gone,
            const std::function<IntervalSet(const IntervalSet&)>& find_again);
  /// Keeps what the host's marks reached before a change of shape, and adds what they reach now.
  void extend_host(const IntervalSet& released, Interval added);
  /// Moves the marks to a new layout. The slots `changed` are the host's.
  void relocate(const Layout& layout, const Relocation& relocation, const IntervalSet& changed);

 private:
  void add(const Layout& layout, Side side, Interval part, std::span<const Interval> region);
  IntervalSet& extend(Side side) { return reached_[static_cast<int>(side)]; }

  SyncState<IntervalSet> sync_;
  std::array<IntervalSet, 2> reached_;
  IntervalSet viewed_;
  /// All that the noted launches reach, until the shape changes.
  IntervalSet launch_reach_;
  bool host_had_some_ = false;  // of that, so a later launch has more to add
};

}  // namespace theca::detail
