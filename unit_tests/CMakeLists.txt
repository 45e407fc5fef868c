find_package(GTest REQUIRED)

add_library(theca_test_support OBJECT support/main.cpp support/tools.cpp)
target_include_directories(theca_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(theca_test_support PUBLIC Theca::theca GTest::gtest)
theca_enable_warnings(theca_test_support)

add_subdirectory(core)
add_subdirectory(dict)
add_subdirectory(hierarchy)
add_subdirectory(ragged)
add_subdirectory(table)

# Building this target shows that each public header compiles alone.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include
  ${PROJECT_SOURCE_DIR}/include/*.hpp)
if(NOT Theca_HAS_KOKKOS_KERNELS)
  list(REMOVE_ITEM headers theca/ragged/kokkos_kernels.hpp)
endif()
add_library(theca_headers OBJECT EXCLUDE_FROM_ALL)
target_link_libraries(theca_headers PRIVATE Theca::theca)
set_target_properties(theca_headers PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)
foreach(header IN LISTS headers)
  file(CONFIGURE OUTPUT ${header}.cpp CONTENT "#include <${header}>\n")
  target_sources(theca_headers PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${header}.cpp)
endforeach()
