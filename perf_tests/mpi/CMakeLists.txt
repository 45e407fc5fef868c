theca_add_perf_test(mpi OWN_MAIN broadcast.cpp distributed_dict.cpp main.cpp wide.cpp)
target_link_libraries(theca_perf_mpi PRIVATE Theca::mpi)
