#include "hierarchy/description_checks.hpp"

#include <theca/core/error.hpp>
#include <theca/core/type_name.hpp>
#include <theca/hierarchy/access.hpp>

#include <set>

#include "hierarchy/interval_set.hpp"
#include "hierarchy/list_entry.hpp"

namespace theca::detail {
namespace {

/// Finds a member that is left out by the room that it takes. One too small to be a pointer can
/// hide in padding, where it is copied like any value.
void check_coverage(const Description& record) {
  constexpr Offset word = sizeof(void*);
  IntervalSet covered({0, record.has_vtable ? word : 0});
  Offset unplaced = 0;
  for (const Field& field : record.fields) {
    const Description& member = field.describe();
    const Offset offset = field.offset;
    if (member.read_array)
      unplaced += member.size;
    else if (member.size != 0 || !field.is_base)
      covered.insert(
          {offset / word * word, align_up(offset + std::max<Offset>(member.size, 1), word)});
  }
  Offset unexplained = 0;
  const Offset end = align_up(record.size - record.lent_tail, word);
  covered.for_each_gap({0, std::min<Offset>(end, record.size)}, [&](Interval gap) {
    const Offset alignment = std::min<Offset>(record.alignment, gap.end & -gap.end);
    const bool ends_with_member = record.lent_tail != 0 && gap.end == end;
    if (gap.begin == 0 || ends_with_member || alignment <= word || gap.size() >= alignment)
      unexplained += gap.size();
  });
  if (unexplained > unplaced)
    fail("the description of ", type_name(*record.type), " leaves ", unexplained - unplaced,
         " of its ", record.size, " bytes unlisted. List every data member, and each base class ",
         "as theca::base<Base>(this).");
}

/// Where a listed array is shows only later, so this rules out the other pointers.
bool has_array_at(const Description& record, std::ptrdiff_t offset) {
  return static_cast<std::size_t>(offset) < record.size &&
         std::ranges::none_of(record.fields, [&](const Field& field) {
           const Description& member = field.describe();
           const bool is_pointer = member.form == Form::unique || member.form == Form::shared ||
                                   member.form == Form::link || member.form == Form::device_pointer;
           return field.offset == offset && member.size != 0 &&
                  (is_pointer || member.form == Form::host_only);
         });
}

}  // namespace

void check_fields(const Description& record) {
  std::set<std::string> listed;
  for (const Field& field : record.fields) {
    if (field.is_base) continue;
    const std::string member = parse_entry(field.text).member;
    if (field.offset < 0 || field.offset + field.describe().size > record.size)
      fail(type_name(*record.type), "::", member, " is a bit-field, a reference, static or no ",
           "member at all. Put bit-fields in a struct listed with theca::bytes, make a reference ",
           "a pointer, and leave static members out.");
    if (const Anchor anchor = field.describe().anchor;
        anchor.form != Form::values && !has_array_at(record, anchor.offset))
      fail(type_name(*record.type), "::", member, " is a cursor in something that is no mirrored ",
           "array of that class. Name such a member, as in theca::cursor(end, values).");
    if (!listed.insert(member).second)
      fail(type_name(*record.type), "::", member, " is listed twice. List each data member once.");
  }
  if (!record.fields_counted) check_coverage(record);
}

void check_standard_library() {
  std::vector<int> vector(3);
  vector.pop_back();
  const auto unique = std::make_unique<int>();
  const auto shared = std::make_shared<int>();
  const std::optional<std::vector<int>> engaged(vector), disengaged;
  const bool as_assumed = span(vector).data() == vector.data() && span(vector).size() == 2 &&
                          stored_pointer<int>(vector, 2) == vector.data() + vector.capacity() &&
                          theca::get(unique) == unique.get() &&
                          theca::get(shared) == shared.get() && theca::get(engaged) == &*engaged &&
                          theca::get(disengaged) == nullptr;
  if (!as_assumed)
    fail("this standard library lays out vectors, smart pointers or optionals in a way that ",
         "kernels cannot read. Use libstdc++ or libc++.");
}

}  // namespace theca::detail
