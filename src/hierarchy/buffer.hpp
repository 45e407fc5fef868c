#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>
#include <type_traits>

#include "hierarchy/interval_set.hpp"
#include "hierarchy/threads.hpp"

namespace theca::detail {

/// A growable array that threads fill. It is not initialized, and a large one asks for huge pages,
/// since faulting in small ones would take longer than filling them.
template <class T>
  requires std::is_trivially_copyable_v<T>
class Buffer {
 public:
  std::size_t size() const { return size_; }
  T* begin() const { return data_.get(); }
  T* end() const { return begin() + size_; }
  T& operator[](std::size_t i) const { return begin()[i]; }

  void resize(std::size_t size) {
    reserve(size);
    size_ = size;
  }

  /// Keeps the first `size()` elements.
  void reserve(std::size_t capacity) {
    if (capacity <= capacity_) return;
    capacity = std::max(capacity, 2 * capacity_);
    const bool large = capacity * sizeof(T) >= huge_page;
    const std::size_t alignment = large ? huge_page : alignof(std::max_align_t);
    const std::size_t bytes = align_up(capacity * sizeof(T), alignment);
    Memory grown(static_cast<T*>(std::aligned_alloc(alignment, bytes)));
    if (!grown) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
    if (large) madvise(grown.get(), bytes, MADV_HUGEPAGE);
#endif
    for_each_stretch(0, size_, huge_page / sizeof(T), [&](auto, auto first, auto last) {
      std::memcpy(grown.get() + first, begin() + first, (last - first) * sizeof(T));
    });
    data_ = std::move(grown);
    capacity_ = bytes / sizeof(T);
  }

 private:
  static constexpr std::size_t huge_page = std::size_t{2} << 20;

  struct Free {
    void operator()(T* memory) const { std::free(memory); }
  };
  using Memory = std::unique_ptr<T, Free>;

  Memory data_;
  std::size_t size_ = 0, capacity_ = 0;
};

}  // namespace theca::detail
