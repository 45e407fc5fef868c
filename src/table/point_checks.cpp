#include "table/point_checks.hpp"

#include <theca/core/error.hpp>
#include <theca/table/index.hpp>

#include <cmath>

#include "core/threads.hpp"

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

/// A word whose top bit is set unless a table can hold `value`. Loops over these vectorize.
template <TableNumber T>
BitsOf<T> excess(T value) {
  return bit_cast<BitsOf<T>>(magnitude_limit<T>) - 1 - bit_cast<BitsOf<T>>(std::fabs(value));
}

template <std::unsigned_integral Word>
bool has_top_bit(Word word) {
  return static_cast<std::make_signed_t<Word>>(word) < 0;
}

template <TableNumber T>
[[noreturn]] void refuse_number(const std::string& place, T value) {
  fail(place, " is ", number_text(value), ". Every number must be finite, and smaller in size ",
       "than ", number_text(magnitude_limit<T>), ".");
}

template <TableNumber T>
void require_grid(const char* kind, const Numbers<T>& grid) {
  const Span<const T> x = grid.values();
  if (x.empty()) fail("a ", kind, "'s x is empty. Give at least one point.");
  if (grid.row_length() > 1)
    fail("a ", kind, "'s x has rows of ", grid.row_length(), ". Give one x for each point.");
  if (x.size() > most_points)
    fail("a ", kind, " has ", x.size(), " points, which is over the limit of ", most_points, ".");
  for_each_stretch(0, x.size(), 1 << 16, [&](auto, std::size_t begin, std::size_t end) {
    BitsOf<T> doubts = excess(x[0]);
    for (std::size_t i = std::max<std::size_t>(begin, 1); i < end; ++i)
      doubts |= excess(x[i]) | bit_cast<BitsOf<T>>(x[i] - x[i - 1]);
    for (std::size_t i = begin; has_top_bit(doubts) && i < end; ++i) {
      if (has_top_bit(excess(x[i]))) refuse_number(text("a ", kind, "'s x[", +i, "]"), x[i]);
      if (i > 0 && x[i] < x[i - 1])
        fail("a ", kind, "'s x is not sorted: x[", +i, "] = ", number_text(x[i]), " follows x[",
             i - 1, "] = ", number_text(x[i - 1]), ". Sort the points by rising x.");
    }
  });
}

template <TableNumber T>
void require_rows(std::size_t points, const Numbers<T>& rows, std::size_t channels) {
  const Span<const T> y = rows.values();
  if (rows.row_length() != 0 && rows.row_length() != channels)
    fail("a Table has ", channels, " channels, but y has rows of ", rows.row_length(),
         ". Give a row for each point, and name its length: Table<T, ", rows.row_length(), ">.");
  if (y.size() != points * channels)
    fail("a Table's x has ", points, " points, but y has ", y.size(), " values. Give ", channels,
         " for each point.");
}

template <TableNumber T>
void require_logarithms(Span<const T> x, const std::vector<Law>& laws) {
  for (std::size_t i = 0; i < laws.size() && x[i] <= 0; ++i)
    if ((laws[i] == Law::lin_log || laws[i] == Law::log_log) && x[i] < x[i + 1])
      fail("a Table's x[", i, "] is ", number_text(x[i]), ", but the law there takes log x. ",
           "Start above 0, or give that range another law.");
}

}  // namespace

template <TableNumber T>
std::vector<Law> checked_laws(const Numbers<T>& x, const Numbers<T>& y, std::size_t channels,
                              const Laws& laws, Ends ends) {
  require_grid(channels == 0 ? "Grid" : "Table", x);
  require_rows(x.values().size(), y, channels);
  for (const Outside end : {ends.below, ends.above})
    if (end > Outside::error)
      fail("a Table was given Outside(", static_cast<int>(end),
           "). Choose clamp, zero, extrapolate or error.");
  if (laws.is_linear() && ends.below != Outside::extrapolate && ends.above != Outside::extrapolate)
    return {};
  std::vector<Law> by_interval = laws.by_interval(x.values().size());
  require_logarithms(x.values(), by_interval);
  return by_interval;
}

template <TableNumber T>
void require_values(Span<const T> y, std::size_t channels, std::size_t first, std::size_t end) {
  BitsOf<T> doubts = 0;
  for (std::size_t i = first * channels; i < end * channels; ++i) doubts |= excess(y[i]);
  for (std::size_t i = first * channels; has_top_bit(doubts); ++i)
    if (has_top_bit(excess(y[i]))) refuse_number(text("a Table's y at point ", i / channels), y[i]);
}

template void require_values(Span<const float>, std::size_t, std::size_t, std::size_t);
template void require_values(Span<const double>, std::size_t, std::size_t, std::size_t);
template std::vector<Law> checked_laws(const Numbers<float>&, const Numbers<float>&, std::size_t,
                                       const Laws&, Ends);
template std::vector<Law> checked_laws(const Numbers<double>&, const Numbers<double>&, std::size_t,
                                       const Laws&, Ends);

}  // namespace detail
}  // namespace theca
