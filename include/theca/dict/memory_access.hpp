#pragma once
// Loads and stores with the cache hints and the ordering that Kokkos does not offer.

#include <theca/core/bits.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/team.hpp>

#include <concepts>
#include <cstdint>

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#endif

namespace theca::detail {

/// What one instruction loads.
template <std::unsigned_integral Word>
struct alignas(16) Vector16 {
  static constexpr unsigned size = 16 / sizeof(Word);
  Word at[size];
};

/// How long a GPU's L2 cache should keep what is read.
enum class Stay : std::uint8_t { briefly, as_usual, long_after };

/// Reads 16 aligned bytes.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_vector(const T& from, [[maybe_unused]] Stay stay) {
#if THECA_GPU_PASS && __CUDA_ARCH__ >= 800
  std::uint64_t first_out, normal, last_out;
  asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(first_out));
  asm("createpolicy.fractional.L2::evict_normal.b64 %0;" : "=l"(normal));
  asm("createpolicy.fractional.L2::evict_last.b64 %0;" : "=l"(last_out));
  const std::uint64_t policy = stay == Stay::briefly      ? first_out
                               : stay == Stay::long_after ? last_out
                                                          : normal;
  Vector16<std::uint64_t> words;
  asm volatile("ld.global.L2::cache_hint.v2.u64 {%0, %1}, [%2], %3;"
               : "=l"(words.at[0]), "=l"(words.at[1])
               : "l"(&from), "l"(policy)
               : "memory");
  return bit_cast<T>(words);
#else
  return from;
#endif
}

/// Reads an aligned block of 32 or 64 bytes. One that stays briefly leaves the cache so soon that
/// even its other half would be fetched anew. So two neighbouring threads that are both here each
/// read half of both their blocks, which makes a block one request to memory.
template <class Block>
KOKKOS_FORCEINLINE_FUNCTION std::conditional_t<THECA_GPU_PASS, Block, const Block&> load_block(
    const Block& block, [[maybe_unused]] Stay stay) {
#if THECA_GPU_PASS
  using Vector = Vector16<std::uint64_t>;
  struct Half {
    Vector low, high;
  };
  const auto load = [&](const Half* half) {
    return Half{load_vector(half->low, stay), load_vector(half->high, stay)};
  };
  const auto* const own = reinterpret_cast<const Half*>(&block);
  if constexpr (sizeof(Block) == sizeof(Half)) {
    return bit_cast<Block>(load(own));
  } else {
    struct {
      Half first, second;
    } whole;
    const unsigned lane = own_lane();
    const unsigned here = __activemask(), pairs = (here & here >> 1 & 0x55555555) * 3;
    if ((pairs >> lane & 1) != 0) {
      const bool is_odd = lane % 2 != 0;
      const Half* const for_partner = shuffle_among(pairs, own, lane ^ 1) + 1;
      const Half a = load(is_odd ? for_partner : own), b = load(is_odd ? own : for_partner);
      whole = {is_odd ? b : a, shuffle_among(pairs, is_odd ? a : b, lane ^ 1)};
    } else {
      whole = {load(own), load(own + 1)};
    }
    return bit_cast<Block>(whole);
  }
#else
  return block;
#endif
}

/// Like `prefetch`, for an address that this thread will read and then write. A line that another
/// core holds then travels once, and not once for each.
KOKKOS_FORCEINLINE_FUNCTION void prefetch_to_write([[maybe_unused]] const void* address) {
#if !THECA_GPU_PASS && defined(__x86_64__)
  asm volatile("prefetchw (%0)" : : "r"(address));  // the builtin needs a compiler flag for this
#elif !THECA_GPU_PASS
  __builtin_prefetch(address, 1);
#endif
}

/// Reads a word that other threads may be writing.
template <std::unsigned_integral Word>
KOKKOS_FORCEINLINE_FUNCTION Word load_live(const Word& from) {
#if THECA_GPU_PASS
  return *static_cast<const volatile Word*>(&from);
#else
  return __atomic_load_n(&from, __ATOMIC_ACQUIRE);
#endif
}

template <class Word>
KOKKOS_FORCEINLINE_FUNCTION Vector16<Word> load_live(const Vector16<Word>& from) {
  Vector16<Word> words;
#if THECA_GPU_PASS
  Vector16<std::uint64_t> wide;
  asm volatile("ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2];"
               : "=l"(wide.at[0]), "=l"(wide.at[1])
               : "l"(&from));
  words = bit_cast<Vector16<Word>>(wide);
#else
  for (unsigned i = 0; i < words.size; ++i) words.at[i] = load_live(from.at[i]);
#endif
  return words;
}

// A fence for one direction is much the cheaper, where the GPU and the compiler have one.
#if THECA_GPU_PASS && __CUDA_ARCH__ >= 900 && \
    __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
#define THECA_DETAIL_FENCE(kind, order) asm volatile("fence." #kind ".gpu;" ::: "memory")
#elif THECA_GPU_PASS
#define THECA_DETAIL_FENCE(kind, order) asm volatile("fence.acq_rel.gpu;" ::: "memory")
#else
#define THECA_DETAIL_FENCE(kind, order) __atomic_thread_fence(order)
#endif

/// After `load_live` has seen what a thread published, shows all that the thread wrote before.
KOKKOS_FORCEINLINE_FUNCTION void acquire_writes() { THECA_DETAIL_FENCE(acquire, __ATOMIC_ACQUIRE); }
/// Puts all that this thread has written before its next atomic write.
KOKKOS_FORCEINLINE_FUNCTION void release_writes() { THECA_DETAIL_FENCE(release, __ATOMIC_RELEASE); }
#undef THECA_DETAIL_FENCE

/// Writes a word that other threads may be reading.
template <std::unsigned_integral Word>
KOKKOS_FORCEINLINE_FUNCTION void store_live(Word& to, std::type_identity_t<Word> word) {
#if THECA_GPU_PASS
  *static_cast<volatile Word*>(&to) = word;
#else
  __atomic_store_n(&to, word, __ATOMIC_RELEASE);
#endif
}

/// Whether the C library knows that the process has one thread. That thread then needs no atomic
/// instructions, at each of which a CPU waits for all earlier work.
KOKKOS_FORCEINLINE_FUNCTION bool is_only_thread() {
#if !THECA_GPU_PASS && __has_include(<sys/single_threaded.h>)
  return __libc_single_threaded != 0;
#else
  return false;
#endif
}

/// Atomically changes a word if it still is `from`, and gives what it was.
template <std::unsigned_integral Word>
KOKKOS_FORCEINLINE_FUNCTION Word change_live(Word& word, std::type_identity_t<Word> from,
                                             std::type_identity_t<Word> to) {
  if (!is_only_thread()) return Kokkos::atomic_compare_exchange(&word, from, to);
  const Word seen = load_live(word);
  if (seen == from) store_live(word, to);
  return seen;
}

/// Atomically adds to a word, and gives what it was.
template <std::unsigned_integral Word>
KOKKOS_FORCEINLINE_FUNCTION Word add_live(Word& word, std::type_identity_t<Word> amount) {
  if (!is_only_thread()) return Kokkos::atomic_fetch_add(&word, amount);
  return (word += amount) - amount;
}

/// Writes a word after all that this thread has written so far.
template <std::unsigned_integral Word>
KOKKOS_FORCEINLINE_FUNCTION void publish(Word& to, std::type_identity_t<Word> word) {
  release_writes();
  store_live(to, word);
}

}  // namespace theca::detail
