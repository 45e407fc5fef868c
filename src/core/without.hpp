#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace theca::detail {

/// `name` with each `noise` taken out.
inline std::string without(std::string name, std::string_view noise) {
  for (std::size_t at = 0; (at = name.find(noise, at)) != std::string::npos;)
    name.erase(at, noise.size());
  return name;
}

}  // namespace theca::detail
