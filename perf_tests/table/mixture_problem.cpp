#include "table/mixture_problem.hpp"

namespace theca::perf::tables {

Lists<Term<double>> reactor_lists() {
  struct Block {
    int first, size;
  };
  const Block fuel{0, 321}, water{320, 4}, cladding{324, 5}, steel{329, 17}, alloy{346, 9};
  const Lists<Block> blocks{{fuel},
                            {cladding},
                            {water},
                            {water},
                            {{0, 1}, steel, alloy},
                            {water, steel},
                            {water, steel},
                            {water, steel},
                            {water, steel},
                            {water, steel},
                            {water, cladding},
                            {water, cladding}};
  std::uint64_t draws = 0;
  Lists<Term<double>> lists(reactor_materials);
  for (std::size_t m = 0; m < reactor_materials; ++m)
    for (const Block& block : blocks[m])
      for (int t = 0; t < block.size; ++t) lists[m].push_back({block.first + t, draw(draws++)});
  return lists;
}

}  // namespace theca::perf::tables
