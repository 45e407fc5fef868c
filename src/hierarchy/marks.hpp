#pragma once
// Which side has changed what.

#include <theca/core/lease.hpp>
#include <theca/core/side.hpp>

#include <array>
#include <map>
#include <memory>

#include "hierarchy/layout.hpp"
#include "hierarchy/relocation.hpp"

namespace theca::detail {

struct Marked {
  IntervalSet parts;    // as the user named them
  IntervalSet reached;  // with all that they led to then
};

class Engine;

/// What a mirror lends to a handle.
struct MirrorLoan : Loan, std::enable_shared_from_this<MirrorLoan> {
  MirrorLoan(std::shared_ptr<const void> lent, std::weak_ptr<Engine> lender, bool for_writing)
      : Loan(std::move(lent)), engine(std::move(lender)), writable(for_writing) {}

  std::weak_ptr<Engine> engine;
  bool writable;
  bool has_views = false;  // which kernels use without copying the handle
};

/// Throws because what is at `offset` is marked on the side other than `side`.
[[noreturn]] void fail_conflict(const Layout& layout, Side side, Offset offset);

class Marks {
 public:
  const Marked& on(Side side) const { return sides_[static_cast<int>(side)]; }

  /// Marks a part and all that it reaches. Throws, and marks nothing, if the other side has any.
  void add(const Layout& layout, Side side, Interval part);
  /// Marks bytes for the host, and not for the device. They must lead nowhere new.
  void give_to_host(Interval bytes);
  /// Throws if the other side has marked any of `region`.
  void require_apart(const Layout& layout, Side side, const IntervalSet& region) const;
  /// Forgets a side's marks.
  void clear(Side side);

  /// Has sync_host bring back `part` for as long as a kernel may write through the loan's handles.
  void watch(const std::shared_ptr<MirrorLoan>& loan, Interval part);
  /// Whether a kernel has taken a writable handle since the last sync_host.
  bool handle_was_used() const;
  /// The parts that kernels may have written since the last sync_host.
  IntervalSet written_on_device() const;

  /// Forgets `gone`. A handle to anything in there comes to cover `successors` instead.
  void drop(const IntervalSet& gone, const IntervalSet& successors);
  /// Keeps what the host's marks reached before a change of shape, and adds what they reach now.
  void extend_host(const IntervalSet& released, Interval added);
  /// Moves the marks to a new layout. The slots `changed` are the host's.
  void relocate(const Layout& layout, const Relocation& relocation, const IntervalSet& changed);

 private:
  Marked& marked(Side side) { return sides_[static_cast<int>(side)]; }
  void forget_returned_loans();

  std::array<Marked, 2> sides_;
  std::map<std::shared_ptr<MirrorLoan>, IntervalSet> loans_;
  IntervalSet returned_;  // the parts of handles that are gone, but were used since the last sync
  std::size_t most_loans_ = 16;
};

}  // namespace theca::detail
