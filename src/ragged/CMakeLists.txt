target_sources(theca PRIVATE row_blocks.cpp)
