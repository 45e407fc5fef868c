#include <theca/dict/map.hpp>

struct Cell {
  int x, y;
};

theca::Map<Cell, int> map;
