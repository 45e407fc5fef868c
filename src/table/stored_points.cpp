// Lays out a user's points, with those that the ends add, and their index.

#include <theca/table/stored_points.hpp>

#include <algorithm>
#include <cmath>

#include "table/index_builder.hpp"
#include "table/point_checks.hpp"
#include "table/raw_bytes.hpp"

namespace theca::detail {
namespace {

/// The last point is inside, so a zero or an error begins at the next number.
bool cuts_off(Outside above) { return above == Outside::zero || above == Outside::error; }

/// The user's x, and a point for each end that jumps.
template <TableNumber T>
std::vector<T> with_jumps(Span<const T> x, Ends ends) {
  std::vector<T> knots;
  knots.reserve(x.size() + 2);
  if (ends.below == Outside::zero) knots.push_back(x.front());
  knots.insert(knots.end(), x.begin(), x.end());
  if (cuts_off(ends.above)) knots.push_back(just_above(x.back()));
  return knots;
}

/// The rule beyond an end, next to `interval`. A level or missing slope extrapolates as a clamp.
template <TableNumber T>
Rule end_rule(Outside outside, Rule extension, Span<const T> x, const std::vector<Law>& laws,
              std::size_t interval) {
  if (outside == Outside::error) return Rule::refuse;
  const bool extends = outside == Outside::extrapolate && !laws.empty() &&
                       laws[interval] != Law::histogram && x[interval] < x[interval + 1];
  return extends ? extension : Rule::linear;
}

/// Puts each x before its row of `y`.
template <TableNumber T>
void interleave(T* __restrict points, Span<const T> x, const T* y, std::size_t channels) {
  const auto write = [&](auto row) {
    for (std::size_t i = 0; i < x.size(); ++i) {
      points[i * (row + 1)] = x[i];
      for (std::size_t c = 0; c != row; ++c) points[i * (row + 1) + 1 + c] = y[i * row + c];
    }
  };
  // These vectorize.
  if (channels == 0) return write(std::integral_constant<std::size_t, 0>());
  if (channels == 1) return write(std::integral_constant<std::size_t, 1>());
  write(channels);
}

/// Writes the points around the user's, which start at `lead`.
template <TableNumber T>
void write_ends(T* points, Span<const T> knots, std::size_t width, std::size_t lead, Ends ends) {
  const std::size_t size = knots.size() + 2, end = size - 1 - cuts_off(ends.above);
  const auto add = [&](std::size_t i, std::size_t nearest, bool is_zero) {
    points[i * width] = i == 0 ? -infinity<T> : i + 1 == size ? infinity<T> : knots[i - 1];
    for (std::size_t c = 1; c < width; ++c)
      points[i * width + c] = is_zero ? 0 : points[nearest * width + c];
  };
  for (std::size_t i = 0; i < lead; ++i) add(i, lead, ends.below == Outside::zero);
  for (std::size_t i = end; i < size; ++i) add(i, end - 1, cuts_off(ends.above));
}

/// See `PointArrays::log_rises`.
template <TableNumber T>
void write_log_rises(T* rises, const T* points, Span<const Rule> rules, std::size_t width) {
  for_each_stretch(0, rules.size(), 1 << 10, [=](auto, std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i)
      for (std::size_t c = 0; c < width; ++c) {
        T& rise = rises[i * width + c] = 0;
        if (!(c == 0 ? takes_log_x(rules[i]) : takes_log_y(rules[i]))) continue;
        const T a = points[i * width + c], b = points[(i + 1) * width + c];
        if ((a > 0 && b > 0) || (a < 0 && b < 0)) rise = log_ratio(std::fabs(b), std::fabs(a));
        if (c == 0 && rise != 0) rise = 1 / rise;
      }
  });
}

}  // namespace

template <TableNumber T>
StoredPoints<T>::StoredPoints(const Numbers<T>& grid, const Numbers<T>& y, std::size_t channels,
                              const Laws& ranges, Ends ends) {
  const std::vector<Law> laws = checked_laws(grid, y, channels, ranges, ends);
  const Span<const T> x = grid.values();
  const Rule below = end_rule(ends.below, Rule::extend_next, x, laws, 0);
  const Rule above = end_rule(ends.above, Rule::extend_previous, x, laws, laws.size() - 1);
  if (below == Rule::refuse || above == Rule::refuse)
    fault_words_ = shared_lookup_recorder().words();
  Law least = Law::linear, most = Law::linear;
  for (const Law law : laws) {
    least = std::min(least, law);
    most = std::max(most, law);
  }
  const bool has_logs = most > Law::linear;
  const bool has_rules = least != most || below != Rule::linear || above != Rule::linear;

  const std::uint8_t lead = 1 + (ends.below == Outside::zero), trail = 1 + cuts_off(ends.above);
  const std::vector<T> longer = lead + trail > 2 ? with_jumps(x, ends) : std::vector<T>();
  const Span<const T> knots = longer.empty() ? x : span(longer);
  const std::size_t width = channels + 1;
  const Knots<T> indexed{knots.data(), static_cast<std::uint32_t>(knots.size()), 0};
  constexpr std::size_t most_bisected = 30;
  const IndexBuilder<T> index(lone_grid(indexed),
                              knots.size() > most_bisected ? cells_alone(knots.size()) : 0);
  const std::uint32_t size = indexed.size + 2;
  header_ = {index.shape(), size, lead, trail, has_rules, has_logs};

  const std::size_t numbers = size * width, index_size = header_.index_size();
  memory_ = raw_bytes(index_size * sizeof(RawBytes) + (1 + has_logs) * numbers * sizeof(T) +
                      (has_rules ? size : 0));
  std::ranges::fill(memory_[index_size - 1].bytes, 0);
  T* const points = reinterpret_cast<T*>(memory_.data() + index_size);
  const auto write_points = [&](std::size_t, std::size_t begin, std::size_t end) {
    const auto own = [&](std::size_t i) {
      return std::clamp<std::size_t>(i, lead, lead + x.size()) - lead;
    };
    const std::size_t first = own(begin), last = own(end);
    require_values(y.values(), channels, first, last);
    interleave(points + (lead + first) * width, x.subspan(first, last - first),
               y.values().data() + first * channels, channels);
  };
  index.write(reinterpret_cast<IndexEntry*>(memory_.data()), std::ref(write_points));
  write_ends(points, knots, width, lead, ends);
  if (!has_rules) return;
  auto* const rules = reinterpret_cast<Rule*>(points + (1 + has_logs) * numbers);
  std::fill_n(rules, size, Rule::linear);
  std::transform(laws.begin(), laws.end(), rules + lead, [](Law law) { return Rule(law); });
  rules[0] = below;
  rules[size - 2] = above;
  if (has_logs) write_log_rises(points + numbers, points, {rules, size}, width);
}

template class StoredPoints<float>;
template class StoredPoints<double>;

}  // namespace theca::detail
