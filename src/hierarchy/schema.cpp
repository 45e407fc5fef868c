#include "hierarchy/schema.hpp"

#include <theca/core/error.hpp>
#include <theca/core/type_name.hpp>

#include <algorithm>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "core/align.hpp"
#include "hierarchy/description_checks.hpp"
#include "hierarchy/interval_set.hpp"
#include "hierarchy/list_entry.hpp"

namespace theca::detail {

/// Lists what is in one element of a type.
class Flattener {
 public:
  Flattener(Schema& schema, const Description& description) : schema_(schema) {
    type_.description = &description;
    type_.size = size_of(description);
    type_.alignment = description.alignment;
    type_.lent_tail = description.lent_tail;
    add(description, {0, {0, type_.size}, {}, type_name(*description.type), "", ""}, false);
  }

  Type finish() && {
    // Padding beside a value counts as one: it makes longer runs, and may hide a small member.
    IntervalSet values;
    for (const Interval run : type_.values)
      values.insert(Interval{run.begin / word * word, align_up(run.end, word)} &
                    Interval{0, type_.size});
    for (const Interval blank : type_.blanks) values.erase(blank);
    for (const Slot& slot : type_.slots)
      if (slot.form == Form::optional) values.erase(slot.bytes());
    if (type_.description->size == 0) values.insert({0, 1});
    type_.values = values.list();
    type_.all_values = values.contains({0, type_.size});
    std::stable_sort(type_.subobjects.begin(), type_.subobjects.end(),
                     [](const auto& a, const auto& b) { return a.bytes.begin < b.bytes.begin; });
    return std::move(type_);
  }

 private:
  static constexpr Offset word = sizeof(void*);

  struct Place {
    Offset offset;
    Interval holder;
    std::vector<std::size_t> guards;
    std::string name, path, length_text;
    Anchor anchor = {};
  };

  static std::size_t size_of(const Description& description) {
    return std::max<std::size_t>(description.size, 1);
  }

  static Common common_form(const Description& description) {
    const Form form = description.form;
    if (form == Form::array) return Common::array;
    if (description.read_array || description.whole_object) return Common::no;
    if (form == Form::vector) return Common::vector;
    return form == Form::unique || form == Form::shared ? Common::object : Common::no;
  }

  static bool only_values(const Description& description, bool or_records) {
    const Form form = description.form;
    if (form == Form::repeated || form == Form::optional)
      return only_values(description.element(), or_records);
    if (form != Form::record || !or_records || description.has_vtable) return form == Form::values;
    check_fields(description);
    return std::ranges::all_of(
        description.fields, [](const Field& field) { return only_values(field.describe(), true); });
  }

  void add(const Description& description, const Place& place, bool is_base) {
    if (description.size == 0) return;
    const Interval bytes = Interval{0, description.size} + place.offset;
    if (description.form == Form::host_only) return append(type_.blanks, bytes);
    if (!description.read_array) type_.subobjects.push_back({bytes, description.type, place.path});

    // The members of records get names, unless there are many.
    if (only_values(description, description.form == Form::repeated && description.size > 1024)) {
      append(type_.values, bytes);
    } else if (description.form == Form::record) {
      add_fields(description, place);
      type_.has_vtables |= description.has_vtable;
      if (description.tag != 0 && !is_base)
        type_.tags.push_back({place.offset + description.tag_offset, description.tag});
    } else if (description.form == Form::repeated) {
      for (std::size_t i = 0; i < description.count; ++i) {
        Place element = place;
        element.offset += i * description.element().size;
        element.path += text('[', i, ']');
        add(description.element(), element, false);
      }
    } else if (description.form == Form::optional) {
      Place flag = place;
      flag.offset += description.count;
      add_slot(description, flag, sizeof(bool));
      Place inside = place;
      inside.guards.push_back(flag.offset);
      add(description.element(), inside, false);
    } else {
      if (place.offset % word != 0 || type_.alignment < word)
        fail(place.name, " is in a packed class, where a GPU cannot read a pointer. Remove the ",
             "packing.");
      add_slot(description, place, description.size);
    }
  }

  void add_fields(const Description& record, const Place& place) {
    check_fields(record);
    for (const Field& field : record.fields) {
      const ListEntry entry = parse_entry(field.text);
      Place member = place;
      member.offset += field.offset;
      member.holder = Interval{0, record.size} + place.offset;
      member.length_text = entry.length;
      member.anchor = field.describe().anchor;
      member.name = text(type_name(*record.type), "::", entry.member);
      if (!field.is_base) member.path += "." + entry.member;
      add(field.describe(), member, field.is_base);
    }
  }

