#pragma once
// How threads that contend for a word try again.

#include <theca/core/bits.hpp>
#include <theca/core/kokkos.hpp>

namespace theca::detail {

/// Goes in every loop that waits for another thread. On a GPU that may be a lane of the same warp
/// on another path, which runs only if this one yields, and ptxas leaves the yield out of some
/// loops.
KOKKOS_FORCEINLINE_FUNCTION void give_way() {
#if THECA_GPU_PASS && __CUDA_ARCH__ >= 700
  __nanosleep(32);
#endif
}

/// Calls `attempt()` until it gives true. A GPU's compiler cannot move the end of the last attempt
/// out of the loop, where a thread that holds a lock would wait for the lanes that spin on it.
template <class Attempt>
KOKKOS_FORCEINLINE_FUNCTION void repeat_until(const Attempt& attempt) {
  for (unsigned is_done = 0; is_done == 0;) {
    is_done = attempt();
#if THECA_GPU_PASS
    asm volatile("prmt.b32 %0, %0, 0, 0x0123;" : "+r"(is_done));  // reverses the bytes
#endif
    if (is_done == 0) give_way();
  }
}

/// Calls a user's code `f()` while this thread holds a lock, and `unlock()` if that throws.
template <class F, class Unlock>
KOKKOS_FORCEINLINE_FUNCTION void unlock_if_thrown(const F& f,
                                                  [[maybe_unused]] const Unlock& unlock) {
#if THECA_GPU_PASS
  f();
#else
  try {
    f();
  } catch (...) {
    unlock();
    throw;
  }
#endif
}

/// A CPU thread that loses a race for a word stays away. If it keeps coming back to that one word,
/// it stays away longer each time. The winner then keeps the cache line for many updates, where
/// otherwise it would travel for each. On a GPU this does nothing.
///
///     while (!try_to_update(word)) Backoff::lost();
///     Backoff::won(&word);
class Backoff {
 public:
  KOKKOS_FORCEINLINE_FUNCTION static void lost() {
#if !THECA_GPU_PASS
    constexpr unsigned least_pauses = 4, most_pauses = 1U << 14;
    History& own = history();
    own.pauses = min_of(2 * own.pauses + least_pauses, most_pauses);
    for (unsigned left = own.pauses; left > 0; --left) {
#if defined(__x86_64__)
      __builtin_ia32_pause();
#else
      for (int spin = 0; spin < 32; ++spin) asm volatile("");
#endif
    }
#endif
  }

  KOKKOS_FORCEINLINE_FUNCTION static void won([[maybe_unused]] const void* word) {
#if !THECA_GPU_PASS
    History& own = history();
    if (own.pauses == 0) return;
    own.pauses -= min_of(own.pauses, word == own.last_word ? 1U : 16U);
    own.last_word = word;
#endif
  }

 private:
  struct History {
    const void* last_word = nullptr;
    unsigned pauses = 0;
  };

  static History& history() {
    thread_local History own;
    return own;
  }
};

}  // namespace theca::detail
