#pragma once
// How a CPU backend runs a few large tasks, or one that is too small to wake its threads for.

#include <theca/core/bits.hpp>
#include <theca/core/kokkos.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace theca::detail {

/// What one step of a loop costs. A user's callback may take any time, so threads always share it.
enum class Cost : std::uint8_t { nanoseconds, unknown };

/// One thread finishes a loop of this many nanosecond steps before the others would have woken.
inline constexpr std::size_t longest_light_loop = 2048;

/// Calls `task()` on this thread. Kokkos Tools see it as a kernel of `exec`.
template <ExecutionSpace Exec, class F>
void run_here(const char* label, const Exec& exec, const F& task) {
  const bool is_watched = Kokkos::Tools::profileLibraryLoaded();
  std::uint64_t kernel = 0;
  if (is_watched)
    Kokkos::Tools::beginParallelFor(label, Kokkos::Tools::Experimental::device_id(exec), &kernel);
  task();
  if (is_watched) Kokkos::Tools::endParallelFor(kernel);
}

/// Calls `task(i)` for each i below `count`, handing the tasks out as threads come free.
template <ExecutionSpace Exec, class F>
void run_tasks(const char* label, const Exec& exec, std::size_t count, const F& task) {
  if (count == 0) return;
  if (count == 1) return run_here(label, exec, [&] { task(std::size_t{0}); });
  const auto workers = std::min<std::size_t>(count, exec.concurrency());
  // A worker starts with the task of its own number, whose data it may still have in its cache.
  std::atomic<std::size_t> untaken = workers;
  const auto work = [task, count, workers, &untaken](std::size_t worker) {
    const bool has_more = count > workers;
    for (std::size_t i = worker; i < count; i = has_more ? untaken++ : count) task(i);
  };
  Kokkos::parallel_for(label, Kokkos::RangePolicy<Exec>(exec, 0, workers, Kokkos::ChunkSize(1)),
                       work);
}

/// The steps for each task of a loop: all of them if they are at most `light`, and else an equal
/// share for each thread, since all threads wake if one does.
template <ExecutionSpace Exec>
std::size_t share_of_threads(const Exec& exec, std::size_t steps, std::size_t light) {
  return std::max<std::size_t>(1, steps <= light ? steps : ceil_div(steps, exec.concurrency()));
}

/// Calls `task(i)` for each i below `count` on the host's threads, whatever the backend. It passes
/// on the first exception.
void run_host_tasks(std::size_t count, const std::function<void(std::size_t)>& task);

}  // namespace theca::detail
