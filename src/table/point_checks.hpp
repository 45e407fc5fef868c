#pragma once

#include <theca/table/law.hpp>
#include <theca/table/numbers.hpp>

#include <cstddef>
#include <vector>

namespace theca::detail {

/// Throws unless the arguments make a Table, or with no channels a Grid, if y has the right values.
/// Gives each interval's law, or none where all are linear and no end extrapolates.
template <TableNumber T>
std::vector<Law> checked_laws(const Numbers<T>& x, const Numbers<T>& y, std::size_t channels,
                              const Laws& laws, Ends ends);

/// Throws unless a Table can hold the rows [first, end) of `y`.
template <TableNumber T>
void require_values(Span<const T> y, std::size_t channels, std::size_t first, std::size_t end);

}  // namespace theca::detail
