cmake_minimum_required(VERSION 3.23)
project(Theca VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "Nested classes, ragged arrays, dictionaries and tables on the GPU through Kokkos")

option(Theca_ENABLE_TESTS "Build the unit tests (needs GoogleTest)" OFF)
option(Theca_ENABLE_EXAMPLES "Build the examples" OFF)
option(Theca_ENABLE_PERF_TESTS "Build the perf tests (needs Google Benchmark)" OFF)
option(Theca_ENABLE_KOKKOS_KERNELS "Hand Raggeds to Kokkos Kernels, if it is found" ON)
option(Theca_ENABLE_MPI "Build Theca::mpi (needs MPI)" OFF)
option(Theca_ENABLE_WERROR "Treat warnings in Theca's own targets as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/ThecaDependencies.cmake)
include(cmake/ThecaPrograms.cmake)

if(TARGET Theca::kokkos_kernels)
  set(Theca_HAS_KOKKOS_KERNELS ON)
else()
  set(Theca_HAS_KOKKOS_KERNELS OFF)
endif()
message(STATUS "Theca's hand-over to Kokkos Kernels: ${Theca_HAS_KOKKOS_KERNELS}")

add_subdirectory(src)
include(cmake/ThecaInstall.cmake)

if(Theca_ENABLE_TESTS)
  enable_testing()
  add_subdirectory(unit_tests)
endif()
if(Theca_ENABLE_EXAMPLES)
  add_subdirectory(examples)
endif()
if(Theca_ENABLE_PERF_TESTS)
  add_subdirectory(perf_tests)
endif()
