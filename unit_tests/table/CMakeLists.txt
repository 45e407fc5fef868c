theca_add_unit_test(table batch.cpp grid.cpp mixtures.cpp presummed.cpp table.cpp)
