theca_add_perf_test(ragged algorithms.cpp build.cpp sort.cpp)
