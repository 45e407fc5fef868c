theca_add_unit_test(core bisect.cpp radix_sort.cpp dual_container.cpp error_slot.cpp failures.cpp lease.cpp scan.cpp span.cpp team.cpp workspace.cpp)
