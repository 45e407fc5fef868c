foreach(example
    01_first_kernel 02_partial_sync 03_object_graph 04_polymorphic 05_kokkos_members
    06_build_on_device 07_no_alias)
  theca_add_example(${example} ${example}.cpp)
endforeach()
theca_add_example(demo demo.cpp)
