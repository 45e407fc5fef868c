theca_add_unit_test(table
  allocations.cpp batch.cpp grid.cpp manual.cpp mixtures.cpp presummed.cpp properties.cpp table.cpp)
