#pragma once

#include <cstddef>

#include "hierarchy/layout.hpp"

namespace theca::detail {

/// The Layout of a whole host hierarchy, with all that is shared on the host stored once.
Layout lay_out(const Schema& schema, const void* root);

/// Sets `other` in a block that `may_be_link`, among the owners that `find(address)` knows. Fails
/// if it must lead into one, and does not.
template <class Find>
bool resolve_link(const Layout& layout, Block& link, const Find& find) {
  const bool is_empty_array = link.kind == Kind::leaf;
  const Block* owner = link.after_element ? nullptr : find(link.address());
  if (!owner && (link.after_element || is_empty_array)) owner = find(link.address() - 1);
  if (!owner) return is_empty_array;
  link.kind = Kind::link;
  link.other = layout.index_of(*owner);
  return true;
}

/// Whether a block is a further pointer to a table of rows.
inline bool shares_rows(const Layout& layout, const Block& block) {
  return block.kind == Kind::alias && layout.type_of(block).description->form == Form::row;
}

/// Counts the aliases and links from block `first` on in `layout.references`.
void count_references(Layout& layout, Index first);

}  // namespace theca::detail
