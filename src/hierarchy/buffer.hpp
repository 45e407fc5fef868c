#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>
#include <type_traits>

#include "core/align.hpp"
#include "core/pages.hpp"
#include "core/threads.hpp"

namespace theca::detail {

/// A growable array that threads fill. It is not initialized.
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
    capacity = std::max(capacity, capacity_ + capacity_ / 2);
    const std::size_t alignment =
        capacity * sizeof(T) >= huge_page ? huge_page : alignof(std::max_align_t);
    const std::size_t bytes = align_up(capacity * sizeof(T), alignment);
    auto* const memory = static_cast<std::byte*>(std::aligned_alloc(alignment, bytes));
    if (!memory) throw std::bad_alloc();
    Memory grown(reinterpret_cast<T*>(memory));
    fault_in(memory, memory + bytes);
    for_each_stretch(0, size_, (256 << 10) / sizeof(T), [&](auto, auto first, auto last) {
      std::memcpy(grown.get() + first, begin() + first, (last - first) * sizeof(T));
    });
    data_ = std::move(grown);
    capacity_ = bytes / sizeof(T);
  }

 private:
  struct Free {
    void operator()(T* memory) const { std::free(memory); }
  };
  using Memory = std::unique_ptr<T, Free>;

  Memory data_;
  std::size_t size_ = 0, capacity_ = 0;
};

}  // namespace theca::detail
