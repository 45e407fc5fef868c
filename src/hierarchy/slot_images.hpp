#pragma once

#include <array>
#include <cstddef>

#include "hierarchy/address_map.hpp"
#include "hierarchy/layout.hpp"
#include "hierarchy/reading.hpp"

namespace theca::detail {

/// Calls `f(place in the window, bytes, size)` with what of `image` at `place` is in the window.
template <class F>
void clip(Interval window, Offset place, const void* image, std::size_t size, const F& f) {
  if (const Interval here = window & Interval{place, place + size}; !here.empty())
    f(here.begin - window.begin, static_cast<const std::byte*>(image) + (here.begin - place),
      here.size());
}

/// Says what each slot holds on the device.
class SlotImages {
 public:
  SlotImages(const Layout& layout, const AddressMap& addresses)
      : blocks_(layout.blocks.begin()), addresses_(addresses) {}

  /// Calls `f(site, place in the piece, bytes, size)` for each slot that the piece touches.
  template <class F>
  void for_each(const Piece& piece, const F f) const {
    piece.for_each_column([&self = *this, window = piece.bytes, f](const Column column) {
      const Slot& slot = *column.first.slot;
      if (!slot.is_pointers || column.is_cut) return self.clip_each(Column(column), window, F(f));
      const Offset offset = slot.offset();
      const auto give_each = [&](const auto words_of) {
        for (std::size_t i = 0; i < column.count; ++i) {
          const Site site = column[i];
          Offset at = site.element + offset - window.begin;
          for (const std::byte* word :
               words_of(self.blocks_[site.edge], column.host + site.element + offset)) {
            f(site, at, &word, sizeof word);
            at += sizeof word;
          }
        }
      };
      if (slot.form == Form::vector)
        give_each([&](const Block& edge, auto) { return self.vector(edge); });
      else if (slot.size == sizeof(void*))
        give_each([&](const Block& edge, auto host) { return Words<1>{self.object(edge, host)}; });
      else  // A shared_ptr gets no owner.
        give_each([&](const Block& edge, auto host) { return Words<2>{self.object(edge, host)}; });
    });
  }

 private:
  template <std::size_t count>
  using Words = std::array<const std::byte*, count>;

  /// An empty array that lies in no other gets any address but null.
  const std::byte* pointer(const Block& edge) const {
    if (edge.kind == Kind::owner) [[likely]]
      return addresses_(edge.offset);
    if (!edge.leads_into_other()) return edge.may_be_link() ? addresses_.root : nullptr;
    const Block& owner = blocks_[edge.other];
    return addresses_(owner.offset) + (edge.host - owner.host);
  }
  Words<3> vector(const Block& edge) const {
    const std::byte* const first = pointer(edge);
    return {first, first + edge.bytes, first + edge.bytes};
  }
  /// A base class may lie some way into its object.
  const std::byte* object(const Block& edge, const std::byte* on_host) const {
    return pointer(edge) + (pointer_at(on_host) - edge.host);
  }

  /// For any form, and any part of it.
  template <class F>
  [[gnu::noinline]] void clip_each(const Column column, Interval window, const F f) const {
    const Slot& slot = *column.first.slot;
    for (std::size_t i = 0; i < column.count; ++i) {
      const Site site = column[i];
      const Block& edge = blocks_[site.edge];
      if (edge.kind == Kind::absent) continue;
      const Offset place = site.element + slot.offset();
      const auto give = [&](const void* image) {
        clip(window, place, image, slot.size, [&](auto... some) { f(site, some...); });
      };
      if (slot.form == Form::vector)
        give(vector(edge).data());
      else if (slot.form == Form::handle)
        give(held_by(edge).image());
      else if (slot.form == Form::optional || slot.form == Form::device_pointer)
        give(column.host + place);
      else
        give(Words<2>{object(edge, column.host + place)}.data());
    }
  }

  const Block* blocks_;
  AddressMap addresses_;
};

}  // namespace theca::detail
