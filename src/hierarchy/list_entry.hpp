#pragma once

#include <string>
#include <string_view>

namespace theca::detail {

struct ListEntry {
  std::string member;  // "energy_"
  std::string length;  // "points_", or nothing
};

/// Splits one entry of a member list, such as "theca::array(energy_, points_)".
ListEntry parse_entry(std::string_view entry);

}  // namespace theca::detail
