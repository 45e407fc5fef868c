theca_add_example(transport main.cpp)

# Prints, and fails at, any line of the port's diff that the tutorial does not show.
add_test(NAME tutorial_shows_the_port WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} COMMAND sh -c
  "diff -U0 original.hpp ported.hpp | tail -n +3 | grep '^[-+]' | grep -vxFf ../../docs/tutorial.md; test $? = 1")
