#pragma once
// Random tables, and what they should give, worked out in long double from the definitions.

#include <theca/table/table.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <vector>

namespace theca::test::tables {

using Random = std::mt19937_64;

inline double between(Random& random, double low, double high) {
  return std::uniform_real_distribution<double>(low, high)(random);
}

/// A right value, and the summed magnitudes that an error is measured against.
struct Exact {
  long double value = 0, magnitude = 0;

  void add(long double weight, const Exact& other) {
    value += weight * other.value;
    magnitude += std::fabs(weight) * other.magnitude;
  }

  template <class T>
  bool admits(T found) const {
    if (std::isnan(value)) return std::isnan(found);
    return std::fabs(found - value) <= (sizeof(T) == 8 ? 1e-13L : 2e-5L) * magnitude;
  }
};

template <class T, int Channels>
struct Reference {
  std::vector<T> x, y;
  std::vector<LawRange> ranges;
  Ends ends;

  Table<T, Channels> table() const { return {x, y, ranges, ends}; }

  Exact operator()(long double at, int channel) const {
    if (std::isnan(at)) return {at, 0};
    const std::size_t last = x.size() - 1;
    if (at == x[last]) return point(last, channel);
    if (at >= x[0] && at < x[last])
      return interpolate(std::upper_bound(x.begin(), x.end(), at) - x.begin() - 1, at, channel);
    const bool below = at < x[0];
    const Outside outside = below ? ends.below : ends.above;
    if (outside == Outside::zero) return {};
    const std::size_t i = below ? 0 : last - 1;
    if (outside == Outside::clamp || last == 0 || x[i] == x[i + 1] || law(i) == Law::histogram)
      return point(below ? 0 : last, channel);
    return interpolate(i, at, channel);
  }

 private:
  Exact point(std::size_t i, int channel) const {
    return {y[i * Channels + channel], std::fabs(y[i * Channels + channel])};
  }

  Law law(std::size_t interval) const {
    for (const LawRange& range : ranges)
      if (interval + 2 <= range.last_point) return range.law;
    return Law::linear;
  }

  Exact interpolate(std::size_t i, long double at, int channel) const {
    const Exact left = point(i, channel), right = point(i + 1, channel);
    if (law(i) == Law::histogram) return left;
    const auto distance = [&](long double from, long double to) {
      if (law(i) != Law::lin_log && law(i) != Law::log_log) return to - from;
      return to > from ? std::log1p((to - from) / from) : -std::log1p((from - to) / to);
    };
    const long double width = distance(x[i], x[i + 1]);
    const long double u = distance(at, x[i + 1]) / width, v = distance(x[i], at) / width;
    if ((law(i) == Law::log_lin || law(i) == Law::log_log) && left.value * right.value > 0) {
      const long double value = left.value * std::pow(right.value / left.value, v);
      return {value, std::fabs(value)};
    }
    Exact sum;
    sum.add(u, left);
    sum.add(v, right);
    return sum;
  }
};

enum class Kind : std::uint8_t { linear, any_law };

/// A table over six decades with tight clusters, jumps, zeros, steep rises and changes of sign.
template <class T, int Channels>
Reference<T, Channels> random_table(Random& random, std::size_t points, Kind kind) {
  Reference<T, Channels> table;
  while (table.x.size() < points) {
    const auto choice = table.x.empty() ? 0 : random() % 8;
    table.x.push_back(static_cast<T>(choice < 4   ? std::pow(10, between(random, -3, 3))
                                     : choice < 7 ? table.x.back() * (1 + between(random, 0, 1e-6))
                                                  : table.x.back()));
  }
  std::sort(table.x.begin(), table.x.end());
  while (table.y.size() < points * Channels) {
    const auto choice = random() % 10;
    const double size = std::pow(10, between(random, -6, 6));
    table.y.push_back(static_cast<T>(choice == 0 ? 0 : choice == 1 ? -size : size));
  }
  table.ends = {static_cast<Outside>(random() % 2), static_cast<Outside>(random() % 2)};
  for (std::size_t last = 0; kind == Kind::any_law && last < points;) {
    last = std::min(points, last + 1 + random() % points);
    table.ranges.push_back({last, static_cast<Law>(1 + random() % 5)});
  }
  return table;
}

/// An x that is hard for a table: on a point, just beside one, between two, or beyond the ends.
template <class T>
T hard_query(Random& random, const std::vector<T>& x) {
  constexpr T infinity = std::numeric_limits<T>::infinity();
  const std::size_t i = random() % x.size();
  switch (random() % 8) {
    case 0: return x[i];
    case 1: return std::nextafter(x[i], -infinity);
    case 2: return std::nextafter(x[i], infinity);
    case 3: return static_cast<T>(std::pow(10, between(random, -4, 4)));
    default:
      return static_cast<T>(x[i] +
                            between(random, 0, 1) * (x[std::min(i + 1, x.size() - 1)] - x[i]));
  }
}

template <class T>
KOKKOS_FUNCTION T channel_of(T value, int) {
  return value;
}
template <class T, std::size_t Channels>
KOKKOS_FUNCTION T channel_of(const Kokkos::Array<T, Channels>& values, int channel) {
  return values[channel];
}

}  // namespace theca::test::tables
