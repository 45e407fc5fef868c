target_sources(theca PRIVATE dual_array.cpp error.cpp mailbox.cpp sync_state.cpp radix_sort.cpp workspace.cpp)
