theca_add_perf_test(dict group.cpp map.cpp wide.cpp wide_concurrent.cpp)
