#include <theca/core/host_tasks.hpp>

#include "core/threads.hpp"

namespace theca::detail {

void run_host_tasks(std::size_t count, const std::function<void(std::size_t)>& task) {
  for_each_task(count, task);
}

}  // namespace theca::detail
