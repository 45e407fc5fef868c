find_package(benchmark REQUIRED)

add_library(theca_perf_support OBJECT support/harness.cpp)
target_include_directories(theca_perf_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(theca_perf_support PUBLIC Theca::theca benchmark::benchmark)
target_compile_definitions(theca_perf_support PRIVATE
  THECA_VERSION_TEXT="${PROJECT_VERSION}"
  THECA_COMPILER_TEXT="${CMAKE_CXX_COMPILER_ID}-${CMAKE_CXX_COMPILER_VERSION}")
theca_enable_warnings(theca_perf_support)

configure_file(theca-perf theca-perf COPYONLY)
install(PROGRAMS theca-perf TYPE BIN)
install(FILES theca-perf.sbatch DESTINATION ${CMAKE_INSTALL_DATADIR}/theca)

add_subdirectory(compile)
add_subdirectory(hierarchy)
add_subdirectory(ragged)
add_subdirectory(table)
add_subdirectory(dict)
if(Theca_ENABLE_MPI)
  add_subdirectory(mpi)
endif()
