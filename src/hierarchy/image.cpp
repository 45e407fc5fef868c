#include "hierarchy/image.hpp"

#include <theca/core/error.hpp>

#include <cstring>
#include <utility>

#include "hierarchy/reading.hpp"
#include "hierarchy/sequence.hpp"
#include "hierarchy/slot_images.hpp"

namespace theca::detail {
namespace {

/// Calls `f(piece, bytes of the piece)`.
template <Reads reads, class Byte, class F>
void for_each_piece_in(const Layout& layout, Interval offsets, Byte* bytes, const F f) {
  layout.for_each_piece<reads>(offsets, [=](const Piece& piece) {
    f(piece, bytes + (piece.offsets().begin - offsets.begin));
  });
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
  // The arrays of a hierarchy's last level mostly hold values alone, and get a loop of their own.
  const Interval front = layout_.schema->has_mixed_leaves() ? offsets : layout_.with_slots(offsets);
  if (!front.empty()) pack_any(front, bytes);
  if (front.end != offsets.end)
    pack_values(layout_, {front.end, offsets.end}, bytes + front.size());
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
        piece.for_each_own_value_run([&](Interval run) {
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
      if (!slot.description->read_array || !is_present(slot, host)) continue;
      const auto require_same = [&](ArrayReading on_host, ArrayReading on_device, const char* of,
                                    std::string_view length) {
        if (on_device.length != on_host.length)
          fail("the length of ", of, member_at(layout_, site), " is ", on_device.length,
               " on the device and ", on_host.length, " on the host, so sync_host wrote nothing. ",
               "Change ", length, " on the host only, and mark its object with modify_host.");
      };
      require_same(read_length(slot, host), read_length(slot, copy), "", slot.length_text);
      const ReadArray row_length = row_lengths_of(slot);
      const std::size_t rows = row_length ? layout_.blocks[site.edge].bytes / slot.target_size : 0;
      for (std::size_t row = 0; row < rows; ++row)
        require_same(row_length(host + slot.holder.begin, row),
                     row_length(copy + slot.holder.begin, row), "a row of ", "it");
    }
  });
}

void Image::check_values(Interval offsets, const std::byte* bytes) const {
  const auto check = [&](const Piece& piece, const std::byte* in) {
    piece.for_each_own_value_run([&](Interval run) {
      const std::byte *const host = piece.host(), *const end = host + run.end;
      const std::byte* const differing =
          std::mismatch(host + run.begin, end, in + (run.begin - piece.bytes.begin)).first;
      if (differing == end) return;
      fail(layout_.path_at(piece.owner->offset + (differing - host)), " differs between host and ",
           "device, but is not marked. Call modify_host or modify_device on it where it changes.");
    });
  };
  for_each_piece_in<Reads::all>(layout_, offsets, bytes, check);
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
