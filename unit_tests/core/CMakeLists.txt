theca_add_unit_test(core bisect.cpp radix_sort.cpp lease.cpp span.cpp)
