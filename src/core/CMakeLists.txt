target_sources(theca PRIVATE
  array_cache.cpp
  container_state.cpp
  dual_array.cpp
  error.cpp
  error_slot.cpp
  finalize.cpp
  host_tasks.cpp
  mailbox.cpp
  pool.cpp
  radix_sort.cpp
  sync_state.cpp
  threads.cpp
  type_name.cpp
)
