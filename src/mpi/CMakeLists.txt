theca_add_library(theca_mpi mpi)
target_sources(theca_mpi PRIVATE broadcast_hierarchy.cpp device_messages.cpp ranks.cpp)
target_link_libraries(theca_mpi PUBLIC theca MPI::MPI_CXX)
