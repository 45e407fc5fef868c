#pragma once
// Host work runs on OpenMP's threads, whatever Kokkos's host backend is.

#include <theca/core/bits.hpp>

#include <omp.h>

#include <algorithm>
#include <cstddef>

namespace theca::detail {

/// Memory bandwidth is used up well before a large node's cores are.
inline constexpr int most_host_threads = 32;
inline int host_threads() { return std::min(omp_get_max_threads(), most_host_threads); }

/// Calls `f(task)` for each task, on threads. If some throw, the exception of the first of them is
/// passed on.
void share_tasks(std::size_t tasks, void (*call)(const void* f, std::size_t task), const void* f);

/// The same, but a few tasks stay on this thread.
template <class F>
void for_each_task(std::size_t tasks, const F& f) {
  if (tasks <= 2) {
    for (std::size_t task = 0; task < tasks; ++task) f(task);
    return;
  }
  share_tasks(
      tasks, [](const void* g, std::size_t task) { (*static_cast<const F*>(g))(task); }, &f);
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