  void add_slot(const Description& description, const Place& place, std::size_t size) {
    const Form form = description.form;
    std::vector<TypeIndex> targets;
    for (const Describe variant : description.variants)
      targets.push_back(schema_.index_of(variant()));
    if (description.element && form != Form::optional)
      targets.push_back(schema_.index_of(description.element()));
    if (form == Form::handle) targets.push_back(schema_.index_of(description));

    type_.slots.push_back({&description, form, size, place.holder, place.guards, targets,
                           place.name, place.path, place.length_text, place.offset,
                           place.guards.empty() ? common_form(description) : Common::no,
                           place.guards.empty() && form != Form::handle && form != Form::optional &&
                               form != Form::device_pointer,
                           targets.empty() ? 0 : size_of(*schema_[targets[0]].description),
                           place.anchor});
    const Interval near = description.read_array || place.anchor.form != Form::values
                              ? place.holder
                              : type_.slots.back().bytes();
    if (type_.slots.size() % Type::slots_a_group == 1) type_.slot_groups.push_back(near);
    Interval& group = type_.slot_groups.back();
    group = {std::min(group.begin, near.begin), std::max(group.end, near.end)};
    type_.has_lengths |= description.read_array && form != Form::row;
    schema_.may_share_ |= form == Form::shared || form == Form::array || form == Form::row;
    schema_.has_links_ |= form == Form::link;
    schema_.has_handles_ |= form == Form::handle;
  }

  Schema& schema_;
  Type type_;
};

void Slot::set_offset(Offset at) const {
  if (at < holder.begin || at >= holder.end)
    fail(name, " is listed as an array, but is no pointer member of that class. Name the member ",
         "itself, as in theca::array(values, n), and no expression or call.");
  std::atomic_ref(known_offset).store(at, std::memory_order_relaxed);
}

Schema::Schema(const Description& root) {
  check_standard_library();
  static const Description byte{.type = &typeid(std::byte), .size = 1};
  index_of(byte);
  index_of(root);
  // Flattening a type adds those that it leads to.
  for (std::size_t i = 0; i < types_.size(); ++i) {
    Type type = Flattener(*this, *types_[i].description).finish();
    alignment_ = std::max(alignment_, type.alignment);
    has_mixed_leaves_ |= type.slots.empty() && !type.all_values;
    types_[i] = std::move(type);
  }
}

TypeIndex Schema::index_of(const Description& description) {
  for (std::size_t i = 0; i < types_.size(); ++i)
    if (types_[i].description == &description) return static_cast<TypeIndex>(i);
  if (types_.size() > std::numeric_limits<TypeIndex>::max())
    fail("a hierarchy can have at most ", types_.size(), " types. Mirror it in several parts.");
  types_.emplace_back().description = &description;
  return static_cast<TypeIndex>(types_.size() - 1);
}

const Schema& Schema::of(Describe root) {
  static std::mutex mutex;
  // Never destroyed, since a mirror with static storage may outlive it.
  static auto& schemas = *new std::map<const Description*, Schema>;
  const std::scoped_lock lock(mutex);
  const auto known = schemas.find(&root());
  return known != schemas.end() ? known->second
                                : schemas.emplace(&root(), Schema(root())).first->second;
}

void require_exact_type(Describe root, const std::type_info& dynamic_type) {
  if (dynamic_type != *root().type)
    fail("the object is a ", type_name(dynamic_type), ", but was passed as a ",
         type_name(*root().type), ". Pass it as its own type, or pass a unique_ptr to it.");
}

std::size_t Type::measure(Offset offset, const Part& part) const {
  const Offset start = offset == 0 ? 0 : offset % size;
  if (start == 0 && *description->type == *part.type) return size * part.count;
  const std::size_t bytes = part.size * part.count;
  if (all_values) return bytes;

  const auto find = [&](Offset at) -> std::size_t {
    auto member = std::partition_point(subobjects.begin(), subobjects.end(),
                                       [&](const Subobject& s) { return s.bytes.begin < at; });
    for (; member != subobjects.end() && member->bytes.begin == at; ++member)
      if (*member->type == *part.type) return member->bytes.size();
    return 0;
  };
  const std::size_t each = find(start);
  if (each != 0 && find(start + (part.count - 1) * each) != 0) return each * part.count;
  for (const Interval run : values)
    if (run.contains({start, start + bytes})) return bytes;
  for (const Slot& slot : slots)
    // A theca::Vector may be named as the std::vector that it is.
    if (slot.offset() == start && slot.size == bytes &&
        (slot.form == Form::vector || *slot.description->type == *part.type))
      return bytes;
  return 0;
}

std::string Type::path_at(Offset offset) const {
  const Interval byte{offset, offset + 1};
  for (const Slot& slot : slots)
    if (slot.bytes().contains(byte)) return slot.path;
  for (auto member = subobjects.rbegin(); member != subobjects.rend(); ++member)
    if (member->bytes.contains(byte)) return member->path;
  return {};
}

}  // namespace theca::detail
