#pragma once

#include <theca/core/bits.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/dict/memory_access.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace theca::detail {

/// What an OpenTable keeps beside its buckets: flags, the number of keys, and two bits for each
/// slot. The first half of those tell which slots are erased, and the rest are a filter of the keys
/// that lie far from their homes. All start as zero.
class OpenMarks {
 public:
  /// The number of keys is a sum of tallies.
  static constexpr unsigned tallies = 64;

  static std::size_t words_for(std::size_t slots) { return first_bit + ceil_div(2 * slots, 64); }

  OpenMarks() = default;
  explicit OpenMarks(std::uint64_t* words) : words_(words) {}

  /// Whether an insert has been refused.
  KOKKOS_FUNCTION bool is_crowded() const { return load_live(words_[crowded]) != 0; }
  KOKKOS_FUNCTION void set_crowded() const {
    if (!is_crowded()) store_live(words_[crowded], 1);
  }

  /// `bit` is in the second half.
  KOKKOS_FUNCTION bool is_far(std::size_t bit) const { return is_set(bit); }
  KOKKOS_FUNCTION void set_far(std::size_t bit) const {
    Kokkos::atomic_fetch_or(&word_of(bit), bit_of(bit));
  }

  KOKKOS_FUNCTION std::uint64_t tally(std::size_t i) const {
    return words_[first_tally + i * line];
  }
  KOKKOS_FUNCTION void count_keys(std::int64_t change) const {
    add_live(words_[first_tally + own_tally() * line], static_cast<std::uint64_t>(change));
  }

  /// While this is false, no slot is erased, which spares a cache miss.
  KOKKOS_FORCEINLINE_FUNCTION bool has_erasures() const { return load_live(own_notice()) != 0; }
  KOKKOS_FORCEINLINE_FUNCTION bool has_cached_erasures() const { return own_notice() != 0; }
  KOKKOS_FORCEINLINE_FUNCTION bool is_erased(std::size_t slot) const { return is_set(slot); }

  /// Whether this call was the one that erased the slot.
  KOKKOS_FUNCTION bool erase(std::size_t slot) const {
    announce_erasures();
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
  /// A GPU's threads would queue to read one flag, so the notice of erasures has copies. Each tally
  /// has a cache line of its own, and each copy several.
  static constexpr unsigned line = 8, notices = 16, notice_words = 4 * line;
  static constexpr unsigned crowded = 0, first_notice = line,
                            first_tally = first_notice + notices * notice_words,
                            first_bit = first_tally + tallies * line;

  KOKKOS_FUNCTION std::uint64_t& word_of(std::size_t slot) const {
    return words_[first_bit + slot / 64];
  }
  KOKKOS_FUNCTION static std::uint64_t bit_of(std::size_t slot) {
    return std::uint64_t{1} << slot % 64;
  }
  KOKKOS_FORCEINLINE_FUNCTION bool is_set(std::size_t bit) const {
    return (load_live(word_of(bit)) & bit_of(bit)) != 0;
  }

  KOKKOS_FORCEINLINE_FUNCTION std::uint64_t& own_notice() const {
    return words_[first_notice + (THECA_GPU_PASS ? own_tally() % notices : 0) * notice_words];
  }
  /// Sets every copy of the notice, unless this thread's own copy says that has been done.
  KOKKOS_FUNCTION void announce_erasures() const {
    constexpr std::uint64_t here = 1, everywhere = 2;
    if (load_live(own_notice()) == everywhere) return acquire_writes();
    for (unsigned copy = 0; copy < notices; ++copy)
      if (std::uint64_t& notice = words_[first_notice + copy * notice_words];
          load_live(notice) == 0)
        store_live(notice, here);
    publish(own_notice(), everywhere);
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
