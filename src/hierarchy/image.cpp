#include "hierarchy/image.hpp"

#include <theca/core/error.hpp>

#include <cstring>
#include <utility>

#include "hierarchy/reading.hpp"
#include "hierarchy/sequence.hpp"

namespace theca::detail {
namespace {

/// Calls `f(piece, block, bytes of the piece)`.
template <class Byte, class F>
void for_each_piece_in(const Layout& layout, Interval offsets, Byte* bytes, const F& f) {
  const Block* const blocks = layout.blocks.begin();
  layout.for_each_piece(offsets, [&layout, &f, blocks, bytes, offsets](const Piece& piece) {
    layout.prefetch_ahead_of(piece.block);
    const Block& block = blocks[piece.block];
    f(piece, block, bytes + (block.offset + piece.bytes.begin - offsets.begin));
  });
}

/// Calls `f(place in the window, bytes, size)` with what of `image` at `place` is in the window.
template <class F>
void clip(Interval window, Offset place, const void* image, std::size_t size, const F& f) {
  if (const Interval here = window & Interval{place, place + size}; !here.empty())
    f(here.begin - window.begin, static_cast<const std::byte*>(image) + (here.begin - place),
      here.size());
}

/// The same for a row of pointers, which stay in registers unless the window cuts them.
template <class F, class... Pointers>
[[gnu::always_inline]] inline void clip_pointers(Interval window, Offset place, const F& f,
                                                 const Pointers... pointers) {
  constexpr std::size_t word = sizeof(void*), size = sizeof...(pointers) * word;
  if (!window.contains({place, place + size})) [[unlikely]] {
    const void* const image[] = {pointers...};
    return clip(window, place, image, size, f);
  }
  Offset at = place - window.begin;
  ((f(at, &pointers, word), at += word), ...);
}

[[noreturn]] void fail_repointed(const Layout& layout, const Site site) {
  fail("a kernel changed where ", member_at(layout, site), " points, so sync_host wrote nothing. ",
       "Kernels may change values only; change the shape on the host.");
}

const std::byte* device_pointer(const Block* blocks, const AddressMap& addresses,
                                const Block& edge) {
  if (!edge.host) return nullptr;
  if (!edge.leads_into_other()) return addresses(edge.offset);
  const Block& owner = blocks[edge.other];
  return addresses(owner.offset) + (edge.host - owner.host);
}

}  // namespace

/// Calls `f(site, place in the piece, bytes, size)` with what each slot holds on the device.
template <class F>
void Image::for_each_slot_image(const Piece& piece, const F f) const {
  const Block* const blocks = layout_.blocks.begin();
  const std::byte* const host = blocks[piece.block].host;
  const AddressMap addresses = addresses_;
  const Interval window = piece.bytes;
  layout_.for_each_column(piece, [=](const Column column) {
    const Slot& slot = *column.first.slot;
    const Form form = slot.form;
    const Offset offset = slot.offset();
    const std::size_t size = slot.size;
    for (std::size_t i = 0; i < column.count; ++i) {
      const Site site = column[i];
      const Block& edge = blocks[site.edge];
      const Offset place = site.element + offset;
      const auto give = [&](Offset at, const void* image, std::size_t n) { f(site, at, image, n); };
      if (edge.kind == Kind::absent) continue;
      if (form == Form::vector) {
        const std::byte* first = device_pointer(blocks, addresses, edge);
        clip_pointers(window, place, give, first, first + edge.bytes, first + edge.bytes);
      } else if (form == Form::handle) {
        clip(window, place, held_by(edge).image(), size, give);
      } else if (form == Form::optional || form == Form::device_pointer) {
        clip(window, place, host + place, size, give);
      } else {
        // A base class may lie some way into its object. A shared_ptr gets no owner.
        const std::byte* const object =
            device_pointer(blocks, addresses, edge) + (pointer_at(host + place) - edge.host);
        size == sizeof object ? clip_pointers(window, place, give, object)
                              : clip_pointers(window, place, give, object, decltype(object){});
      }
    }
  });
}

void Image::pack(Interval offsets, std::byte* bytes) const {
  const Type* const types = layout_.schema->types().data();
  for_each_piece_in(layout_, offsets, bytes,
                    [=, this](const Piece& piece, const Block& block, auto* out) {
                      const Type& type = types[block.type];
                      if (!type.values.empty() || type.has_vtables)
                        std::memcpy(out, block.host + piece.bytes.begin, piece.bytes.size());
                      if (!type.all_values) pack_structure(piece, type, out);
                    });
}

void Image::pack_structure(const Piece& piece, const Type& type, std::byte* bytes) const {
  const auto put = [bytes](Offset at, const void* image, std::size_t size) {
    std::memcpy(bytes + at, image, size);
  };
  for_each_slot_image(piece, [put](const Site&, auto... image) { put(image...); });
  if (type.blanks.empty() && type.tags.empty()) return;
  layout_.for_each_element(piece, [&](Offset element, Index) {
    for (const Interval blank : type.blanks)
      if (const Interval here = (blank + element) & piece.bytes; !here.empty())
        std::memset(bytes + (here.begin - piece.bytes.begin), 0, here.size());
    if (tagged_)
      for (const VtableTag& tag : type.tags)
        clip(piece.bytes, element + tag.offset, &tag.tag, sizeof tag.tag, put);
  });
}

void Image::unpack(Interval offsets, const std::byte* bytes) const {
  for_each_piece_in(layout_, offsets, bytes,
                    [this](const Piece& piece, const Block& block, auto* in) {
                      layout_.for_each_value_run(piece, [&](Interval run) {
                        const std::byte* from = in + (run.begin - piece.bytes.begin);
                        std::byte* to = const_cast<std::byte*>(block.host) + run.begin;
                        // Const data may be in read-only memory, or shared with another thread.
                        if (std::memcmp(to, from, run.size()) != 0)
                          std::memcpy(to, from, run.size());
                      });
                    });
}

void Image::check_shape(Interval offsets, const std::byte* bytes) const {
  for_each_piece_in(layout_, offsets, bytes, [&](const Piece& piece, const Block& block, auto* in) {
    if (layout_.type_of(block).slots.empty()) return;
    for_each_slot_image(
        piece, [this, in](const Site& site, Offset at, const void* image, std::size_t size) {
          if (std::memcmp(in + at, image, size) != 0) fail_repointed(layout_, site);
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
      const std::int64_t on_host = read_length(slot, host).length;
      const std::int64_t on_device = read_length(slot, copy).length;
      if (on_device != on_host)
        fail("the length of ", member_at(layout_, site), " is ", on_device, " on the device and ",
             on_host, " on the host, ", "so sync_host wrote nothing. Change ", slot.length_text,
             " on the host only, and ", "mark its object with modify_host.");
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
