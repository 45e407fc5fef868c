#pragma once

#include <theca/core/bits.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "hierarchy/interval.hpp"

namespace theca::detail {

/// The number of a Block in its Layout.
using Index = std::uint32_t;

enum class Kind : std::uint8_t {
  leaf,    // nothing to store: null, no elements, an optional's flag or a device pointer
  absent,  // inside an optional that holds nothing
  owner,   // elements, stored at `offset`
  alias,   // elements that are stored within block `other`
  link,    // a pointer into block `other`
  handle,  // `host` is the Held
  dead,    // no longer in the hierarchy
};

/// What one slot of one element leads to. A mirror keeps one for each, so it is kept small.
struct Block {
  const std::byte* host;
  std::uint64_t type : 16;
  std::uint64_t bytes : 48;
  /// The blocks of its elements' slots start here, element by element.
  Index first_child;
  /// For an owner, the block that holds its slot; or, if it is `detached`, the alias that does.
  Index other;
  Kind kind : 3;
  bool after_element : 1;     // a link that belongs with the byte before it
  bool detached : 1;          // not among any block's children
  bool sharable : 1;          // other slots may lead to the same elements
  bool single : 1;            // reached by a pointer to one object
  bool shared : 1;            // others lead into it, so it is aligned as it is on the host
  bool vacated : 1;           // the bytes at `offset` are those of elements that it once had
  std::uint64_t offset : 55;  // last, where one shift gives it

  std::uintptr_t address() const { return reinterpret_cast<std::uintptr_t>(host); }
  Interval addresses() const { return {address(), address() + bytes}; }
  bool has_elements_of(const Block& b) const {
    return host == b.host && bytes == b.bytes && type == b.type;
  }
  /// g++ drops a call that does nothing but prefetch, hence the attribute.
  [[gnu::always_inline]] void prefetch() const {
    constexpr std::size_t line = 64, most = 16 * line;
    detail::prefetch(host);
    if (bytes <= 2 * line) [[likely]]
      return;
    for (std::size_t at = line; at < std::min<std::size_t>(bytes, most); at += line)
      detail::prefetch(host, at);
  }
  /// An array with no elements is taken for a link too, if it lies within another.
  bool may_be_link() const {
    return kind == Kind::link || (kind == Kind::leaf && sharable && host);
  }
  bool leads_into_other() const { return kind == Kind::alias || kind == Kind::link; }
};
static_assert(sizeof(Block) == 32);

}  // namespace theca::detail
