#pragma once
// Host work runs on OpenMP's threads, whatever Kokkos's host backend is.

#include <theca/core/bits.hpp>

#include <omp.h>

#include <algorithm>
#include <cstddef>
#include <functional>

namespace theca::detail {

/// Memory bandwidth is used up well before a large node's cores are.
inline constexpr int most_host_threads = 32;
inline int host_threads() { return std::min(omp_get_max_threads(), most_host_threads); }

/// Calls `call(f, task)` for each task, on threads. If some throw, the exception of the first of
/// them is passed on. This thread first runs `own`, if there is one, which does not throw.
void share_tasks(std::size_t tasks, void (*call)(const void* f, std::size_t task), const void* f,
                 const std::function<void()>& own);

template <class F>
void call_task(const void* f, std::size_t task) {
  (*static_cast<const F*>(f))(task);
}

/// Runs `own` on this thread, while others start to call `f(task)` for each task.
template <class F>
void for_each_task_beside(const std::function<void()>& own, std::size_t tasks, const F& f) {
  if (tasks > 2 && host_threads() > 1) return share_tasks(tasks, call_task<F>, &f, own);
  if (own) own();
  for (std::size_t task = 0; task < tasks; ++task) f(task);
}

/// Calls `f(task)` for each task. A few tasks stay on this thread.
template <class F>
void for_each_task(std::size_t tasks, const F& f) {
  for_each_task_beside(nullptr, tasks, f);
}

/// Cuts [first, last) into stretches of `each`, and calls `f(task, begin, end)` for each.
template <class F>
void for_each_stretch(std::size_t first, std::size_t last, std::size_t each, const F& f) {
  for_each_task(ceil_div(last - first, each), [&](std::size_t task) {
    const std::size_t begin = first + task * each;
    f(task, begin, std::min(last, begin + each));
  });
}

}  // namespace theca::detail
