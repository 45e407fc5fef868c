#pragma once
// How one CPU thread sorts a piece that fits its cache.

#include <theca/core/kokkos.hpp>
#include <theca/ragged/sort/merge.hpp>

namespace theca::detail {

/// Where the items are, and where the next pass puts them.
template <class Item>
struct Buffers {
  Item *from, *to;
  KOKKOS_FUNCTION void flip() { *this = {to, from}; }
};

/// Merges a whole pair of runs into the same places of `to`, without branches on the items.
template <class Items, class Item>
KOKKOS_FUNCTION void merge_runs(const Items& items, Item* from, RunPair<unsigned> runs, Item* to) {
  unsigned left = runs.first, right = runs.middle, out = runs.first;
  while (left < runs.middle && right < runs.end) {
    const bool take_right = items.less(from[right], from[left]);
    to[out++] = from[take_right ? right : left];
    right += take_right;
    left += !take_right;
  }
  while (left < runs.middle) to[out++] = from[left++];
  while (right < runs.end) to[out++] = from[right++];
}

/// A stable counting sort by each byte in which the codes differ.
template <class Items, class Item>
KOKKOS_FUNCTION Item* sort_by_bytes(Buffers<Item> buffers, unsigned count) {
  constexpr unsigned bytes = sizeof(typename Items::Code);
  const auto digit = [](const Item& item, unsigned byte) {
    return static_cast<unsigned char>(Items::code_of(item) >> 8 * byte);
  };
  unsigned cursors[bytes][256] = {};
  for (unsigned i = 0; i < count; ++i)
    for (unsigned byte = 0; byte < bytes; ++byte) ++cursors[byte][digit(buffers.from[i], byte)];
  for (unsigned byte = 0; byte < bytes; ++byte) {
    if (cursors[byte][digit(buffers.from[0], byte)] == count) continue;
    unsigned before = 0;
    for (unsigned& cursor : cursors[byte]) {
      const unsigned tally = cursor;
      cursor = before;
      before += tally;
    }
    for (unsigned i = 0; i < count; ++i) {
      const Item item = buffers.from[i];
      buffers.to[cursors[byte][digit(item, byte)]++] = item;
    }
    buffers.flip();
  }
  return buffers.from;
}

/// Puts each of up to `Most` items after those with lower codes, which it counts in vector
/// registers. That is quadratic, but has no branch to mispredict.
template <unsigned Most, class Items, class Item>
KOKKOS_FUNCTION Item* sort_by_ranks(Buffers<Item> buffers, unsigned count) {
  using Code = typename Items::Code;
  constexpr unsigned block = 8;
  Code codes[Most + block];
  unsigned char ties[Most] = {};
  for (unsigned i = 0; i < count; ++i) codes[i] = Items::code_of(buffers.from[i]);
  for (unsigned k = 0; k < block; ++k) codes[count + k] = 0;
  for (unsigned first = 0; first < count; first += block) {
    const Code* const own = codes + first;
    Code ranks[block] = {};
    for (unsigned other = 0; other < count; ++other) {
      for (unsigned k = 0; k < block; ++k) ranks[k] += codes[other] < own[k];
    }
    for (unsigned k = 0; k < block && first + k < count; ++k)
      buffers.to[ranks[k] + ties[ranks[k]]++] = buffers.from[first + k];
  }
  return buffers.to;
}

/// A stable sort that starts from runs of `Run` items. Gives the buffer that holds the result.
template <unsigned Run, class Items, class Item>
KOKKOS_FUNCTION Item* sort_alone(const Items& items, Buffers<Item> buffers, unsigned count) {
  if constexpr (Items::is_numeric) {
    constexpr unsigned bytes = sizeof(typename Items::Code), few = 16 * bytes;
    if (count > few) return sort_by_bytes<Items>(buffers, count);
    // Only codes of 4 bytes compare in the vector registers that every CPU has.
    if (bytes == 4 && count <= few) return sort_by_ranks<few, Items>(buffers, count);
  }
  for (unsigned first = 0; first + 1 < count; first += Run)
    sort_run<Run>(items, buffers.from + first, count - first);
  for (unsigned width = Run; width < count; width *= 2, buffers.flip())
    for (unsigned first = 0; first < count; first += 2 * width)
      merge_runs(items, buffers.from, runs_at(first, width, count), buffers.to);
  return buffers.from;
}

}  // namespace theca::detail
