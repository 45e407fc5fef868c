theca_add_program(test_mpi broadcast.cpp distributed_dict.cpp main.cpp manual.cpp)
target_include_directories(test_mpi PRIVATE .. ${PROJECT_BINARY_DIR}/unit_tests)
target_link_libraries(test_mpi PRIVATE Theca::mpi GTest::gtest)

foreach(ranks 1 2 4)
  theca_add_mpi_test(mpi_${ranks} test_mpi ${ranks})
endforeach()
if(NOT Kokkos_ENABLE_CUDA)
  # The path that messages take on a GPU whose MPI cannot reach it.
  theca_add_mpi_test(mpi_3_staged test_mpi 3)
  set_property(TEST mpi_3_staged APPEND PROPERTY ENVIRONMENT THECA_STAGE=1)
endif()
