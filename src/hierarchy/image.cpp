#include "hierarchy/image.hpp"

#include <theca/core/error.hpp>

#include <cstring>
#include <utility>

#include "hierarchy/reading.hpp"
#include "hierarchy/sequence.hpp"

namespace theca::detail {
namespace {

/// Calls `f(piece, block, bytes of the piece)`. Small arrays lie apart on the host, so the ones
/// ahead are asked for early.
template <class Byte, class F>
void for_each_piece_in(const Layout& layout, Interval offsets, Byte* bytes, const F& f) {
  constexpr Index lookahead = 16;
  const std::size_t count = layout.blocks.size();
  layout.for_each_piece(offsets, [&](const Piece& piece) {
    if (piece.block + lookahead < count)
      __builtin_prefetch(layout.blocks[piece.block + lookahead].host);
    const Block& block = layout.blocks[piece.block];
    f(piece, block, bytes + (block.offset + piece.bytes.begin - offsets.begin));
  });
}

}  // namespace

/// What the slot holds on the device, or null if nothing. `words` is room for it.
inline const std::byte* Image::slot_bytes(const Site& site, Words& words) const {
  const Block& edge = layout_.blocks[site.edge];
  const Slot& slot = *site.slot;
  const std::byte* on_host = layout_.element_of(site) + slot.offset();
  if (edge.kind == Kind::absent) return nullptr;
  if (edge.kind == Kind::handle) return static_cast<const std::byte*>(held_by(edge).image());
  if (slot.form == Form::optional || slot.form == Form::device_pointer) return on_host;

  words = {};
  if (edge.host) {
    words[0] = reinterpret_cast<std::uintptr_t>(device_pointer(edge));
    if (slot.form == Form::vector)
      words[1] = words[2] = words[0] + layout_.bytes_of(edge);
    else  // A base class may lie some way into its object.
      words[0] += pointer_at(on_host) - edge.host;
  }
  return reinterpret_cast<const std::byte*>(words.data());
}

inline const std::byte* Image::device_pointer(const Block& edge) const {
  if (!edge.leads_into_other()) return addresses_(edge.offset);
  const Block& owner = layout_.blocks[edge.other];
  return addresses_(owner.offset) + (edge.host - owner.host);
}

void Image::pack(Interval offsets, std::byte* bytes) const {
  for_each_piece_in(layout_, offsets, bytes,
                    [&](const Piece& piece, const Block& block, auto* out) {
                      std::memcpy(out, block.host + piece.bytes.begin, piece.bytes.size());
                      const Type& type = layout_.type_of(block);
                      if (type.all_values) return;

                      const auto put = [&](Interval place, const void* source) {
                        const Interval here = place & piece.bytes;
                        if (here.empty()) return;
                        std::byte* to = out + (here.begin - piece.bytes.begin);
                        const std::byte* from =
                            static_cast<const std::byte*>(source) + (here.begin - place.begin);
                        if (here.size() == sizeof(Words))  // fixed sizes need no call
                          std::memcpy(to, from, sizeof(Words));
                        else if (here.size() == sizeof(void*))
                          std::memcpy(to, from, sizeof(void*));
                        else
                          std::memcpy(to, from, here.size());
                      };
                      layout_.for_each_site(piece, [&](const Site& site) {
                        Words words;
                        if (const std::byte* image = slot_bytes(site, words))
                          put(site.slot->bytes() + site.element, image);
                      });
                      if (type.blanks.empty() && type.tags.empty()) return;
                      layout_.for_each_element(piece, [&](Offset element, Index) {
                        for (const Interval blank : type.blanks)
                          if (const Interval here = (blank + element) & piece.bytes; !here.empty())
                            std::memset(out + (here.begin - piece.bytes.begin), 0, here.size());
                        if (tagged_)
                          for (const VtableTag& tag : type.tags)
                            put(Interval{0, sizeof tag.tag} + tag.offset + element, &tag.tag);
                      });
                    });
}

void Image::unpack(Interval offsets, const std::byte* bytes) const {
  for_each_piece_in(layout_, offsets, bytes, [&](const Piece& piece, const Block& block, auto* in) {
    layout_.for_each_value_run(piece, [&](Interval run) {
      const std::byte* from = in + (run.begin - piece.bytes.begin);
      std::byte* to = const_cast<std::byte*>(block.host) + run.begin;
      if (!block.read_only || std::memcmp(to, from, run.size()) != 0)
        std::memcpy(to, from, run.size());
    });
  });
}

void Image::check_shape(Interval offsets, const std::byte* bytes) const {
  for_each_piece_in(layout_, offsets, bytes, [&](const Piece& piece, const Block& block, auto* in) {
    layout_.for_each_site(piece, [&](const Site& site) {
      Words words;
      const std::byte* expected = slot_bytes(site, words);
      const Interval place = site.slot->bytes() + site.element;
      const Interval here = place & piece.bytes;
      if (expected && std::memcmp(in + (here.begin - piece.bytes.begin),
                                  expected + (here.begin - place.begin), here.size()) != 0)
        fail("a kernel changed where ", member_at(layout_, site), " points, so sync_host wrote ",
             "nothing. Kernels may change values only; change the shape on the host.");
    });
    if (layout_.type_of(block).has_lengths) check_lengths(piece, in);
  });
}

/// Evaluates each length on a copy of its element that has the device's values.
void Image::check_lengths(const Piece& piece, const std::byte* bytes) const {
  const Block& block = layout_.blocks[piece.block];
  const Type& type = layout_.type_of(block);
  thread_local std::vector<std::byte> room;
  room.resize(std::max(room.size(), type.size + type.alignment));
  std::byte* const copy = align_up(room.data(), type.alignment);

  layout_.for_each_element(piece, [&](Offset element, Index edge) {
    const std::byte* host = block.host + element;
    const Piece here{piece.block, piece.bytes & Interval{element, element + type.size}};
    bool copied = false;
    layout_.for_each_value_run(here, [&](Interval run) {
      const std::byte* from = bytes + (run.begin - piece.bytes.begin);
      if (std::memcmp(block.host + run.begin, from, run.size()) == 0) return;
      if (!std::exchange(copied, true)) std::memcpy(copy, host, type.size);
      std::memcpy(copy + (run.begin - element), from, run.size());
    });
    if (!copied) return;
    for (const Slot& slot : type.slots) {
      const Site site{piece.block, element, &slot, edge++};
      if (slot.form != Form::array || !is_present(slot, host)) continue;
      const std::uint64_t on_host = read_length(slot, host).length;
      const std::uint64_t on_device = read_length(slot, copy).length;
      if (on_device != on_host)
        fail("the length of ", member_at(layout_, site), " is ",
             static_cast<std::int64_t>(on_device), " on the device and ", on_host, " on the host, ",
             "so sync_host wrote nothing. Change ", slot.length_text, " on the host only, and ",
             "mark its object with modify_host.");
    }
  });
}

void Image::check_values(Interval offsets, const std::byte* bytes) const {
  for_each_piece_in(layout_, offsets, bytes, [&](const Piece& piece, const Block& block, auto* in) {
    layout_.for_each_value_run(piece, [&](Interval run) {
      const std::byte* end = block.host + run.end;
      const std::byte* differing =
          std::mismatch(block.host + run.begin, end, in + (run.begin - piece.bytes.begin)).first;
      if (differing != end)
        fail(
            layout_.path_at(block.offset + (differing - block.host)), " differs between host and ",
            "device, but is not marked. Call modify_host or modify_device on it where it changes.");
    });
  });
}

std::vector<Interval> shape_of(const Layout& layout, std::span<const Interval> region) {
  // A short gap costs less to copy than to skip.
  constexpr Offset gap = 1024;
  const Sequence sequence(region);
  std::vector<std::vector<Interval>> found(sequence.tasks());
  sequence.in_parallel([&](std::size_t task, Interval offsets) {
    if (!layout.has_slots_in(offsets)) return;
    Offset joins = 0;  // never across two intervals of the region
    layout.for_each_piece(offsets, [&](const Piece& piece) {
      if (!layout.type_of(layout.blocks[piece.block]).slots.empty())
        append(found[task], layout.offsets_of(piece), std::exchange(joins, gap));
    });
  });
  std::vector<Interval> shape;
  for (const auto& some : found)
    for (const Interval interval : some) append(shape, interval);
  return shape;
}

}  // namespace theca::detail
