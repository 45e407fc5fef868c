// Checks a user's points, and adds those that the ends need.

#include <theca/core/error.hpp>
#include <theca/table/points.hpp>

#include <algorithm>
#include <cmath>

#include "table/number_text.hpp"

namespace theca {

std::vector<Law> Laws::by_interval(std::size_t points) const {
  const std::vector<LawRange> whole{{points, only_}};
  std::vector<Law> laws;
  for (const auto& [last_point, law] : ranges_.empty() ? whole : ranges_) {
    if (law < Law::histogram || law > Law::log_log)
      detail::fail("a Table was given law ", static_cast<int>(law),
                   ". The laws are 1 to 5: ", "histogram, linear, lin_log, log_lin and log_log.");
    if (last_point <= laws.size() || last_point > points)
      detail::fail("a Table's law range ends at point ", last_point, ", but must end between ",
                   laws.size() + 1, " and ", points, ". Give each range's last point, counted ",
                   "from 1, in rising order.");
    laws.resize(last_point - 1, law);
  }
  if (laws.size() + 1 != points)
    detail::fail("a Table's law ranges end at point ", laws.size() + 1, ", but it has ", points,
                 " points. End the last range there.");
  return laws;
}

namespace detail {
namespace {

template <TableNumber T, class... Place>
void require_tabulable(T value, const Place&... place) {
  if (std::fabs(value) < magnitude_limit<T>) return;
  fail(place..., " is ", number_text(value), ". Every number must be finite, and smaller in size ",
       "than ", number_text(magnitude_limit<T>), ".");
}

template <TableNumber T>
void require_values(std::size_t points, const Numbers<T>& y, std::size_t channels) {
  const std::size_t count = y.values().size();
  if (y.row_length() != 0 && y.row_length() != channels)
    fail("a Table has ", channels, " channels, but y has rows of ", y.row_length(),
         ". Give a row for each point, and name its length: Table<T, ", y.row_length(), ">.");
  if (count != points * channels)
    fail("a Table's x has ", points, " points, but y has ", count, " values. Give ", channels,
         " for each point.");
  for (std::size_t i = 0; i < count; ++i)
    require_tabulable(y.values()[i], "a Table's y at point ", i / channels);
}

template <TableNumber T>
void require_logarithms(const std::vector<T>& x, const std::vector<Law>& laws) {
  for (std::size_t i = 0; i < laws.size(); ++i)
    if ((laws[i] == Law::lin_log || laws[i] == Law::log_log) && x[i] <= 0 && x[i] < x[i + 1])
      fail("a Table's x[", i, "] is ", number_text(x[i]), ", but the law there takes log x. ",
           "Start above 0, or give that range another law.");
}

/// The rule beyond an end, next to `interval`. A level or missing slope extrapolates as a clamp.
template <TableNumber T>
Rule end_rule(Outside outside, Rule extension, const std::vector<T>& x,
              const std::vector<Law>& laws, std::size_t interval) {
  if (outside == Outside::error) return Rule::refuse;
  const bool extends = outside == Outside::extrapolate && !laws.empty() &&
                       laws[interval] != Law::histogram && x[interval] < x[interval + 1];
  return extends ? extension : Rule::linear;
}

}  // namespace

template <TableNumber T>
void require_grid(const char* kind, const std::vector<T>& x) {
  if (x.empty()) fail("a ", kind, "'s x is empty. Give at least one point.");
  if (x.size() > most_points)
    fail("a ", kind, " has ", x.size(), " points, which is over the limit of ", most_points, ".");
  for (std::size_t i = 0; i < x.size(); ++i) {
    require_tabulable(x[i], "a ", kind, "'s x[", i, "]");
    if (i > 0 && x[i] < x[i - 1])
      fail("a ", kind, "'s x is not sorted: x[", i, "] = ", number_text(x[i]), " follows x[", i - 1,
           "] = ", number_text(x[i - 1]), ". Sort the points by rising x.");
  }
}

template <TableNumber T>
PaddedPoints<T> pad_points(const Numbers<T>& grid, const Numbers<T>& y, std::size_t channels,
                           const Laws& ranges, Ends ends) {
  const std::vector<T>& x = grid.values();
  require_grid("Table", x);
  require_values(x.size(), y, channels);
  const std::vector<Law> laws = ranges.by_interval(x.size());
  require_logarithms(x, laws);

  PaddedPoints<T> padded{};
  padded.numbers.reserve((x.size() + 4) * (channels + 1));
  const auto add = [&](T at, const T* values, Rule rule) {
    padded.numbers.push_back(at);
    padded.numbers.insert(padded.numbers.end(), values, values + channels);
    padded.rules.push_back(rule);
  };
  const std::vector<T> zeros(channels);
  const T* const first = y.values().data();
  const T* const last = first + (x.size() - 1) * channels;

  const T* const below = ends.below == Outside::zero ? zeros.data() : first;
  add(-infinity<T>, below, end_rule(ends.below, Rule::extend_next, x, laws, 0));
  if (ends.below == Outside::zero) add(x.front(), below, Rule::linear);
  padded.lead = static_cast<std::uint32_t>(padded.rules.size());

  for (std::size_t i = 0; i < laws.size(); ++i)
    add(x[i], first + i * channels, static_cast<Rule>(laws[i]));

  // The last point is inside, so a zero or an error begins at the next number.
  const Rule beyond = end_rule(ends.above, Rule::extend_previous, x, laws, laws.size() - 1);
  const bool cut_off = ends.above == Outside::zero || ends.above == Outside::error;
  const T* const above = cut_off ? zeros.data() : last;
  add(x.back(), last, cut_off ? Rule::linear : beyond);
  if (cut_off) add(std::nextafter(x.back(), infinity<T>), above, beyond);
  add(infinity<T>, above, Rule::linear);

  if (std::ranges::all_of(padded.rules, [](Rule rule) { return rule == Rule::linear; }))
    padded.rules = std::vector<Rule>();
  return padded;
}

template void require_grid(const char*, const std::vector<float>&);
template void require_grid(const char*, const std::vector<double>&);
template PaddedPoints<float> pad_points(const Numbers<float>&, const Numbers<float>&, std::size_t,
                                        const Laws&, Ends);
template PaddedPoints<double> pad_points(const Numbers<double>&, const Numbers<double>&,
                                         std::size_t, const Laws&, Ends);

}  // namespace detail
}  // namespace theca
