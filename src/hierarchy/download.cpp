// sync_host.
#include <theca/core/error_slot.hpp>

#include "hierarchy/engine.hpp"
#include "hierarchy/transfer.hpp"

namespace theca::detail {

void Engine::sync_host(Stream* given) {
  require_open();
  const ToolsRegion tools_region("theca::sync_host");
  sync_host_and_check([&] { download_written(given ? *given : *stream_); });
}

void Engine::download_written(Stream& stream) {
  if (!marks_.reached(Side::host).empty()) marks_.note_launches(layout_);
  mark_outdated_members();
  if (checking_) check_before_sync();
  const IntervalSet written =
      reach_of(marks_.state().written(Side::device), marks_.reached(Side::host));
  download(stream, written.list(), &Image::unpack);
  // Containers may share their values, so a mark of one can make another stale.
  for (const auto& [slot, held] : storage_->held.duals)
    if (written.intersects({slot, slot + 1})) held->mark_device();
  for (const auto& [slot, held] : storage_->held.duals) {
    if (const std::unique_ptr<Held> member = resized_member(slot, *held)) member->sync_host(stream);
    held->sync_host(stream);
  }
  if (!storage_->held.duals.empty()) stream.wait();
  marks_.clear(Side::device);
  if (checking_) check_after_sync(stream);
}

/// Checks the shape of all of `region` first, since nothing may be written if any of it is wrong.
void Engine::download(Stream& stream, std::span<const Interval> region, Read read) const {
  const Image image = image_for(stream);
  const AddressMap addresses = storage_->addresses(layout_);
  const Work check = [&](Interval at, const std::byte* bytes) { image.check_shape(at, bytes); };
  const Work work = [&](Interval at, const std::byte* bytes) {
    layout_.prefetch_after(at, region);
    (image.*read)(at, bytes);
  };
  if (is_short(region))
    return transfer_short(stream, Direction::to_host, addresses, region, {&check, &work});
  if (works_in_place(stream))
    transfer(stream, Direction::to_host, addresses, region, check);
  else
    transfer(stream, Direction::to_host, addresses, shape_of(layout_, region), check);
  transfer(stream, Direction::to_host, addresses, region, work);
}

/// What the parts reach outside `excluded`. Throws if the host's shape has changed on the way.
IntervalSet Engine::reach_of(IntervalSet parts, const IntervalSet& excluded) const {
  parts.erase(excluded);
  Reach reach = check_ancestors(layout_, parts);
  if (reach.changed.empty()) reach = walk(layout_, parts, Source::host, excluded);
  if (!reach.changed.empty()) fail_unmarked(reach.changed.front());
  return std::move(reach.region);
}

}  // namespace theca::detail
