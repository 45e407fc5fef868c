theca_add_example(neighbours neighbours.cpp)
