theca_add_unit_test(hierarchy_members errors.cpp forms.cpp members.cpp vector.cpp)
theca_add_unit_test(hierarchy_graphs graphs.cpp polymorphic.cpp random_graphs.cpp shapes_elsewhere.cpp)
theca_add_unit_test(hierarchy_sync growth.cpp lifetime.cpp protocol.cpp)
theca_add_unit_test(hierarchy_kokkos arena.cpp disjoint.cpp kokkos_members.cpp)
set_source_files_properties(shapes_elsewhere.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

theca_add_program(test_outliving outliving.cpp)
add_test(NAME hierarchy_outliving COMMAND test_outliving)

if(Kokkos_ENABLE_CUDA_RELOCATABLE_DEVICE_CODE OR NOT Kokkos_ENABLE_CUDA)
  theca_add_unit_test(hierarchy_separate separate.cpp separate_methods.cpp)
  set_target_properties(test_hierarchy_separate PROPERTIES UNITY_BUILD OFF)
endif()

if(NOT Kokkos_ENABLE_CUDA)
  # The path that transfers take on a GPU.
  foreach(name members graphs sync kokkos)
    add_test(NAME hierarchy_${name}_staged COMMAND test_hierarchy_${name})
    set_tests_properties(hierarchy_${name}_staged PROPERTIES ENVIRONMENT THECA_STAGE=1)
  endforeach()
endif()

theca_add_refusal_test(bare_pointer refused.cpp "a bare pointer does not say what it points to")
theca_add_refusal_test(hidden_pointer refused.cpp "holds a pointer, or more than numbers")
theca_add_refusal_test(vector_bool refused.cpp "std::vector<bool> packs its elements")
theca_add_refusal_test(abstract refused.cpp "a pointer to an abstract class needs the list")
theca_add_refusal_test(misuses refused.cpp
  "only inherits a description"
  "a smart pointer to an array needs its length"
  "an array's length must be an integer"
  "a virtual base cannot be mirrored"
  "x cannot be a temporary"
  "the View would outlive its handle")
theca_add_refusal_test(missing_member refused.cpp "list_every_data_member_once")
theca_add_refusal_test(missing_base refused.cpp "each_base_with_theca_base")
theca_add_refusal_test(debug_vector refused.cpp "Build without _GLIBCXX_DEBUG")
if(Theca_USES_NVCC)
  theca_add_refusal_test(vector_call refused.cpp "error.*calling a .*__host__ function")
  theca_add_refusal_test(vector_copy refused.cpp "error.*calling a .*__host__ function")
  theca_add_refusal_test(theca_vector_copy refused.cpp "error.*calling a .*__host__ function")
endif()
