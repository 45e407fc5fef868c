#pragma once

#include <theca/core/bits.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/dict/memory_access.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace theca::detail {

/// Whether other threads may change a table while this one reads it.
enum class Sharing : std::uint8_t { with_readers, with_writers };

/// What an OpenTable keeps beside its buckets: two flags, the number of keys, and a bit for each
/// erased slot. All start as zero.
class OpenMarks {
  /// The number of keys is a sum of tallies, each on a cache line of its own, as are the flags.
  static constexpr unsigned line = 8, crowded = 0, any_erased = 1;

 public:
  static constexpr unsigned tallies = 64;

  static std::size_t words_for(std::size_t slots) {
    return (1 + tallies) * line + ceil_div(slots, 64);
  }

  OpenMarks() = default;
  explicit OpenMarks(std::uint64_t* words) : words_(words) {}

  /// Whether an insert has been refused.
  KOKKOS_FUNCTION bool is_crowded() const { return load_live(words_[crowded]) != 0; }
  KOKKOS_FUNCTION void set_crowded() const { raise(crowded); }

  KOKKOS_FUNCTION std::uint64_t tally(std::size_t i) const { return words_[(1 + i) * line]; }
  KOKKOS_FUNCTION void count_keys(std::int64_t change) const {
    Kokkos::atomic_add(words_ + (1 + own_tally()) * line, static_cast<std::uint64_t>(change));
  }

  template <Sharing sharing>
  KOKKOS_FORCEINLINE_FUNCTION bool is_erased(std::size_t slot) const {
    // The flag spares a cache miss. But on a GPU all threads would queue to read it live.
    if constexpr (sharing == Sharing::with_readers)
      return words_[any_erased] != 0 && (word_of(slot) & bit_of(slot)) != 0;
    else
      return (THECA_GPU_PASS || load_live(words_[any_erased]) != 0) &&
             (load_live(word_of(slot)) & bit_of(slot)) != 0;
  }

  /// Whether this call was the one that erased the slot.
  KOKKOS_FUNCTION bool erase(std::size_t slot) const {
    raise(any_erased);
    if ((Kokkos::atomic_fetch_or(&word_of(slot), bit_of(slot)) & bit_of(slot)) != 0) return false;
    count_keys(-1);
    return true;
  }

  /// Shows an erased slot again, with all that this thread has written to it.
  KOKKOS_FUNCTION void restore(std::size_t slot) const {
    release_writes();
    Kokkos::atomic_fetch_and(&word_of(slot), ~bit_of(slot));
  }

 private:
  KOKKOS_FUNCTION std::uint64_t& word_of(std::size_t slot) const {
    return words_[(1 + tallies) * line + slot / 64];
  }
  KOKKOS_FUNCTION static std::uint64_t bit_of(std::size_t slot) {
    return std::uint64_t{1} << slot % 64;
  }
  KOKKOS_FUNCTION void raise(unsigned flag) const {
    if ((THECA_GPU_PASS ? words_[flag] : load_live(words_[flag])) == 0) store_live(words_[flag], 1);
  }

  /// The same for a whole warp, whose additions then merge, and another for each CPU thread.
  KOKKOS_FORCEINLINE_FUNCTION static unsigned own_tally() {
#if THECA_GPU_PASS
    return blockIdx.x % tallies;
#else
    static std::atomic<unsigned> threads = 0;
    thread_local const unsigned own = threads++ % tallies;
    return own;
#endif
  }

  std::uint64_t* words_ = nullptr;
};

}  // namespace theca::detail
