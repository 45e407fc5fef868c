theca_add_perf_test(table
  grid_files.cpp mixture_problem.cpp mixtures.cpp problem.cpp single.cpp wide.cpp wide_builds.cpp)
target_link_libraries(theca_perf_table PRIVATE OpenMP::OpenMP_CXX)
