theca_add_perf_test(hierarchy arena.cpp disjoint.cpp graphs.cpp kernels.cpp sync.cpp upload.cpp wide.cpp)
