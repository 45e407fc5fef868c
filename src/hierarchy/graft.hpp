#pragma once

#include <span>

#include "hierarchy/layout.hpp"
#include "hierarchy/lent_arrays.hpp"
#include "hierarchy/marks.hpp"
#include "hierarchy/storage.hpp"

namespace theca::detail {

/// Lays out what the changed slots now lead to in the heap's spare room, at a cost that follows
/// the change, and marks it. Gives false if the hierarchy has to be laid out anew: when there is no
/// room, or too much, or sharing has changed in more than the simplest ways, or an array that has
/// Views would move. Then, or if it throws, it has changed nothing.
bool graft(Layout& layout, Storage& storage, Marks& marks, const LentArrays& lent,
           const Stream& stream, std::span<const Site> changed);

}  // namespace theca::detail
