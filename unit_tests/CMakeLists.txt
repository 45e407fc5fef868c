find_package(GTest REQUIRED)

add_library(theca_test_support OBJECT
  support/failures.cpp support/main.cpp support/operator_new.cpp support/tools.cpp)
target_include_directories(theca_test_support PUBLIC
  ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(theca_test_support PUBLIC Theca::theca GTest::gtest)
theca_enable_warnings(theca_test_support)
set_source_files_properties(support/operator_new.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

include(${PROJECT_SOURCE_DIR}/cmake/ThecaManual.cmake)
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md)
theca_extract_snippets(${CMAKE_CURRENT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/README.md ${pages})

add_subdirectory(core)
add_subdirectory(dict)
add_subdirectory(hierarchy)
add_subdirectory(ragged)
add_subdirectory(table)
if(Theca_ENABLE_MPI)
  add_subdirectory(mpi)
endif()

# Building this target shows that each public header compiles alone.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include
  ${PROJECT_SOURCE_DIR}/include/*.hpp)
if(NOT Theca_HAS_KOKKOS_KERNELS)
  list(REMOVE_ITEM headers theca/ragged/kokkos_kernels.hpp)
endif()
if(NOT Theca_ENABLE_MPI)
  list(FILTER headers EXCLUDE REGEX ^theca/mpi/)
endif()
add_library(theca_headers OBJECT EXCLUDE_FROM_ALL)
target_link_libraries(theca_headers PRIVATE Theca::theca $<TARGET_NAME_IF_EXISTS:Theca::mpi>)
set_target_properties(theca_headers PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)
foreach(header IN LISTS headers)
  file(CONFIGURE OUTPUT ${header}.cpp CONTENT "#include <${header}>\n")
  target_sources(theca_headers PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${header}.cpp)
endforeach()
