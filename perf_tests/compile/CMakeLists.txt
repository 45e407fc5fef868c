# What scripts/compile-time times.
foreach(name bare mirror)
  add_library(compile_${name} OBJECT ${name}.cpp)
  target_link_libraries(compile_${name} PRIVATE Theca::theca)
  set_target_properties(compile_${name} PROPERTIES UNITY_BUILD OFF)
  theca_enable_warnings(compile_${name})
endforeach()
