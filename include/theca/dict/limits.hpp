#pragma once

#include <theca/core/error.hpp>

#include <algorithm>
#include <cstddef>
#include <string>

namespace theca::detail {

/// The most keys that one call takes, and that one table holds.
inline constexpr std::size_t most_keys = std::size_t{1} << 33;

/// A sum that never wraps around, so that a size check sees one that is too large.
inline std::size_t room_for(std::size_t held, std::size_t more) {
  return std::max(more, held + more);
}

inline void check_lengths(const std::string& label, std::size_t keys, std::size_t others,
                          const char* what) {
  if (keys != others)
    fail("\"", label, "\" was given ", keys, " keys and ", others, " ", what,
         ". Give one for each key.");
  if (keys > most_keys)
    fail("\"", label, "\" was given ", keys, " keys, which is over the limit of 2^33. ",
         "Split them among several containers.");
}

}  // namespace theca::detail
