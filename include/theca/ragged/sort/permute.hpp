#pragma once
// Moves large items into sorted order, half of each at a time, so that the spare array is half.

#include <theca/core/bits.hpp>
#include <theca/core/builder.hpp>
#include <theca/core/kokkos.hpp>

#include <algorithm>
#include <cstddef>

namespace theca::detail {

/// A T as words, of which the first half has `words` and the second the rest.
template <class T>
struct Halves {
  static constexpr std::size_t word_bytes = std::min<std::size_t>(alignof(T), 8);
  static constexpr std::size_t all_words = sizeof(T) / word_bytes;
  static constexpr std::size_t words = (all_words + 1) / 2, bytes = words * word_bytes;
};

/// Copies `Words` words of each item, from word `First` on, to the spare array or back.
template <class T, std::size_t First, std::size_t Words, std::size_t PerStep, bool ToSpare>
struct MoveWords {
  static constexpr std::size_t word_bytes = Halves<T>::word_bytes, steps = Words / PerStep;
  struct alignas(word_bytes) Part {
    unsigned char bytes[PerStep * word_bytes];
  };
  const std::size_t* order;
  T* items;
  void* spare;

  KOKKOS_FUNCTION void operator()(std::size_t step) const {
    char* const item =
        reinterpret_cast<char*>(items + (ToSpare ? order[step / steps] : step / steps));
    Part& at_home = reinterpret_cast<Part*>(item + First * word_bytes)[step % steps];
    Part& in_spare = static_cast<Part*>(spare)[step];
    (ToSpare ? in_spare : at_home) = ToSpare ? at_home : in_spare;
  }
};

/// Moves the item `order[i]` to i. `spare` has `Halves<T>::bytes` for each item.
template <std::size_t First = 0, ExecutionSpace Exec, class T>
void permute(const Builder<Exec>& builder, const std::size_t* order, std::size_t count, T* items,
             void* spare) {
  constexpr std::size_t words = std::min(Halves<T>::words, Halves<T>::all_words - First);
  if constexpr (words > 0) {
    // A GPU's threads take a word each, so that neighbours touch neighbouring memory.
    constexpr std::size_t per_step = host_accessible<Exec> ? words : 1;
    const std::size_t steps = count * (words / per_step);
    builder.for_each_light("theca::sort_rows::gather", steps,
                           MoveWords<T, First, words, per_step, true>{order, items, spare});
    builder.for_each_light("theca::sort_rows::put_back", steps,
                           MoveWords<T, First, words, per_step, false>{order, items, spare});
    permute<First + words>(builder, order, count, items, spare);
  }
}

}  // namespace theca::detail
