#pragma once
// The elements, slots and values within some bytes of one array.
// Every sync runs these loops once for each array. Their callers are marked `flatten`, and the rare
// cases `noinline`, which leaves one short loop for the common ones.

#include <cstddef>

#include "hierarchy/block.hpp"
#include "hierarchy/schema.hpp"

namespace theca::detail {

/// One slot of one element.
struct Site {
  Index parent;
  Offset element;  // in bytes from the parent's first
  const Slot* slot;
  Index edge;  // the block that says what the slot leads to

  /// Calls `f(*this)` on a rare path. A loop that passed the Site itself would build it in memory
  /// at every step, which takes longer than the step.
  template <class F>
  auto out_of_line(const F f) const {
    return call(parent, element, slot, edge, f);
  }

 private:
  template <class F>
  [[gnu::noinline]] static auto call(Index parent, Offset element, const Slot* slot, Index edge,
                                     const F f) {
    return f(Site{parent, element, slot, edge});
  }
};

/// One slot of `count` elements in a row. Hot loops run down these, and so decide on the slot once.
struct Column {
  Site first;
  const std::byte* host;  // the parent's first element
  std::size_t count;
  Offset stride;
  std::size_t edge_stride;
  bool is_cut;  // it is one slot, of which the piece has only some bytes

  Site operator[](std::size_t i) const {
    return {first.parent, first.element + i * stride, first.slot,
            static_cast<Index>(first.edge + i * edge_stride)};
  }
  Column part(std::size_t begin, std::size_t end) const {
    return {(*this)[begin], host, end - begin, stride, edge_stride, is_cut};
  }
};

/// Some of the bytes of an owner, counted from its first element.
struct Piece {
  Index block;
  Interval bytes;
  bool is_whole;
  const Block* owner;
  const Type* type;

  const std::byte* host() const { return owner->host; }
  Interval offsets() const { return bytes + owner->offset; }
  bool has_slots() const { return !type->slots.empty(); }
  bool is_one_element() const { return is_whole && bytes.end == type->size; }
  /// Other bytes of the same owner.
  Piece with(Interval others) const { return {block, others, false, owner, type}; }

  /// Calls `f(element, first_edge)` for each element that the piece touches.
  template <class F>
  void for_each_element(const F& f) const {
    if (is_one_element()) return f(Offset{0}, owner->first_child);
    const std::size_t size = type->size, slots = type->slots.size();
    const Offset first = bytes.begin == 0 ? 0 : bytes.begin / size;
    Index edge = owner->first_child + first * slots;
    for (Offset element = first * size; element < bytes.end; element += size, edge += slots)
      f(element, edge);
  }

  /// Calls `f(column)` for each slot, with the elements in which the piece touches it.
  template <class F>
  void for_each_column(const F& f) const {
    if (!is_one_element()) return for_each_long_column(block, bytes, owner, type, F(f));
    Index edge = owner->first_child;
    for (const Slot& slot : type->slots)
      f(Column{{block, 0, &slot, edge++}, host(), 1, 1, 1, false});
  }

  template <class F>
  void for_each_site(const F& f) const {
    for_each_column([&](const Column& column) {
      for (std::size_t i = 0; i < column.count; ++i) f(column[i]);
    });
  }

  /// Calls `f(bytes)` for each run of values in the piece.
  template <class F>
  void for_each_value_run(const F& f) const {
    if (type->all_values) return f(bytes);
    for_each_run(type->values, f);
  }

  /// The same within the owner's `own_bytes`.
  template <class F>
  void for_each_own_value_run(const F& f) const {
    const Offset end = type->own_bytes(owner->bytes);
    for_each_value_run([&](Interval run) {
      if (run.begin < end) f(Interval{run.begin, std::min(run.end, end)});
    });
  }

  /// Calls `f(bytes)` with what the piece has of `runs`, in each element.
  template <class F>
  void for_each_run(const std::vector<Interval>& runs, const F& f) const {
    if (runs.empty()) return;
    for_each_element([&](Offset element, Index) {
      for (const Interval run : runs)
        if (is_whole)
          f(run + element);
        else if (const Interval here = (run + element) & bytes; !here.empty())
          f(here);
    });
  }

 private:
  template <class F>
  [[gnu::noinline, gnu::flatten]] static void for_each_long_column(Index block, Interval bytes,
                                                                   const Block* owner,
                                                                   const Type* type, const F f) {
    const bool is_whole = bytes.size() == owner->bytes;
    const std::size_t size = type->size, slots = type->slots.size();
    const std::size_t count = is_whole && slots != 0 ? bytes.end / size : 0;
    const Interval in_first = bytes - (is_whole ? 0 : bytes.begin / size * size);
    type->for_each_slot_near(in_first.end <= size ? in_first : Interval{0, size}, [&](std::size_t
                                                                                          i) {
      const Slot& slot = type->slots[i];
      const Interval place = slot.bytes();
      std::size_t first = 0, last = count;
      if (!is_whole) {
        first = (bytes.begin + size - place.end) / size;
        last = (bytes.end + size - 1 - place.begin) / size;
      }
      const auto is_cut = [&](std::size_t at) { return !bytes.contains(place + at * size); };
      while (first < last) {
        const bool cut = is_cut(first);
        const std::size_t next = cut ? first + 1 : last - is_cut(last - 1);
        const auto edge = static_cast<Index>(owner->first_child + first * slots + i);
        f(Column{{block, first * size, &slot, edge}, owner->host, next - first, size, slots, cut});
        first = next;
      }
    });
  }
};

}  // namespace theca::detail
