#pragma once
// The pool of small arrays, which calls without a Workspace share.

#include <theca/core/array_cache.hpp>

#include <cstddef>
#include <mutex>

namespace theca {

/// The most bytes that the pool keeps: 64 MB, unless THECA_POOL_BYTES gives another number.
std::size_t pool_limit();

/// Sets that limit, and frees what is over it. 0 turns the pool off. Results stay valid.
void set_pool_limit(std::size_t bytes);

namespace detail {

/// Whether an array is small enough for the pool.
template <class T>
bool is_pooled(std::size_t size) {
  return size <= pool_limit() / 4 / sizeof(T);
}

/// One thread's turn at the pool, at whose end the pool returns to its limit.
class PoolLock {
 public:
  PoolLock();
  ~PoolLock();
  ArrayCache* operator->() const;

 private:
  std::scoped_lock<std::mutex> lock_;
};

/// An uninitialized array: from the pool if it is small, else a new one with the label.
template <class T, KokkosDevice Device, class Label>
DualArray<T, Device> take_array(const typename Device::execution_space& exec, const Label& label,
                                std::size_t size, Use use) {
  if (!is_pooled<T>(size)) return {exec, label, size};
  return PoolLock()->take<T, Device>(exec, "theca::pool::array", size, use);
}

}  // namespace detail
}  // namespace theca
