target_sources(theca PRIVATE error.cpp mailbox.cpp sync_state.cpp radix_sort.cpp workspace.cpp)
