#include <theca/dict/map.hpp>

struct Cell {
  int x, y;
};

#ifdef REFUSE_UNHASHABLE_KEY
theca::Map<Cell, int> map;
#endif

#ifdef REFUSE_CONST_MEMBER
struct Fixed {
  const int id;
};
theca::Map<int, Fixed> map;
#endif
