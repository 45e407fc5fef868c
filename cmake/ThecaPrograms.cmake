# How Theca's own targets are built: warnings, unit tests, examples and perf tests.

if(Kokkos_ENABLE_CUDA AND Kokkos_CXX_COMPILER_ID STREQUAL "NVIDIA")
  set(Theca_USES_NVCC ON)
endif()

function(theca_enable_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra)
  if(Theca_ENABLE_WERROR)
    target_compile_options(${target} PRIVATE
      -Werror "$<$<BOOL:${Theca_USES_NVCC}>:SHELL:-Xcudafe --promote_warnings>")
  endif()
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

# theca_add_perf_test(<name> <sources>...) builds theca_perf_<name>.
function(theca_add_perf_test name)
  theca_add_program(theca_perf_${name} ${ARGN})
  target_link_libraries(theca_perf_${name} PRIVATE theca_perf_support)
endfunction()

# theca_add_refusal_test(<name> <source> <regex>...) passes when <source>, compiled with the macro
# REFUSE_<NAME>, fails with every one of the messages.
function(theca_add_refusal_test name source)
  string(TOUPPER ${name} macro)
  add_library(refuse_${name} OBJECT EXCLUDE_FROM_ALL ${source})
  target_link_libraries(refuse_${name} PRIVATE Theca::theca)
  target_compile_definitions(refuse_${name} PRIVATE REFUSE_${macro})
  set_target_properties(refuse_${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)
  add_test(NAME refuse_${name} COMMAND ${CMAKE_COMMAND}
    -DBUILD_DIR=${PROJECT_BINARY_DIR} -DTARGET=refuse_${name} "-DMESSAGES=${ARGN}"
    -P ${PROJECT_SOURCE_DIR}/cmake/ExpectRefusal.cmake)
  set_tests_properties(refuse_${name} PROPERTIES RESOURCE_LOCK build_tree LABELS refusal)
endfunction()
