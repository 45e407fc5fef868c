theca_add_unit_test(core lease.cpp span.cpp)
