#pragma once
// The types of one hierarchy, flattened: what is where in an element, at any depth of nesting.

#include <theca/hierarchy/description.hpp>
#include <theca/hierarchy/mirror_state.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "hierarchy/interval.hpp"

namespace theca::detail {

using TypeIndex = std::uint16_t;

/// The common slots, which have loops of their own. None is inside an optional.
enum class Common : std::uint8_t { vector, array, object, no };

/// A member that is not plain values: a vector, a pointer, a handle or an optional's flag.
struct Slot {
  const Description* description;
  Form form;
  std::size_t size;
  Interval holder;                  // the object whose list names it
  std::vector<std::size_t> guards;  // the flags of the optionals that it is inside
  std::vector<TypeIndex> targets;   // one, or one for each variant
  std::string name;                 // "Compound::energy_"
  std::string path;                 // ".compounds[2].energy_"
  std::string length_text;          // "points_"

  /// A listed array shows where it is only when its length is first read.
  Offset offset() const { return std::atomic_ref(known_offset).load(std::memory_order_relaxed); }
  void learn_offset(Offset at) const {
    if (at != offset()) [[unlikely]]
      set_offset(at);
  }
  /// Throws if that is not in the holder.
  void set_offset(Offset at) const;
  Interval bytes() const { return Interval{0, size} + offset(); }

  mutable Offset known_offset = 0;
  Common common = Common::no;
  bool is_pointers = false;     // it is always there, and leads into the device half
  std::size_t target_size = 0;  // that of `targets[0]`
  Anchor anchor;                // from the start of the holder
};

/// A member at any depth of nesting, by which a part is recognised and named.
struct Subobject {
  Interval bytes;
  const std::type_info* type;
  std::string path;
};

struct VtableTag {
  Offset offset;
  std::uintptr_t tag;
};

struct Type {
  static constexpr std::size_t slots_a_group = 64;

  std::size_t size = 1, alignment = 1;
  std::size_t lent_tail = 0;
  bool all_values = true;
  bool has_vtables = false;
  bool has_lengths = false;  // some slot is a listed array, or a table of rows
  std::vector<Slot> slots;
  /// For each group of slots, the bytes that hold them and, for listed arrays and cursors, their
  /// holders.
  std::vector<Interval> slot_groups;
  std::vector<Interval> values;  // what sync_host writes
  std::vector<Interval> blanks;  // host_only members
  std::vector<VtableTag> tags;
  std::vector<Subobject> subobjects;  // by offset, outer before inner
  const Description* description = nullptr;

  /// Of an array of this type, those that surely are its own on the host. An element that is alone
  /// may be the base of a larger object, which keeps members in its tail.
  Offset own_bytes(Offset bytes) const { return bytes == size ? size - lent_tail : bytes; }

  /// Calls `f(index)` for the slots whose group has some of an element's `bytes`.
  template <class F>
  void for_each_slot_near(Interval bytes, const F& f) const {
    for (std::size_t group = 0; group < slot_groups.size(); ++group) {
      if ((slot_groups[group] & bytes).empty()) continue;
      const std::size_t end = std::min(slots.size(), (group + 1) * slots_a_group);
      for (std::size_t i = group * slots_a_group; i < end; ++i) f(i);
    }
  }

  /// The bytes of `part` if it can lie `offset` bytes into an array of this type; otherwise 0.
  std::size_t measure(Offset offset, const Part& part) const;
  /// The path of the innermost member at an offset in one element.
  std::string path_at(Offset offset) const;
};

class Schema {
 public:
  static constexpr TypeIndex byte_type = 0, root_type = 1;

  /// Built once for each root type. Throws if a description is wrong.
  static const Schema& of(Describe root);

  const Type& operator[](TypeIndex index) const { return types_[index]; }
  const std::vector<Type>& types() const { return types_; }
  /// That of the strictest type, and that of a device half.
  std::size_t strictest_alignment() const { return alignment_; }
  std::size_t alignment() const { return std::max<std::size_t>(alignment_, 256); }
  /// Whether two members can lead to the same bytes.
  bool may_share() const { return may_share_; }
  /// Whether a type that has no slot has more than values.
  bool has_mixed_leaves() const { return has_mixed_leaves_; }
  bool has_links() const { return has_links_; }
  bool has_handles() const { return has_handles_; }

 private:
  friend class Flattener;
  explicit Schema(const Description& root);
  TypeIndex index_of(const Description& description);

  std::vector<Type> types_;
  std::size_t alignment_ = 1;
  bool may_share_ = false, has_links_ = false, has_handles_ = false, has_mixed_leaves_ = false;
};

/// Throws if a root object is of a class that derives from the one that it was passed as.
void require_exact_type(Describe root, const std::type_info& dynamic_type);

}  // namespace theca::detail
