theca_add_example(cell_lists cell_lists.cpp)
