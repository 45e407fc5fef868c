#pragma once
// Host work runs on OpenMP's threads, whatever Kokkos's host backend is.

#include <theca/core/bits.hpp>

#include <omp.h>

#include <algorithm>
#include <cstddef>
#include <exception>

namespace theca::detail {

/// Memory bandwidth is used up well before a large node's cores are.
inline int host_threads() { return std::min(omp_get_max_threads(), 32); }

/// Calls `f(task)` for each task.
/// If some throw, the exception of the first of them is passed on.
template <class F>
void for_each_task(std::size_t tasks, const F& f) {
  if (tasks <= 2) {
    for (std::size_t task = 0; task < tasks; ++task) f(task);
    return;
  }
  std::exception_ptr error;
  std::size_t failed = tasks;
#pragma omp parallel for schedule(dynamic) num_threads(host_threads())
  for (std::size_t task = 0; task < tasks; ++task) {
    try {
      f(task);
    } catch (...) {
#pragma omp critical(theca_task_error)
      if (task < failed) {
        failed = task;
        error = std::current_exception();
      }
    }
  }
  if (error) std::rethrow_exception(error);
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
