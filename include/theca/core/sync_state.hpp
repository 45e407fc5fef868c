#pragma once

#include <theca/core/lease.hpp>
#include <theca/core/side.hpp>

#include <array>
#include <cstddef>
#include <map>
#include <memory>
#include <string>

namespace theca::detail {

/// The parts of something that is synced all at once.
struct Whole {
  bool included = false;
  bool empty() const { return !included; }
  void clear() { included = false; }
  void insert(Whole other) { included |= other.included; }
};

/// What each half of a mirror, container or DeviceObject has changed since the other was synced.
/// A part has changed if it was marked, or if a kernel has taken a writable handle to it. `Parts`
/// is a set, with `empty()`, `clear()` and `insert(parts)`.
template <class Parts>
class SyncState {
 public:
  Parts& marked(Side side) { return half(side).marked; }
  const Parts& marked(Side side) const { return half(side).marked; }

  /// Follows the handles of a loan, through which `parts` can be written.
  void watch(Side side, const std::shared_ptr<Loan>& loan, const Parts& parts) {
    if (half(side).writers.size() >= half(side).crowded) collect(side);
    half(side).writers[loan].insert(parts);
  }

  bool has_changes(Side side) const {
    for (const auto& [loan, parts] : half(side).writers)
      if (loan->copied && !parts.empty()) return true;
    return !half(side).marked.empty() || !half(side).launched.empty();
  }

  /// Whether there may be changes that neither a mark nor a launch has shown.
  bool has_unseen_writers(Side side) const {
    for (const auto& [loan, parts] : half(side).writers)
      if (loan->writes_unseen) return true;
    return !half(side).unseen.empty();
  }

  /// Calls `f(parts)` for each handle that a kernel has taken, until `launched` takes note of it.
  template <class F>
  void for_each_launch(Side side, const F& f) const {
    for (const auto& [loan, parts] : half(side).writers)
      if (loan->copied && !parts.empty()) f(parts);
  }

  /// The parts of the handles that kernels have taken.
  const Parts& launched(Side side) {
    collect(side);
    return half(side).launched;
  }
  /// Those of them that have been taken since the caller last cleared this.
  Parts& new_launches(Side side) {
    collect(side);
    return half(side).new_launches;
  }

  /// All that may have been written: the changes, and the parts of every living handle.
  Parts written(Side side) const {
    const Half& changes = half(side);
    Parts all = changes.marked;
    all.insert(changes.launched);
    all.insert(changes.unseen);
    for (const auto& [loan, parts] : changes.writers)
      if (has_holders(loan) || loan->copied || loan->writes_unseen) all.insert(parts);
    return all;
  }

  /// Forgets a side's changes. Its living handles stay watched.
  void clear(Side side) {
    Half& changes = half(side);
    std::erase_if(changes.writers, [](const auto& writer) { return !has_holders(writer.first); });
    for (const auto& [loan, parts] : changes.writers) loan->copied = false;
    for (Parts* parts :
         {&changes.marked, &changes.launched, &changes.new_launches, &changes.unseen})
      parts->clear();
  }

  /// Forgets all changes, and has `other` watch the living handles from now on.
  void hand_over(SyncState& other) {
    for (const Side side : {Side::host, Side::device}) {
      clear(side);
      other.collect(side);
      other.half(side).writers.merge(half(side).writers);
    }
  }

  /// Calls `f(parts)` with each set of parts that stems from a handle, for `f` to change.
  template <class F>
  void edit_handles(Side side, const F& f) {
    f(half(side).launched);
    f(half(side).new_launches);
    f(half(side).unseen);
    for (auto& [loan, parts] : half(side).writers) f(parts);
  }

 private:
  struct Half {
    Parts marked, launched, new_launches;
    Parts unseen;  // of loans that have come back
    std::map<std::shared_ptr<Loan>, Parts> writers;
    std::size_t crowded = 0;
  };

  Half& half(Side side) { return halves_[static_cast<std::size_t>(side)]; }
  const Half& half(Side side) const { return halves_[static_cast<std::size_t>(side)]; }

  /// Takes note of the launches, and lets go of the loans that have come back.
  void collect(Side side) {
    Half& changes = half(side);
    std::erase_if(changes.writers, [&](const auto& writer) {
      const auto& [loan, parts] = writer;
      const bool returned = !has_holders(loan);
      if (loan->copied) {
        changes.new_launches.insert(parts);
        changes.launched.insert(parts);
        loan->copied = false;
      }
      if (returned && loan->writes_unseen) changes.unseen.insert(parts);
      return returned;
    });
    changes.crowded = 2 * changes.writers.size() + 4;
  }

  std::array<Half, 2> halves_;
};

/// Throws because `side` lacks the other side's changes to `what`.
[[noreturn]] void fail_stale(Side side, const std::string& what);

}  // namespace theca::detail
