#pragma once
// Loads and stores with the cache hints and the ordering that Kokkos does not offer.

#include <theca/core/bits.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/team.hpp>

#include <concepts>
#include <cstdint>

namespace theca::detail {

/// What one instruction loads.
template <std::unsigned_integral Word>
struct alignas(16) Vector16 {
  static constexpr unsigned size = 16 / sizeof(Word);
  Word at[size];
};

#if THECA_GPU_PASS
template <class Word>
__device__ __forceinline__ Vector16<Word> load_vector(const Vector16<Word>* from, bool once) {
#if __CUDA_ARCH__ >= 800
  std::uint64_t first_out, normal;
  asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(first_out));
  asm("createpolicy.fractional.L2::evict_normal.b64 %0;" : "=l"(normal));
  Vector16<std::uint64_t> words;
  asm volatile("ld.global.L2::cache_hint.v2.u64 {%0, %1}, [%2], %3;"
               : "=l"(words.at[0]), "=l"(words.at[1])
               : "l"(from), "l"(once ? first_out : normal)
               : "memory");
  return bit_cast<Vector16<Word>>(words);
#else
  return *from;
#endif
}
#endif

/// Reads an aligned block of 32 or 64 bytes. With `once`, it is the first to leave a GPU's L2
/// cache, in fact so soon that even its other half would be fetched anew. So two neighbouring
/// threads that are both here each read half of both their blocks, which makes a block one request
/// to memory.
template <class Block>
KOKKOS_FORCEINLINE_FUNCTION std::conditional_t<THECA_GPU_PASS, Block, const Block&> load_block(
    const Block& block, [[maybe_unused]] bool once) {
#if THECA_GPU_PASS
  using Vector = Vector16<std::uint64_t>;
  struct Half {
    Vector low, high;
  };
  const auto load = [&](const Half* half) {
    return Half{load_vector(&half->low, once), load_vector(&half->high, once)};
  };
  const auto* const own = reinterpret_cast<const Half*>(&block);
  if constexpr (sizeof(Block) == sizeof(Half)) {
    return bit_cast<Block>(load(own));
  } else {
    struct {
      Half first, second;
    } whole;
    unsigned lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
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

/// Writes a word after all that this thread has written so far.
template <std::unsigned_integral Word>
KOKKOS_FORCEINLINE_FUNCTION void publish(Word& to, std::type_identity_t<Word> word) {
  release_writes();
  store_live(to, word);
}

}  // namespace theca::detail
