// The heap of the test programs, which fails on request.
#include <theca/core/kokkos.hpp>

#include <cstdlib>
#include <new>

#include "support/failures.hpp"

#if !THECA_GPU_PASS
void* operator new(std::size_t bytes) {
  // Kokkos survives the failure of neither a label nor an instance's reference count.
  // On a GPU it makes labels of any short length.
  constexpr bool on_gpu = !theca::detail::host_accessible<theca::DefaultDevice>;
  const bool label = bytes < 256 && (on_gpu || bytes % 8 != 0 || theca::test::is_label_size[bytes]);
  const bool reference_count = bytes == sizeof(std::function<void()>) + 8;
  if (!label && !reference_count && theca::test::allocation_must_fail()) throw std::bad_alloc();
  void* const memory = std::malloc(bytes);
  if (!memory) throw std::bad_alloc();
  return memory;
}
// What asks without exceptions can do without, so it is spared.
void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept { return std::malloc(bytes); }
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
#endif
