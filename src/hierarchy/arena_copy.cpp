#include "hierarchy/arena_copy.hpp"

#include <theca/core/error.hpp>
#include <theca/core/type_name.hpp>

#include <map>
#include <set>
#include <tuple>
#include <vector>

#include "hierarchy/interval_set.hpp"
#include "hierarchy/lay_out.hpp"
#include "hierarchy/reading.hpp"

namespace theca::detail {
namespace {

[[noreturn, gnu::noinline]] void fail_outside(const Slot& slot, Offset count) {
  fail(slot.name.empty() ? "a row" : slot.name, " leads to ", static_cast<std::int64_t>(count),
       " elements that are not in the arena. Allocate them from it, or list the pointer as ",
       "theca::on_device.");
}

/// A pointer to one object has been followed if it leads into the copy already.
/// A length may read through other pointers, so all pointers in reach are moved before any is read.
/// For that, an object's arrays that lead on are followed first, in their order, and each to its
/// end.
class ArenaRelocation {
 public:
  ArenaRelocation(const Schema& schema, std::byte* copy, const std::byte* device, std::size_t size)
      : schema_(schema), copy_(copy), device_(device), size_(size) {}

  void run() {
    unmoved_.push_back({copy_, 1, &schema_[Schema::root_type]});
    while (!unmoved_.empty() || !unmeasured_.empty()) {
      if (unmoved_.empty()) {
        const auto [run, slot] = unmeasured_.back();
        unmeasured_.pop_back();
        follow_arrays(run, *slot);
        continue;
      }
      const Run run = unmoved_.back();
      unmoved_.pop_back();
      move_pointers(run);
      for (const bool leads_on : {false, true})
        for (auto slot = run.type->slots.rbegin(); slot != run.type->slots.rend(); ++slot)
          if (slot->description->read_array && schema_[slot->targets[0]].slots.empty() != leads_on)
            unmeasured_.emplace_back(run, &*slot);
    }
  }

 private:
  struct Run {
    std::byte* bytes;
    std::size_t count;
    const Type* type;
    const std::byte* holder = nullptr;  // of the table, if these are rows
  };

  /// Calls `f(element, row)`. Threads can share the elements only if `f` adds to no queue.
  template <class F>
  static void for_each_element(const Run& run, bool queues, const F f) {
    for_each_stretch(0, run.count, queues ? run.count : 4096,
                     [&](auto, std::size_t first, std::size_t last) {
                       const Run here = run;
                       const std::size_t size = here.type->size;
                       for (std::size_t i = first; i < last; ++i) f(here.bytes + i * size, i);
                     });
  }

  static Offset distance(const std::byte* from, const std::byte* to) {
    return reinterpret_cast<std::uintptr_t>(to) - reinterpret_cast<std::uintptr_t>(from);
  }

  bool move_pointer(std::byte* word) const {
    const Offset offset = distance(device_, pointer_at(word));
    if (offset > size_) return false;
    const std::byte* moved = copy_ + offset;
    std::memcpy(word, &moved, sizeof moved);
    return true;
  }

  std::byte* target(const Slot& slot, const std::byte* element, Offset count, Offset size) const {
    const Offset offset = distance(copy_, pointer_at(element + slot.offset()));
    Offset bytes = 0;
    if (offset > size_ || __builtin_mul_overflow(count, size, &bytes) || bytes > size_ - offset)
      fail_outside(slot, count);
    return copy_ + offset;
  }

  /// Where a listed array is shows only once its length is read, but it is none of the values.
  const std::vector<Offset>& array_words(const Type& type) {
    const auto [known, is_new] = array_words_.try_emplace(&type);
    if (!is_new) return known->second;
    IntervalSet other;
    for (const Interval run : type.values) other.insert(run);
    for (const Interval blank : type.blanks) other.insert(blank);
    for (const Slot& slot : type.slots)
      if (!slot.description->read_array) other.insert(slot.bytes());
    for (Offset word = 0; word < type.size; word += sizeof(void*))
      if (!other.intersects({word, word + sizeof(void*)})) known->second.push_back(word);
    return known->second;
  }

  void move_pointers(const Run& run) {
    for (const Slot& slot : run.type->slots) {
      if (slot.form != Form::shared && slot.form != Form::link) continue;
      const Type* const type = slot.form == Form::link ? nullptr : &schema_[slot.targets[0]];
      const bool leads_on = type && !type->slots.empty();
      for_each_element(run, leads_on, [&](std::byte* element, std::size_t) {
        std::byte* const word = element + slot.offset();
        if (!is_present(slot, element) || !pointer_at(word)) return;
        const bool moved = move_pointer(word);
        std::byte* const object = target(slot, element, type ? 1 : 0, slot.target_size);
        if (moved && leads_on) unmoved_.push_back({object, 1, type});
      });
    }
    for (const Offset word : array_words(*run.type))
      for_each_element(
          run, false, [=, this](std::byte* element, std::size_t) { move_pointer(element + word); });
  }

  void follow_arrays(const Run& run, const Slot& slot) {
    const Type& type = schema_[slot.targets[0]];
    const bool leads_on = !type.slots.empty();
    for_each_element(run, leads_on, [&, leads_on](std::byte* element, std::size_t row) {
      if (!is_present(slot, element)) return;
      const Offset count = slot.form == Form::row
                               ? slot.description->read_array(run.holder, row).length
                               : read_length(slot, element).length;
      if (count == 0) return;
      std::byte* const first = target(slot, element, count, type.size);
      if (leads_on) add_run({first, count, &type, element + slot.holder.begin});
    });
  }

  [[gnu::noinline]] void add_run(const Run& run) {
    if (followed_.emplace(run.bytes, run.count, run.type).second) unmoved_.push_back(run);
  }

  const Schema& schema_;
  std::byte* copy_;
  const std::byte* device_;
  std::size_t size_;
  std::vector<Run> unmoved_;
  std::vector<std::pair<Run, const Slot*>> unmeasured_;
  std::set<std::tuple<std::byte*, Offset, const Type*>> followed_;
  std::map<const Type*, std::vector<Offset>> array_words_;
};

}  // namespace

void require_buildable(const Schema& schema) {
  for (const Type& type : schema.types()) {
    if (type.has_vtables)
      fail(
          type_name(*type.description->type), " has virtual functions, and a vtable pointer that ",
          "is set in a kernel works in that source file only. Build it on the host and mirror it.");
    for (const Slot& slot : type.slots)
      if (slot.form == Form::vector || slot.form == Form::unique || slot.form == Form::handle ||
          (slot.form == Form::shared && slot.size != sizeof(void*)))
        fail(slot.name, " manages its own memory, which it cannot do in a kernel. Use a pointer ",
             "into the arena, listed as theca::array or theca::object.");
  }
}

void relocate_arena(const Schema& schema, std::byte* copy, const std::byte* device,
                    std::size_t size) {
  ArenaRelocation(schema, copy, device, size).run();
  // Refuses a link to something that nothing else reaches, whose pointers have not been moved.
  if (schema.has_links()) lay_out(schema, copy);
}

}  // namespace theca::detail
