#include "hierarchy/image.hpp"

#include <theca/core/error.hpp>

#include <array>
#include <cstring>
#include <utility>

#include "hierarchy/reading.hpp"
#include "hierarchy/sequence.hpp"

namespace theca::detail {
namespace {

/// Calls `f(piece, bytes of the piece)`.
template <Reads reads, class Byte, class F>
void for_each_piece_in(const Layout& layout, Interval offsets, Byte* bytes, const F f) {
  layout.for_each_piece<reads>(offsets, [=](const Piece& piece) {
    f(piece, bytes + (piece.offsets().begin - offsets.begin));
  });
}

/// Calls `f(place in the window, bytes, size)` with what of `image` at `place` is in the window.
template <class F>
void clip(Interval window, Offset place, const void* image, std::size_t size, const F& f) {
  if (const Interval here = window & Interval{place, place + size}; !here.empty())
    f(here.begin - window.begin, static_cast<const std::byte*>(image) + (here.begin - place),
      here.size());
}

/// Runs are short, or differ early, so the first word mostly decides.
bool differ(const std::byte* a, const std::byte* b, std::size_t size) {
  constexpr std::size_t word = sizeof(void*);
  if (size >= word && pointer_at(a) != pointer_at(b)) return true;
  return size != word && std::memcmp(a, b, size) != 0;
}

[[noreturn]] void fail_repointed(const Layout& layout, const Site& site) {
  fail("a kernel changed where ", member_at(layout, site), " points, so sync_host wrote nothing. ",
       "Kernels may change values only; change the shape on the host.");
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

  const std::byte* pointer(const Block& edge) const {
    if (edge.kind == Kind::owner) [[likely]]
      return addresses_(edge.offset);
    if (!edge.host) return nullptr;
    if (!edge.leads_into_other()) return addresses_(edge.offset);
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

void copy(const Piece& piece, std::byte* out) {
  std::memcpy(out, piece.host() + piece.bytes.begin, piece.bytes.size());
}

[[gnu::flatten, gnu::noinline]] void pack_values(const Layout& layout, Interval offsets,
                                                 std::byte* bytes) {
  for_each_piece_in<Reads::all>(layout, offsets, bytes,
                                [](const Piece& piece, std::byte* out) { copy(piece, out); });
}

}  // namespace

void Image::pack(Interval offsets, std::byte* bytes) const {
  const Interval rest{
      layout_.schema->has_mixed_leaves() ? offsets.end : layout_.with_slots(offsets).end,
      offsets.end};
  if (rest.begin != offsets.begin) pack_any({offsets.begin, rest.begin}, bytes);
  if (!rest.empty()) pack_values(layout_, rest, bytes + (rest.begin - offsets.begin));
}

[[gnu::flatten]] void Image::pack_any(Interval offsets, std::byte* bytes) const {
  const SlotImages slots(layout_, addresses_);
  for_each_piece_in<Reads::all>(
      layout_, offsets, bytes, [&slots, this](const Piece& piece, std::byte* out) {
        const Type& type = *piece.type;
        if (!type.values.empty() || type.has_vtables) copy(piece, out);
        if (type.all_values) return;
        const auto put = [out](Offset at, const void* image, std::size_t size) {
          std::memcpy(out + at, image, size);
        };
        slots.for_each(piece, [put](const Site&, auto... image) { put(image...); });
        piece.for_each_run(type.blanks, [&](Interval run) {
          std::memset(out + (run.begin - piece.bytes.begin), 0, run.size());
        });
        if (type.tags.empty() || !tagged_) return;
        piece.for_each_element([&](Offset element, Index) {
          for (const VtableTag& tag : type.tags)
            clip(piece.bytes, element + tag.offset, &tag.tag, sizeof tag.tag, put);
        });
      });
}

[[gnu::flatten]] void Image::unpack(Interval offsets, const std::byte* bytes) const {
  for_each_piece_in<Reads::all>(
      layout_, offsets, bytes, [](const Piece& piece, const std::byte* in) {
        piece.for_each_value_run([&](Interval run) {
          const std::byte* from = in + (run.begin - piece.bytes.begin);
          std::byte* to = const_cast<std::byte*>(piece.host()) + run.begin;
          // Const data may be in read-only memory, or shared with another thread.
          if (differ(to, from, run.size())) std::memcpy(to, from, run.size());
        });
      });
}

[[gnu::flatten]] void Image::check_shape(Interval offsets, const std::byte* bytes) const {
  const SlotImages slots(layout_, addresses_);
  for_each_piece_in<Reads::holders>(
      layout_, layout_.with_slots(offsets), bytes,
      [&slots, this](const Piece& piece, const std::byte* in) {
        slots.for_each(
            piece, [this, in](const Site& site, Offset at, const void* image, std::size_t size) {
              if (std::memcmp(in + at, image, size) != 0) [[unlikely]]
                site.out_of_line([this](const Site& wrong) { fail_repointed(layout_, wrong); });
            });
        if (!piece.type->has_lengths) return;
        bool has_changed = false;
        piece.for_each_value_run([&](Interval run) {
          has_changed = has_changed || differ(piece.host() + run.begin,
                                              in + (run.begin - piece.bytes.begin), run.size());
        });
        if (has_changed) check_lengths(layout_.piece_of(piece.block, piece.bytes), in);
      });
}

/// Evaluates each length on a copy of its element that has the device's values.
[[gnu::noinline]] void Image::check_lengths(const Piece piece, const std::byte* bytes) const {
  const Type& type = *piece.type;
  thread_local std::vector<std::byte> room;
  room.resize(std::max(room.size(), type.size + type.alignment));
  std::byte* const copy = align_up(room.data(), type.alignment);

  piece.for_each_element([&](Offset element, Index edge) {
    const std::byte* host = piece.host() + element;
    std::memcpy(copy, host, type.size);
    piece.with(piece.bytes & Interval{element, element + type.size})
        .for_each_value_run([&](Interval run) {
          std::memcpy(copy + (run.begin - element), bytes + (run.begin - piece.bytes.begin),
                      run.size());
        });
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
  for_each_piece_in<
      Reads::all>(layout_, offsets, bytes, [&](const Piece& piece, const std::byte* in) {
    piece.for_each_value_run([&](Interval run) {
      const std::byte* end = piece.host() + run.end;
      const std::byte* differing =
          std::mismatch(piece.host() + run.begin, end, in + (run.begin - piece.bytes.begin)).first;
      if (differing != end)
        fail(
            layout_.path_at(piece.owner->offset + (differing - piece.host())),
            " differs between host and ",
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
    Offset joins = 0;  // never across two intervals of the region
    layout.for_each_piece(layout.with_slots(offsets), [&](const Piece& piece) {
      if (piece.has_slots()) append(found[task], piece.offsets(), std::exchange(joins, gap));
    });
  });
  std::vector<Interval> shape;
  for (const auto& some : found)
    for (const Interval interval : some) append(shape, interval);
  return shape;
}

}  // namespace theca::detail
