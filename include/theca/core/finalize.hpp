#pragma once
// What becomes of Views that outlive Kokkos, which cannot free them then.

#include <theca/core/kokkos.hpp>

#include <cstdint>
#include <functional>
#include <memory>

namespace theca::detail {

/// Calls a function when Kokkos is finalized, unless it is destroyed first.
class AtFinalize {
 public:
  explicit AtFinalize(std::function<void()> release);
  AtFinalize(const AtFinalize&) = delete;
  AtFinalize& operator=(const AtFinalize&) = delete;
  ~AtFinalize();

 private:
  static void release_all();

  std::function<void()> release_;  // empty once called
  std::uint64_t number_;           // in the order of their making
};

/// Keeps an object until the process ends.
void abandon(const void* object);

/// Takes over an object that holds Views, and abandons it if it outlives Kokkos.
template <class T>
std::shared_ptr<T> share_until_finalize(T* object) {
  return {object, [](T* dropped) { Kokkos::is_initialized() ? delete dropped : abandon(dropped); }};
}

/// Throws unless Kokkos is initialized and not yet finalized.
void require_kokkos();

}  // namespace theca::detail
