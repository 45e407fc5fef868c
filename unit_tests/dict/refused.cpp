#include <theca/dict/map.hpp>

struct Cell {
  int x, y;
};

#ifdef REFUSE_UNHASHABLE_KEY
theca::Map<Cell, int> map;
#endif
