#pragma once

#include <theca/core/kokkos.hpp>
#include <theca/dict/memory_access.hpp>

#include <cstddef>
#include <cstdint>

namespace theca::detail {

/// Where a key's latest row starts in a RowPool, and whether the key is there. One thread at a time
/// takes the link and writes a row, without holding up other keys. It starts as zero, which is
/// taken by the thread that gave the key its slot.
class RowLink {
  enum State : std::uint8_t { taken, absent, present };
  static constexpr unsigned states = 4;

 public:
  struct Seen {
    std::uint64_t word = 0;
    KOKKOS_FUNCTION bool is_present() const { return word % states == present; }
    KOKKOS_FUNCTION std::size_t first() const { return word / states; }
  };

  /// The row that it names, if any, can be read whole.
  KOKKOS_FORCEINLINE_FUNCTION Seen load() const {
    const Seen seen{load_live(word_)};
    acquire_writes();
    return seen;
  }

  /// Takes the link of an absent key. `show` or `give_up` must follow.
  KOKKOS_FUNCTION bool try_take(Seen seen) { return change(seen, absent, taken); }
  KOKKOS_FUNCTION void show(std::size_t first) { publish(word_, first * states + present); }
  KOKKOS_FUNCTION void give_up(Seen before) { publish(word_, before.first() * states + absent); }

  /// Whether this call was the one that erased the key. The row stays for those who have seen it.
  KOKKOS_FUNCTION bool erase() { return change({load_live(word_)}, present, absent); }

 private:
  KOKKOS_FUNCTION bool change(Seen seen, State from, State to) {
    return seen.word % states == from &&
           change_live(word_, seen.word, seen.first() * states + to) == seen.word;
  }

  std::uint64_t word_;
};

}  // namespace theca::detail
