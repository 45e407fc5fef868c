#pragma once

#include <theca/core/kokkos.hpp>
#include <theca/core/team.hpp>
#include <theca/core/word.hpp>

#include <cstdint>
#include <new>

namespace theca::detail {

/// Gathers the values that a GPU thread writes one after another, and stores 16 bytes at a time.
/// When each thread writes somewhere else, a store costs the same whatever its size.
///
///     Packer<float> packer;
///     for (int i = 0; i < count; ++i) packer.store(row + i, value(i));
///     packer.flush();
template <class T>
class Packer {
 public:
  /// `place` follows the one before, unless that one ended on a boundary of 16 bytes.
  KOKKOS_FORCEINLINE_FUNCTION void store(T* place, const T& value) {
    if constexpr (packs) {
      held_ = {shifted_down(held_.low) | held_.high << (64 - bits),
               shifted_down(held_.high) | to_word<std::uint64_t>(value) << (64 - bits)};
      end_ = place + 1;
      ++count_;
      if (reinterpret_cast<std::uintptr_t>(end_) % sizeof(Words) != 0) return;
      if (count_ * sizeof(T) < sizeof(Words)) return flush();
      reinterpret_cast<Words*>(end_)[-1] = held_;
      count_ = 0;
    } else {
      new (place) T(value);
    }
  }

  /// Stores what it still holds.
  KOKKOS_FORCEINLINE_FUNCTION void flush() {
    if constexpr (packs) {
      THECA_NO_UNROLL
      for (; count_ > 0; --count_) {
        const unsigned bit = 128 - count_ * bits;
        new (end_ - count_) T(from_word<T>((bit < 64 ? held_.low : held_.high) >> bit % 64));
      }
    }
  }

 private:
  struct alignas(16) Words {
    std::uint64_t low, high;
  };
  static constexpr bool packs = sizeof(std::uint64_t) % sizeof(T) == 0;
  static constexpr unsigned bits = 8 * sizeof(T);

  /// In two steps, since a shift by a word's whole width is undefined.
  KOKKOS_FUNCTION static std::uint64_t shifted_down(std::uint64_t word) {
    return word >> (bits - 1) >> 1;
  }

  Words held_ = {};  // the latest value at the top
  T* end_ = nullptr;
  unsigned count_ = 0;
};

}  // namespace theca::detail
