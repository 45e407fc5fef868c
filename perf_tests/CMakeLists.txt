find_package(benchmark REQUIRED)

add_library(theca_perf_support OBJECT support/main.cpp)
target_include_directories(theca_perf_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(theca_perf_support PUBLIC Theca::theca benchmark::benchmark)
theca_enable_warnings(theca_perf_support)

add_subdirectory(hierarchy)
add_subdirectory(ragged)
add_subdirectory(table)
add_subdirectory(dict)
