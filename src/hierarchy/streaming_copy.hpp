#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#if defined(__SSE2__) && !defined(__CUDA_ARCH__)
#include <emmintrin.h>
#define THECA_HAS_STREAMING_STORES
#endif

namespace theca::detail {

/// A memcpy whose stores pass the caches by, where the processor can. An ordinary store first
/// fetches its line, which halves the rate at which a core fills the pinned ring.
inline void streaming_copy(std::byte* to, const std::byte* from, std::size_t bytes) {
  std::size_t done = 0;
#ifdef THECA_HAS_STREAMING_STORES
  constexpr std::size_t line = 64, word = sizeof(__m128i);
  done = std::min(bytes, -reinterpret_cast<std::uintptr_t>(to) % line);
  std::memcpy(to, from, done);
  for (; done + line <= bytes; done += line)
    for (std::size_t at = done; at < done + line; at += word)
      _mm_stream_si128(reinterpret_cast<__m128i*>(to + at),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + at)));
  _mm_sfence();
#endif
  std::memcpy(to + done, from + done, bytes - done);
}

}  // namespace theca::detail
