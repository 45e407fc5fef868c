#include <theca/core/error.hpp>
#include <theca/mpi/broadcast_hierarchy.hpp>
#include <theca/table/faults.hpp>

#include <cstring>
#include <functional>
#include <map>
#include <optional>

#include "core/pages.hpp"
#include "hierarchy/image.hpp"
#include "hierarchy/lay_out.hpp"
#include "hierarchy/mirror_loan.hpp"
#include "hierarchy/reading.hpp"
#include "hierarchy/storage.hpp"

namespace theca::detail {
namespace {

constexpr Offset word_bytes = sizeof(void*), group_bytes = 64 * word_bytes;

/// Changes with the name, size or place of any member of any type.
std::size_t fingerprint(const Schema& schema) {
  std::string all;
  for (const Type& type : schema.types()) {
    all += text(type.description->type->name(), ' ', type.size, ' ', type.alignment);
    for (const Subobject& member : type.subobjects)
      all += text(member.path, member.type->name(), member.bytes.begin, ' ', member.bytes.end);
    for (const Slot& slot : type.slots) all += text(slot.path, static_cast<int>(slot.form));
  }
  return std::hash<std::string>()(all);
}

/// What all ranks must agree on.
const std::string& call_for(const Schema& schema) {
  thread_local std::map<const Schema*, std::string> calls;
  std::string& call = calls[&schema];
  if (call.empty())
    call = text("a broadcast of ", Layout(schema).root_name(), " (layout ",
                fingerprint(schema) % 1'000'000'007, ')');
  return call;
}

/// Sets the bit of each word at `offsets` that points into the hierarchy.
void find_pointers(const Layout& layout, Interval offsets, std::uint64_t* is_pointer) {
  layout.for_each_piece(layout.with_slots(offsets), [&](const Piece& piece) {
    piece.for_each_site([&](const Site& site) {
      const Form form = site.slot->form;
      const Block& edge = layout.blocks[site.edge];
      const void* const target = edge.host;
      if (!target || (form == Form::link && !edge.may_be_link())) return;
      if (form == Form::handle ||
          (form == Form::device_pointer && target != shared_lookup_recorder().words()))
        fail(member_at(layout, site),
             " leads to device memory outside the hierarchy, which cannot ",
             "be broadcast with it. Broadcast that by itself, and list the member as host_only.");
      const Offset first = layout.offsets_of(site).begin;
      const Interval words =
          Interval{first, first + (form == Form::vector ? 3 : 1) * word_bytes} & offsets;
      for (Offset at = words.begin; at < words.end; at += word_bytes)
        is_pointer[at / group_bytes] |= std::uint64_t{1} << (at / word_bytes % 64);
    });
  });
}

/// A bit for each word of the hierarchy.
Buffer<std::uint64_t> pointer_bits(const Layout& layout, std::size_t groups) {
  Buffer<std::uint64_t> is_pointer;
  is_pointer.resize(groups);
  for_each_stretch(0, groups, 512, [&](auto, std::size_t first, std::size_t last) {
    std::fill(is_pointer.begin() + first, is_pointer.begin() + last, 0);
    find_pointers(layout,
                  Interval{first * group_bytes, last * group_bytes} & Interval{0, layout.end},
                  is_pointer.begin());
  });
  return is_pointer;
}

/// Writes `offsets` of the message for `memory`: the hierarchy, and behind it those bits.
void fill_message(const Layout& layout, const Buffer<std::uint64_t>& is_pointer, std::byte* memory,
                  Interval offsets, std::byte* to) {
  const Offset bits_begin = is_pointer.size() * group_bytes;
  // A vtable pointer means nothing in another process, even on a CPU.
  const Image image(layout, {memory, memory + layout.heap_begin, layout.heap_begin}, true);
  if (offsets.begin < layout.end) image.pack(offsets & Interval{0, layout.end}, to);
  if (const Interval bits = offsets & Interval{bits_begin, offsets.end}; !bits.empty())
    std::memcpy(to + (bits.begin - offsets.begin),
                reinterpret_cast<const std::byte*>(is_pointer.begin()) + (bits.begin - bits_begin),
                bits.size());
}

}  // namespace

ReceivedHierarchy broadcast_hierarchy(const Ranks& ranks, Stream& stream, int root,
                                      Describe describe, const void* object,
                                      const std::type_info& dynamic_type) {
  const bool sending = ranks.rank() == root;
  const Schema* schema = nullptr;
  std::uintptr_t faults = 0;
  std::optional<Layout> layout;
  const StepNumbers from_root = ranks.together([&](Notice& notice) {
    schema = &Schema::of(describe);
    ranks.name_call(notice, call_for(*schema), root);
    faults = reinterpret_cast<std::uintptr_t>(shared_lookup_recorder().words());
    if (!sending) return;
    if (!object) fail("the root's object is null. Pass it the object to broadcast.");
    require_exact_type(describe, dynamic_type);
    layout = lay_out(*schema, object);
    notice.numbers = {ceil_div(layout->end, group_bytes), faults};
  });
  const std::size_t groups = from_root[0];
  const std::uintptr_t root_faults = from_root[1];
  const std::size_t bytes = groups * (group_bytes + sizeof(std::uint64_t));

  std::shared_ptr<MirrorLoan> loan;
  std::byte* memory = nullptr;
  Buffer<std::uint64_t> is_pointer;
  const auto prepare = [&](Notice& notice) -> Message {
    const auto storage = std::make_shared<Storage>();
    storage->root = allocate_aligned(stream, "theca::broadcast", bytes, schema->alignment());
    memory = storage->root.get();
    loan = std::make_shared<MirrorLoan>(storage);
    if (sending) {
      is_pointer = pointer_bits(*layout, groups);
      notice.numbers[0] = reinterpret_cast<std::uintptr_t>(memory);
    } else if (stream.is_host_accessible()) {
      fault_in(memory, memory + bytes);
    }
    return {{{memory, bytes}}, [&](Offset first, Offset last, std::byte* to) {
              fill_message(*layout, is_pointer, memory, {first, last}, to);
            }};
  };
  const std::uintptr_t root_memory = ranks.broadcast(stream, root, prepare)[0];

  return {{memory, std::move(loan)},
          {reinterpret_cast<std::uintptr_t*>(memory),
           reinterpret_cast<const std::uint64_t*>(memory + groups * group_bytes), groups,
           reinterpret_cast<std::uintptr_t>(memory) - root_memory, root_faults, faults}};
}

}  // namespace theca::detail
