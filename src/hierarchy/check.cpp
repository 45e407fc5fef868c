// The search for forgotten marks, which THECA_CHECK=1 turns on.
#include "hierarchy/engine.hpp"

namespace theca::detail {

/// Before a sync, the host must be as the last one left it wherever sync_host would write.
void Engine::check_before_sync() const {
  const Image image = image_for(*stream_);
  const IntervalSet written =
      reach_of(marks_.state().written(Side::device), marks_.reached(Side::host));
  for (const Interval offsets : written& last_seen_.region)
    image.check_values(offsets, last_seen_.bytes.data() + offsets.begin);
  last_seen_.region = {};
}

/// After a sync, the two halves must agree wherever neither has a mark.
void Engine::check_after_sync(Stream& stream) const {
  const IntervalSet whole(layout_.root());
  IntervalSet marked = reach_in_layout(layout_, marks_.state().written(Side::device));
  marked.insert(marks_.reached(Side::host));
  download(stream, reach_of(whole, marked).list(), &Image::check_values);

  IntervalSet unmarked = reach_of(whole, marks_.reached(Side::host));
  last_seen_.bytes.resize(layout_.end);
  for (const Interval offsets : unmarked)
    image_for(stream).pack(offsets, last_seen_.bytes.data() + offsets.begin);
  last_seen_.region = std::move(unmarked);
}

}  // namespace theca::detail
