#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory>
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
  T* begin() const { return data_; }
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
    const std::size_t alignment = capacity * sizeof(T) >= huge_page ? huge_page : 64;
    const std::size_t bytes = align_up(capacity * sizeof(T), alignment);
    // malloc gives a freed block out again, with its pages, where aligned_alloc maps new ones.
    auto memory = std::make_unique_for_overwrite<std::byte[]>(bytes + alignment);
    std::byte* const first = align_up(memory.get(), alignment);
    fault_in(first, first + bytes);
    for_each_stretch(0, size_ * sizeof(T), 256 << 10, [&](auto, auto from, auto to) {
      std::memcpy(first + from, reinterpret_cast<const std::byte*>(data_) + from, to - from);
    });
    memory_ = std::move(memory);
    data_ = reinterpret_cast<T*>(first);
    capacity_ = bytes / sizeof(T);
  }

 private:
  std::unique_ptr<std::byte[]> memory_;
  T* data_ = nullptr;
  std::size_t size_ = 0, capacity_ = 0;
};

}  // namespace theca::detail
