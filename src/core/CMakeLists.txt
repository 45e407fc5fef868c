target_sources(theca PRIVATE error.cpp)
