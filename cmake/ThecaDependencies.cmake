# Finds what Theca links, both in its own build and for find_package(Theca).
# Theca::kokkos stands for any Kokkos from 3.4 to 5.x.

# Kokkos warns unless this is decided before it is found.
if(NOT DEFINED CMAKE_CXX_EXTENSIONS)
  set(CMAKE_CXX_EXTENSIONS OFF)
endif()

find_package(OpenMP REQUIRED COMPONENTS CXX)

if(Theca_ENABLE_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI REQUIRED COMPONENTS CXX)
endif()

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

# Theca::kokkos_kernels exists if the option is on and Kokkos Kernels is found. A system's copy
# only fits that system's Kokkos, so it is looked for beside Kokkos and where the user says.
if(Theca_ENABLE_KOKKOS_KERNELS AND NOT TARGET Theca::kokkos_kernels)
  if(NOT TARGET Kokkos::kokkoskernels)
    find_package(KokkosKernels QUIET
      HINTS "${Kokkos_DIR}/.." NO_CMAKE_SYSTEM_PATH NO_SYSTEM_ENVIRONMENT_PATH)
  endif()
  if(TARGET Kokkos::kokkoskernels)
    add_library(Theca::kokkos_kernels INTERFACE IMPORTED)
    target_link_libraries(Theca::kokkos_kernels INTERFACE Kokkos::kokkoskernels)
  elseif(KokkosKernels_FOUND)
    add_library(Theca::kokkos_kernels INTERFACE IMPORTED)
    target_include_directories(Theca::kokkos_kernels INTERFACE ${KokkosKernels_INCLUDE_DIRS})
    target_link_libraries(Theca::kokkos_kernels INTERFACE ${KokkosKernels_LIBRARIES})
  endif()
endif()
