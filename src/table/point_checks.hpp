#pragma once

#include <theca/table/law.hpp>
#include <theca/table/numbers.hpp>

#include <cstddef>
#include <vector>

namespace theca::detail {

/// Throws unless the arguments make a Table, or with no channels a Grid. Gives each interval's law.
template <TableNumber T>
std::vector<Law> checked_laws(const Numbers<T>& x, const Numbers<T>& y, std::size_t channels,
                              const Laws& laws, Ends ends);

}  // namespace theca::detail
