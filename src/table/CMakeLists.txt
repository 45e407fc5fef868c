target_sources(theca PRIVATE faults.cpp index.cpp points.cpp union_grids.cpp)
