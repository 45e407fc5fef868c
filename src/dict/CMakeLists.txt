target_sources(theca PRIVATE refusals.cpp)
