theca_add_unit_test(ragged
  algorithms.cpp appender.cpp builders.cpp container.cpp failures.cpp manual.cpp
  nested.cpp random.cpp row_blocks.cpp sort.cpp)

if(Theca_HAS_KOKKOS_KERNELS)
  theca_add_unit_test(kokkos_kernels kokkos_kernels.cpp)
endif()

theca_add_refusal_test(ragged_strings refused.cpp "must be trivially copyable")
theca_add_refusal_test(narrow_sum refused.cpp "narrower than the values")
theca_add_refusal_test(emitter_by_value refused.cpp "by reference")
theca_add_refusal_test(ragged_without_type refused.cpp "name the type of the values")
