#pragma once
// Names of types and members, for errors and reports.

#include <string>
#include <string_view>
#include <typeinfo>

namespace theca::detail {

/// As a user would say it: with no namespaces or default arguments.
std::string type_name(const std::type_info& type);

struct ListEntry {
  std::string member;  // "energy_"
  std::string length;  // "points_", or nothing
};

/// Splits one entry of a member list, such as "theca::array(energy_, points_)".
ListEntry parse_entry(std::string_view entry);

}  // namespace theca::detail
