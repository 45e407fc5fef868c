#include "core/threads.hpp"

#include <array>
#include <atomic>
#include <exception>

namespace theca::detail {

// Each thread starts on a run of tasks of its own, so that the same data meets the same core's
// cache in every call. Then it helps the others with theirs.
void share_tasks(std::size_t tasks, void (*call)(const void*, std::size_t), const void* f,
                 const std::function<void()>& own) {
  const int threads = host_threads();
  struct alignas(64) Run {
    std::atomic<std::size_t> next;
    std::size_t end;
  };
  std::array<Run, most_host_threads> runs;
  for (int i = 0; i < threads; ++i) {
    runs[i].next.store(tasks * i / threads, std::memory_order_relaxed);
    runs[i].end = tasks * (i + 1) / threads;
  }
  std::exception_ptr error;
  std::size_t failed = tasks;
#pragma omp parallel num_threads(threads)
  for (int i = 0; i < threads; ++i) {
    if (own && i == 0 && omp_get_thread_num() == 0) own();
    Run& run = runs[(omp_get_thread_num() + i) % threads];
    while (run.next.load(std::memory_order_relaxed) < run.end) {
      const std::size_t task = run.next++;
      try {
        if (task < run.end) call(f, task);
      } catch (...) {
#pragma omp critical(theca_task_error)
        if (task < failed) {
          failed = task;
          error = std::current_exception();
        }
      }
    }
  }
  if (error) std::rethrow_exception(error);
}

}  // namespace theca::detail
