theca_add_example(transport main.cpp)

add_test(NAME tutorial_shows_the_port WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMAND sh check-tutorial)
