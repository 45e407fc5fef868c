# How Theca's own targets are built: warnings, libraries, unit tests, examples and perf tests.

# An installed Kokkos sets the first variable, and one in the same build the second.
if(Kokkos_ENABLE_CUDA AND "${Kokkos_CXX_COMPILER_ID}${KOKKOS_CXX_COMPILER_ID}" MATCHES NVIDIA)
  set(Theca_USES_NVCC ON)
endif()

# What is installed finds Theca's libraries wherever the prefix is moved, and others where they are.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
list(APPEND CMAKE_INSTALL_RPATH $ORIGIN $ORIGIN/${bin_to_lib})
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

function(theca_enable_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra)
  if(Theca_ENABLE_WERROR)
    target_compile_options(${target} PRIVATE
      -Werror "$<$<BOOL:${Theca_USES_NVCC}>:SHELL:-Xcudafe --promote_warnings>")
  endif()
endfunction()

# theca_add_library(<target> <name>) builds and installs Theca::<name>.
function(theca_add_library target name)
  add_library(${target})
  add_library(Theca::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${name}
    POSITION_INDEPENDENT_CODE ON
    UNITY_BUILD ON
    UNITY_BUILD_BATCH_SIZE 0
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${target} PRIVATE OpenMP::OpenMP_CXX)
  theca_enable_warnings(${target})
  install(TARGETS ${target} EXPORT ThecaTargets)
endfunction()

function(theca_add_program target)
  add_executable(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE Theca::theca)
  theca_enable_warnings(${target})
endfunction()

# theca_add_unit_test(<name> <sources>...) builds test_<name>. With CMAKE_UNITY_BUILD the sources
# share a translation unit, so each keeps its names in a namespace of its own.
function(theca_add_unit_test name)
  theca_add_program(test_${name} ${ARGN})
  target_link_libraries(test_${name} PRIVATE theca_test_support)
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

# theca_add_example(<name> <sources>...) builds example_<name>, which exits with 0 when right.
function(theca_add_example name)
  theca_add_program(example_${name} ${ARGN})
  add_test(NAME example_${name} COMMAND example_${name})
endfunction()

# theca_add_perf_test(<name> [OWN_MAIN] <sources>...) builds and installs theca_perf_<name>.
function(theca_add_perf_test name)
  cmake_parse_arguments(arg OWN_MAIN "" "" ${ARGN})
  theca_add_program(theca_perf_${name} ${arg_UNPARSED_ARGUMENTS})
  if(NOT arg_OWN_MAIN)
    target_sources(theca_perf_${name} PRIVATE ${PROJECT_SOURCE_DIR}/perf_tests/support/main.cpp)
  endif()
  target_link_libraries(theca_perf_${name} PRIVATE theca_perf_support)
  install(TARGETS theca_perf_${name})
endfunction()

# theca_add_mpi_test(<name> <target> <ranks>) runs a program through mpiexec. The variables let
# Open MPI do so on few cores and in a container.
function(theca_add_mpi_test name target ranks)
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
    ${MPIEXEC_PREFLAGS} $<TARGET_FILE:${target}> ${MPIEXEC_POSTFLAGS})
  set(environment OMP_NUM_THREADS=1 OMPI_MCA_rmaps_base_oversubscribe=1
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1)
  set_tests_properties(${name} PROPERTIES PROCESSORS ${ranks} TIMEOUT 300 ENVIRONMENT "${environment}")
endfunction()

# theca_add_refusal_test(<name> <source> <regex>) passes when <source>, compiled with the macro
# REFUSE_<NAME>, fails with that message. nvcc stops at one, so each mistake has its own test.
function(theca_add_refusal_test name source expected)
  string(TOUPPER ${name} macro)
  add_library(refuse_${name} OBJECT EXCLUDE_FROM_ALL ${source})
  target_link_libraries(refuse_${name} PRIVATE Theca::theca)
  target_compile_definitions(refuse_${name} PRIVATE REFUSE_${macro})
  set_target_properties(refuse_${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)
  add_test(NAME refuse_${name} COMMAND ${CMAKE_COMMAND}
    -DBUILD_DIR=${PROJECT_BINARY_DIR} -DTARGET=refuse_${name} "-DEXPECTED=${expected}"
    -P ${PROJECT_SOURCE_DIR}/cmake/ExpectRefusal.cmake)
  set_tests_properties(refuse_${name} PROPERTIES RESOURCE_LOCK build_tree LABELS refusal)
endfunction()
