// Lays out the tables of a set, and builds their common index.

#include <theca/core/error.hpp>
#include <theca/table/table_set.hpp>

#include "table/index_builder.hpp"
#include "table/raw_bytes.hpp"

namespace theca::detail {

template <TableNumber T>
SetLayout<T>::SetLayout(const std::string& label, const std::vector<PointsView<T>>& tables,
                        std::size_t channels) {
  if (tables.empty()) return;

  const std::size_t width = channels + 1;
  std::vector<Knots<T>> grids(tables.size());
  std::size_t total = 0;
  // In this order, only the tables that have log rises or rules pay for them.
  for (const int turn : {0, 1, 2})
    for (std::size_t t = 0; t < tables.size(); ++t) {
      const PointsView<T>& table = tables[t];
      if (!table.memory)
        fail("table ", t, " of \"", label, "\" has no points. Assign it a Table(x, y) first.");
      if (2 - table.has_logs - table.has_rules != turn) continue;
      const std::size_t size = table.size;
      const T* const numbers = table.template points<T>();
      grids[t] = {numbers + width, size - 2, width, static_cast<std::uint32_t>(total)};
      points.append(numbers, size * width);
      if (table.has_logs) log_rises.append(numbers + size * width, size * width);
      if (table.has_rules) rules.append(table.rules(channels), size);
      total += size;
    }
  if (total > most_points)
    fail("the tables of \"", label, "\" have ", total, " points, which is over the limit of ",
         most_points, ". Spread them over several sets.");

  // A wrong guess costs a second trip to memory, so a set spends 16 bytes a point to make few.
  const std::size_t cells = ceil_div(2 * (total - 2 * grids.size()), grids.size());
  const IndexBuilder<T> builder({grids.data(), grids.size()}, cells);
  shape = builder.shape();
  index_memory_ = raw_bytes(builder.size() * sizeof(IndexEntry));
  auto* const entries = reinterpret_cast<IndexEntry*>(index_memory_.data());
  builder.write(entries);
  index.append(entries, builder.size());
}

template class SetLayout<float>;
template class SetLayout<double>;

}  // namespace theca::detail
