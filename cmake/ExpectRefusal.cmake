# Script: fails unless building TARGET in BUILD_DIR fails with every regex in MESSAGES.
execute_process(COMMAND ${CMAKE_COMMAND} --build ${BUILD_DIR} --target ${TARGET}
  RESULT_VARIABLE failed OUTPUT_VARIABLE output ERROR_VARIABLE output)
if(NOT failed)
  message(FATAL_ERROR "${TARGET} compiled, but must be refused:\n${output}")
endif()
foreach(expected IN LISTS MESSAGES)
  if(NOT output MATCHES "${expected}")
    message(FATAL_ERROR "${TARGET} was refused without \"${expected}\":\n${output}")
  endif()
endforeach()
