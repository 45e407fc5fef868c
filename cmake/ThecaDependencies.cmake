# Finds what Theca links, both in its own build and for find_package(Theca).
# Theca::kokkos stands for any Kokkos from 3.4 to 5.x.

# Kokkos warns unless this is decided before it is found.
if(NOT DEFINED CMAKE_CXX_EXTENSIONS)
  set(CMAKE_CXX_EXTENSIONS OFF)
endif()

find_package(OpenMP REQUIRED COMPONENTS CXX)

if(NOT TARGET Kokkos::kokkos)
  find_package(Kokkos REQUIRED)
  if(Kokkos_VERSION AND Kokkos_VERSION VERSION_LESS 3.4)
    message(FATAL_ERROR "Theca needs Kokkos 3.4 or later, but ${Kokkos_DIR} has ${Kokkos_VERSION}. "
                        "Name another with -DKokkos_ROOT=<prefix>.")
  endif()
endif()

if(NOT TARGET Theca::kokkos)
  add_library(Theca::kokkos INTERFACE IMPORTED)
  if(Kokkos_PACKAGE_LIST AND Kokkos_VERSION VERSION_LESS 4)
    # Kokkos 3 inside Trilinos 13, as Debian ships it: Kokkos::kokkos names a missing directory.
    target_include_directories(Theca::kokkos INTERFACE ${Kokkos_INCLUDE_DIRS})
    target_link_libraries(Theca::kokkos INTERFACE ${Kokkos_LIBRARIES})
  else()
    target_link_libraries(Theca::kokkos INTERFACE Kokkos::kokkos)
  endif()
endif()
