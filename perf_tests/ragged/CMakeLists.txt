theca_add_perf_test(ragged build.cpp sort.cpp wide.cpp wide_algorithms.cpp)
