theca_add_library(theca theca)
target_include_directories(theca PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(theca PUBLIC cxx_std_20)
target_link_libraries(theca PUBLIC Theca::kokkos)

if(Theca_HAS_KOKKOS_KERNELS)
  target_link_libraries(theca INTERFACE Theca::kokkos_kernels)
  target_compile_definitions(theca INTERFACE THECA_ENABLE_KOKKOS_KERNELS)
endif()

if(Theca_USES_NVCC)
  # By default nvcc only warns when a kernel calls a host function, and then drops the call.
  foreach(diagnostic 20011 20013 20014 20015)
    target_compile_options(theca PUBLIC
      "$<$<COMPILE_LANGUAGE:CXX>:SHELL:-Xcudafe --diag_error=${diagnostic}>")
  endforeach()
  # It does not even warn when the call is in a system header, as an installed one would be.
  set_target_properties(theca PROPERTIES IMPORTED_NO_SYSTEM ON)
endif()

add_subdirectory(core)
add_subdirectory(hierarchy)
add_subdirectory(ragged)
add_subdirectory(table)
add_subdirectory(dict)
if(Theca_ENABLE_MPI)
  add_subdirectory(mpi)
endif()
