// The heap of the test programs, which fails on request.
#include <cstdlib>
#include <new>

#include "support/failures.hpp"

void* operator new(std::size_t bytes) {
  const bool may_be_a_label = bytes < 256 && bytes % 8 != 0;
  void* const memory =
      !may_be_a_label && theca::test::allocation_must_fail() ? nullptr : std::malloc(bytes);
  if (!memory) throw std::bad_alloc();
  return memory;
}
// What asks without exceptions can do without, so it is spared.
void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept { return std::malloc(bytes); }
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
