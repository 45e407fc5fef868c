#pragma once

#include <theca/core/kokkos.hpp>
#include <theca/dict/key.hpp>

#include <cstdint>

namespace theca {

/// The rank, of `ranks`, that holds a key of a DistributedDict. It is the same on every backend.
template <Key K>
KOKKOS_FUNCTION int owner_of(const K& key, int ranks) {
  // Salted, so that the keys of one rank still spread over its own table.
  const std::uint64_t hash = detail::mix(hash_of(key) ^ 0x2545f4914f6cdd1d);
  return static_cast<int>((hash >> 32) * static_cast<std::uint64_t>(ranks) >> 32);
}

}  // namespace theca
