# Cuts the manual's C++ into files that tests include, so that what users read is what is compiled.
# A block of <page>.md that opens with "```cpp <name>" becomes "manual/<page>/<name>.inc".
function(theca_extract_snippets directory)
  foreach(page IN LISTS ARGN)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
    cmake_path(GET page STEM stem)
    file(READ ${page} rest)
    while(rest MATCHES "```cpp ([a-z_0-9]+)\n([^`]*)```(.*)")
      set(code "${CMAKE_MATCH_2}")
      set(rest "${CMAKE_MATCH_3}")
      file(CONFIGURE OUTPUT ${directory}/manual/${stem}/${CMAKE_MATCH_1}.inc CONTENT "@code@" @ONLY)
    endwhile()
  endforeach()
endfunction()
