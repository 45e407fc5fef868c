#pragma once
// How a CPU backend runs a few large tasks, or one that is too small to wake its threads for.

#include <theca/core/kokkos.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>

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
  std::atomic<std::size_t> next = workers;
  const auto work = [task, count, workers, &next](std::size_t first) {
    task(first);
    if (count == workers) return;
    for (std::size_t i = next++; i < count; i = next++) task(i);
  };
  Kokkos::parallel_for(label, Kokkos::RangePolicy<Exec>(exec, 0, workers, Kokkos::ChunkSize(1)),
                       work);
}

}  // namespace theca::detail
