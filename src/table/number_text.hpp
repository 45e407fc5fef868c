#pragma once

#include <charconv>
#include <concepts>
#include <string>

namespace theca::detail {

/// The shortest text that reads back as `x`. Streams print close points as the same number.
template <std::floating_point T>
std::string number_text(T x) {
  char buffer[32];
  return {buffer, std::to_chars(buffer, buffer + sizeof(buffer), x).ptr};
}

}  // namespace theca::detail
