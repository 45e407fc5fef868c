#pragma once

#include <optional>
#include <span>

#include "hierarchy/layout.hpp"
#include "hierarchy/storage.hpp"

namespace theca::detail {

struct Grafted {
  IntervalSet dropped;   // what the slots owned before
  IntervalSet released;  // what they shared with others, which keep it
  Interval added;
};

/// Lays out what the changed slots now lead to in the heap's spare room, at a cost that follows
/// the change. Gives nothing, and changes nothing, if the hierarchy has to be laid out anew: when
/// there is no room, or too much, or sharing has changed in more than the simplest ways.
std::optional<Grafted> graft(Layout& layout, Storage& storage, const Stream& stream,
                             std::span<const Site> changed);

}  // namespace theca::detail
