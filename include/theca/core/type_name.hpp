#pragma once

#include <string>
#include <typeinfo>

namespace theca::detail {

/// A type as a user would say it: with no namespaces or default arguments.
std::string type_name(const std::type_info& type);

}  // namespace theca::detail
