#pragma once

#include <theca/core/kokkos.hpp>
#include <theca/core/span.hpp>

#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>

namespace theca {
namespace detail {

/// Counts on past the capacity, so that the host can say how much was needed.
/// Kokkos adds to these with one instruction, but to `unsigned long long` in a loop.
struct ArenaCounters {
  std::uint64_t requested = 0;
  std::uint64_t oversized = 0;  // the largest request that exceeded the capacity by itself
};

}  // namespace detail

/// Device memory that any number of threads take from in a kernel. It is all freed at once, with
/// its DeviceObject, and no destructor runs. A full arena gives nothing, and the DeviceObject
/// throws when it is next asked for anything.
///
///     const theca::Span<double> values = arena.allocate<double>(n);
///     data_ = values.data();
///     size_ = values.size();
class Arena {
 public:
  Arena() = default;
  Arena(detail::ArenaCounters* counters, std::byte* memory, std::size_t capacity)
      : counters_(counters), memory_(memory), capacity_(capacity) {}

  /// `count` value-initialized elements, or none if the arena is full.
  template <class T>
  KOKKOS_FUNCTION Span<T> allocate(std::size_t count) const {
    T* const elements = static_cast<T*>(take(count, sizeof(T), alignof(T)));
    if (!elements) return {};
    // The memory is zero already.
    if constexpr (!std::is_trivially_default_constructible_v<T>)
      for (std::size_t i = 0; i < count; ++i) new (elements + i) T();
    return {elements, count};
  }

  /// One object made from the arguments, or null if the arena is full.
  template <class T, class... Args>
  KOKKOS_FUNCTION T* create(Args&&... args) const {
    void* const place = take(1, sizeof(T), alignof(T));
    return place ? new (place) T(static_cast<Args&&>(args)...) : nullptr;
  }

 private:
  static constexpr std::size_t granule = 8;

  KOKKOS_FUNCTION void* take(std::size_t count, std::size_t size, std::size_t alignment) const {
    if (count == 0) return nullptr;
    if (count > capacity_ / size) {
      constexpr std::uint64_t most = UINT64_MAX;
      Kokkos::atomic_fetch_max(&counters_->oversized, count > most / size ? most : count * size);
      return nullptr;
    }
    const std::size_t slack = alignment > granule ? alignment - granule : 0;
    const std::uint64_t bytes = (count * size + granule - 1) / granule * granule + slack;
    const std::size_t start = Kokkos::atomic_fetch_add(&counters_->requested, bytes);
    if (start + bytes > capacity_) return nullptr;
    return memory_ + start + (-reinterpret_cast<std::uintptr_t>(memory_ + start) & (alignment - 1));
  }

  detail::ArenaCounters* counters_ = nullptr;
  std::byte* memory_ = nullptr;
  std::size_t capacity_ = 0;
};

}  // namespace theca
