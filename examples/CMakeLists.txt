# Each example checks its own result.
add_subdirectory(hierarchy)
add_subdirectory(ragged)
add_subdirectory(transport)
add_subdirectory(dict)
if(Theca_ENABLE_MPI)
  add_subdirectory(mpi)
endif()
