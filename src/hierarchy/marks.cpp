#include "hierarchy/marks.hpp"

#include <theca/core/error.hpp>

#include "hierarchy/walk.hpp"

namespace theca::detail {
namespace {

bool was_used(const MirrorLoan& loan) { return loan.copied || loan.has_views; }

}  // namespace

void Marks::add(const Layout& layout, Side side, Interval part) {
  const IntervalSet reached =
      part.contains(layout.root())
          ? IntervalSet({0, layout.end})
          : walk(layout, IntervalSet(part), Source::layout, on(side).reached).region;
  require_apart(layout, side, reached);
  marked(side).reached.insert(reached);
  marked(side).parts.insert(part);
}

void Marks::give_to_host(Interval bytes) {
  marked(Side::device).reached.erase(bytes);
  marked(Side::host).reached.insert(bytes);
  marked(Side::host).parts.insert(bytes);
}

void fail_conflict(const Layout& layout, Side side, Offset offset) {
  const bool host = side == Side::host;
  fail(layout.path_at(offset), " cannot be modified on the ", host ? "host" : "device",
       " while the ", host ? "device" : "host", " has changes to it. Call ",
       host ? "sync_host" : "sync_device", "() first, or mark parts that do not overlap.");
}

void Marks::require_apart(const Layout& layout, Side side, const IntervalSet& region) const {
  if (const auto common = region.first_common(on(opposite(side)).reached))
    fail_conflict(layout, side, *common);
}

void Marks::clear(Side side) {
  marked(side) = {};
  if (side == Side::host) return;
  forget_returned_loans();
  returned_ = {};
  for (const auto& [loan, parts] : loans_) loan->copied = false;
}

void Marks::watch(const std::shared_ptr<MirrorLoan>& loan, Interval part) {
  if (loans_.size() >= most_loans_) forget_returned_loans();
  loans_[loan].insert(part);
}

void Marks::forget_returned_loans() {
  std::erase_if(loans_, [&](const auto& watched) {
    if (has_holders(watched.first)) return false;
    if (was_used(*watched.first)) returned_.insert(watched.second);
    return true;
  });
  most_loans_ = 2 * loans_.size() + 16;
}

bool Marks::handle_was_used() const {
  return !returned_.empty() || std::any_of(loans_.begin(), loans_.end(), [](const auto& watched) {
    return was_used(*watched.first);
  });
}

IntervalSet Marks::written_on_device() const {
  IntervalSet written = on(Side::device).parts;
  written.insert(returned_);
  for (const auto& [loan, parts] : loans_)
    if (has_holders(loan) || was_used(*loan)) written.insert(parts);
  return written;
}

void Marks::drop(const IntervalSet& gone, const IntervalSet& successors) {
  marked(Side::host).parts.erase(gone);
  marked(Side::host).reached.erase(gone);
  const auto outlive = [&](IntervalSet& parts) {
    if (!parts.first_common(gone)) return;
    parts.erase(gone);
    parts.insert(successors);
  };
  outlive(returned_);
  for (auto& [loan, parts] : loans_) outlive(parts);
}

void Marks::extend_host(const IntervalSet& released, Interval added) {
  marked(Side::host).parts.insert(released);
  marked(Side::host).reached.insert(added);
}

void Marks::relocate(const Layout& layout, const Relocation& relocation,
                     const IntervalSet& changed) {
  const IntervalSet changed_now = relocation.translate(changed);
  Marked& host = marked(Side::host);
  host.parts = relocation.translate(host.parts);
  host.parts.insert(changed_now);
  host.reached = walk(layout, host.parts, Source::layout).region;

  Marked& device = marked(Side::device);
  device.parts = relocation.translate(device.parts);
  device.reached = walk(layout, device.parts, Source::layout, changed_now).region;

  returned_ = relocation.translate(returned_);
  for (auto& [loan, parts] : loans_) parts = relocation.translate(parts);
}

}  // namespace theca::detail
