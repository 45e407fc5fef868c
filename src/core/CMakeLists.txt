target_sources(theca PRIVATE error.cpp radix_sort.cpp)
