theca_add_unit_test(ragged
  algorithms.cpp appender.cpp builders.cpp container.cpp nested.cpp sort.cpp)
