// sync_host, and the search for forgotten marks.
#include "hierarchy/engine.hpp"
#include "hierarchy/transfer.hpp"

namespace theca::detail {

void Engine::sync_host(Stream* given) {
  require_open();
  const ToolsRegion tools_region("theca::sync_host");
  Stream& stream = given ? *given : *stream_;
  mark_outdated_members();
  const IntervalSet written = reach_of(marks_.written_on_device(), marks_.on(Side::host).reached);
  const std::vector<Interval> region = written.list();

  // The shape is read first and by itself, since nothing may be written if any of it is wrong.
  download(stream, shape_of(layout_, region), &Image::check_shape);
  download(stream, region, &Image::unpack);
  marks_.clear(Side::device);
  for (const auto& [slot, held] : storage_->held.duals)
    held->sync_host(stream, written.intersects({slot, slot + 1}));
  if (!storage_->held.duals.empty()) stream.wait();
  if (checking_) check_unmarked(stream);
}

void Engine::download(Stream& stream, std::span<const Interval> region,
                      void (Image::*read)(Interval, const std::byte*) const) const {
  const AddressMap addresses = storage_->addresses(layout_);
  const Image image(layout_, addresses, !stream.is_host_accessible());
  transfer(stream, Direction::to_host, addresses, region,
           [&](Interval offsets, const std::byte* bytes) { (image.*read)(offsets, bytes); });
}

/// What the parts reach outside `excluded`. Throws if the host's shape has changed on the way.
IntervalSet Engine::reach_of(IntervalSet parts, const IntervalSet& excluded) const {
  parts.erase(excluded);
  Reach reach = check_ancestors(layout_, parts);
  if (reach.changed.empty()) reach = walk(layout_, parts, Source::host, excluded);
  if (!reach.changed.empty()) fail_unmarked(reach.changed.front());
  return std::move(reach.region);
}

/// After a sync, the two halves must agree wherever neither has a mark.
void Engine::check_unmarked(Stream& stream) const {
  IntervalSet marked = walk(layout_, marks_.written_on_device(), Source::layout).region;
  marked.insert(marks_.on(Side::host).reached);
  const std::vector<Interval> region = reach_of(IntervalSet(layout_.root()), marked).list();
  download(stream, shape_of(layout_, region), &Image::check_shape);
  download(stream, region, &Image::check_values);
}

}  // namespace theca::detail
