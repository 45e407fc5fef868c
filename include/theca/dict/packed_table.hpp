#pragma once
// The layout of a bulk-built table, in which a lookup reads one bucket from main memory.
//
// Codes fall into cells of about 1.45 each, in rising order. Consecutive cells share a bucket of
// four slots, and a cell that does not fit moves on to the next bucket. A directory with one bit a
// cell records those moves; it is small enough to stay in cache.

#include <theca/core/bits.hpp>
#include <theca/core/dual_array.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/word.hpp>
#include <theca/dict/key.hpp>
#include <theca/dict/memory_access.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace theca::detail {

inline constexpr unsigned bucket_slots = 4;

/// Codes rise through the table, and a spare slot repeats the code before it, so none is reserved.
/// A bucket whose cells spill into the next one has its first two slots swapped.
template <class Word>
struct alignas(2 * bucket_slots * sizeof(Word)) PackedBucket {
  Word codes[bucket_slots], payloads[bucket_slots];
};

struct alignas(16) DirectoryLine {
  static constexpr unsigned cells = 96;

  std::uint64_t low_moves;   // bit c: cell c moves on to the next bucket
  std::uint32_t high_moves;  // likewise, from cell 64
  std::uint32_t first_bucket;

  KOKKOS_FORCEINLINE_FUNCTION std::size_t bucket_of(unsigned cell) const {
    // Masks, and no branches, since a CPU cannot predict which word holds the cell.
    const std::uint64_t up_to = (std::uint64_t{2} << cell % 64) - 1,
                        is_high = -std::uint64_t{cell / 64};
    return first_bucket + popcount(low_moves & (up_to | is_high)) +
           popcount(high_moves & static_cast<std::uint32_t>(up_to & is_high));
  }
};

/// Where a code falls when the range of codes is cut into `parts` equal parts.
struct Share {
  std::uint32_t part;
  std::uint32_t fraction;  // of 2^32, within the part

  template <class Word>
  KOKKOS_FORCEINLINE_FUNCTION Share(Word code, std::uint32_t parts) {
    const __uint128_t scaled = __uint128_t{resize_code<std::uint64_t>(code)} * parts;
    part = static_cast<std::uint32_t>(scaled >> 64);
    fraction = static_cast<std::uint64_t>(scaled) >> 32;
  }

  KOKKOS_FORCEINLINE_FUNCTION unsigned cell() const {
    return std::uint64_t{fraction} * DirectoryLine::cells >> 32;
  }
};

/// Has a `prefetch` fetch what the ordinary one must read. The table is not empty.
struct DirectoryOnly {};

/// `words[i]`. On a GPU, an index would move the words from registers to memory.
template <class Word>
KOKKOS_FORCEINLINE_FUNCTION Word element(const Word (&words)[bucket_slots], unsigned i) {
#if THECA_GPU_PASS
  return i < 2 ? (i == 0 ? words[0] : words[1]) : (i == 2 ? words[2] : words[3]);
#else
  Word word;  // a payload may have been written as a value of another type
  std::memcpy(&word, words + i, sizeof(word));
  return word;
#endif
}

/// Maps distinct codes to payloads.
template <class Word>
struct PackedTable {
  const DirectoryLine* directory = nullptr;
  PackedBucket<Word>* buckets = nullptr;
  std::uint32_t lines = 0, bucket_count = 0;

  struct Found {
    bool is_there = false;
    Word* place = nullptr;
    Word payload = 0;
  };

  /// `reads_only` says that the caller will not come back to the bucket.
  KOKKOS_FORCEINLINE_FUNCTION Found find(Word code, bool reads_only) const {
    if (lines == 0) return {};
    const Stay stay = reads_only && is_large() ? Stay::briefly : Stay::as_usual;
    for (PackedBucket<Word>* place = home_of(code);; ++place) {
      const PackedBucket<Word>& bucket = load_block(*place, stay);
      // Counting the smaller codes takes no branch, which a CPU would mispredict.
      const auto& codes = bucket.codes;
      unsigned slot = (codes[0] < code) + (codes[1] < code) + (codes[2] < code);
      if (codes[0] > codes[1]) {
        if (code > codes[3]) continue;
        slot ^= slot < 2;
      }
      return {element(codes, slot) == code, place->payloads + slot, element(bucket.payloads, slot)};
    }
  }

  /// Whether the buckets would push the directory out of a GPU's cache.
  KOKKOS_FUNCTION bool is_large() const { return lines > 100'000; }

  KOKKOS_FORCEINLINE_FUNCTION const DirectoryLine* line_of(Word code) const {
    return directory + Share(code, lines).part;
  }

  /// The first bucket that can hold the code. The table is not empty.
  KOKKOS_FORCEINLINE_FUNCTION PackedBucket<Word>* home_of(Word code) const {
    const Share share(code, lines);
    const DirectoryLine line =
        load_vector(directory[share.part], is_large() ? Stay::long_after : Stay::as_usual);
    return buckets + line.bucket_of(share.cell());
  }

  KOKKOS_FUNCTION std::size_t slots() const { return std::size_t{bucket_count} * bucket_slots; }
  KOKKOS_FUNCTION Word code_at(std::size_t slot) const {
    return buckets[slot / bucket_slots].codes[slot % bucket_slots];
  }
  KOKKOS_FUNCTION Word* payload_at(std::size_t slot) const {
    return buckets[slot / bucket_slots].payloads + slot % bucket_slots;
  }
  KOKKOS_FUNCTION bool occupied(std::size_t slot) const {
    return slot == 0 || code_at(slot) != code_at(slot - 1);
  }
};

template <class Word, class Device>
struct PackedArrays {
  DualArray<DirectoryLine, Device> directory;
  DualArray<Word, Device> words;

  PackedTable<Word> table(Side side) const {
    return {directory.data(side), reinterpret_cast<PackedBucket<Word>*>(words.data(side)),
            static_cast<std::uint32_t>(directory.size()),
            static_cast<std::uint32_t>(words.size() / (2 * bucket_slots))};
  }
};

}  // namespace theca::detail
