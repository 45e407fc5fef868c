target_sources(theca PRIVATE
  dual_array.cpp
  error.cpp
  finalize.cpp
  mailbox.cpp
  radix_sort.cpp
  sync_state.cpp
  type_name.cpp
  workspace.cpp)
