#pragma once

#include <theca/core/bisect.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace theca::detail {

/// Every 64th key of a long sorted array. It stays in cache, so a search misses only at the end.
class Directory {
 public:
  /// Catches up with an array that has grown at its end.
  template <class Key>
  void update(std::size_t size, const Key& key) {
    for (std::size_t i = keys_.size() * step; i < size; i += step) keys_.push_back(key(i));
  }

  /// How many of the array's keys are at most `limit`. The array may have grown since `update`.
  template <class Key>
  std::size_t count_up_to(std::uint64_t limit, std::size_t size, const Key& key) const {
    const std::size_t after =
        bisect(std::size_t{0}, keys_.size(), [&](std::size_t i) { return keys_[i] <= limit; });
    if (after == 0 && !keys_.empty()) return 0;
    std::size_t last = after == 0 ? 0 : (after - 1) * step;
    if (after == keys_.size())
      return bisect(last, size, [&](std::size_t i) { return key(i) <= limit; });
    // Seven keys at a time, whose cache misses overlap.
    for (std::size_t stride = step / 8; stride > 0; stride /= 8) {
      std::size_t passed = 0;
      for (std::size_t i = 1; i < 8; ++i) passed += key(last + i * stride) <= limit;
      last += passed * stride;
    }
    return last + 1;
  }

 private:
  static constexpr std::size_t step = 64;

  std::vector<std::uint64_t> keys_;
};

}  // namespace theca::detail
