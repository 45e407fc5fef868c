#pragma once

#include <theca/hierarchy/members.hpp>
#include <theca/table/stored_points.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>

namespace theca {
namespace detail {
struct TableInternals;
}

/// A function of x, interpolated between points, with one or several channels. It is a described
/// class: call it on the host, or mirror it, alone or in a hierarchy, and call it in kernels.
///
///     const theca::Table<double> capture({1, 2, 4}, {9, 5, 1}, theca::Law::log_log);
///     const double barns = capture(3.0);
template <TableNumber T, int Channels = 1>
class Table {
  static_assert(Channels >= 1 && Channels <= 48,
                "theca: a Table has 1 to 48 channels. Spread more over several tables.");
  using Point = detail::Point<T, Channels>;

 public:
  using number_type = T;
  using value_type = TableValue<T, Channels>;
  static constexpr int channels = Channels;

  /// A table with no points, which gives NaN.
  Table() = default;

  /// `y` has a row for each x, or the same numbers row after row. An x may repeat, for a jump.
  /// Throws if `x` is empty or unsorted, a number is not finite, or the lengths differ.
  Table(const Numbers<T>& x, const Numbers<T>& y, const Laws& laws = {}, Ends ends = {})
      : stored_(x, y, Channels, laws, ends) {}

  /// The value at `x`: that on the right at a jump, and NaN for NaN. Beyond an end that is
  /// `Outside::error` it throws on the host; for kernels see `check_lookups`.
  KOKKOS_FORCEINLINE_FUNCTION value_type operator()(T x) const {
    const detail::PointsView<T> stored = stored_.view();
    if (stored.has_rules || !stored.memory) return by_rules(stored, x).result();
    const T inside = stored.shape.clamp(x);
    const auto segment = stored.template find<Point>(inside);
    return detail::on_line(segment.ends, inside).result();
  }

  /// The points that the table was made from.
  KOKKOS_FUNCTION std::size_t size() const { return stored_.view().own_size(); }
  KOKKOS_FUNCTION T x(std::size_t i) const { return point(i).x; }
  KOKKOS_FUNCTION value_type y(std::size_t i) const { return point(i).y.result(); }

 private:
  friend struct detail::TableInternals;

  KOKKOS_FUNCTION const Point& point(std::size_t i) const {
    const detail::PointsView<T> stored = stored_.view();
    return stored.template points<Point>()[stored.lead + i];
  }

  KOKKOS_FORCEINLINE_FUNCTION detail::Values<T, Channels> by_rules(
      const detail::PointsView<T>& stored, T x) const {
    if (!stored.memory || std::isnan(x)) return detail::Values<T, Channels>::undefined();
    const std::uint32_t position = stored.template find<Point>(stored.shape.clamp(x)).position;
    const auto* const points = stored.template points<Point>();
    const detail::PointArrays<T, Channels> arrays{
        points, points + stored.size, stored.rules(Channels), stored.size, stored_.faults()};
    detail::Values<T, Channels> values{};
    arrays.add_by_rule(values, 1, position, x, detail::unnumbered);
    return values;
  }

  detail::StoredPoints<T> stored_;
  THECA_MEMBERS(stored_);
};

struct detail::TableInternals {
  template <class T, int Channels>
  static PointsView<T> view(const Table<T, Channels>& table) {
    return table.stored_.view();
  }
};

}  // namespace theca
