#pragma once

#include <theca/hierarchy/members.hpp>
#include <theca/hierarchy/vector.hpp>
#include <theca/table/points.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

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
  Table(const Numbers<T>& x, const Numbers<T>& y, const Laws& laws = {}, Ends ends = {}) {
    detail::PaddedPoints<T> padded = detail::pad_points(x, y, Channels, laws, ends);
    points_.resize(padded.numbers.size() / (Channels + 1));
    std::memcpy(static_cast<void*>(points_.data()), padded.numbers.data(),
                points_.size() * sizeof(Point));
    rules_ = std::move(padded.rules);
    lead_ = padded.lead;
    size_ = static_cast<std::uint32_t>(x.values().size());
    shape_ = detail::build_index<T>({detail::knots_of(span(std::as_const(points_)))},
                                    detail::cells_per_knot_alone, index_);
    if (rules_.empty())
      search_ = size_ > most_without_index ? Search::by_index : Search::by_bisection;
    if (ends.below == Outside::error || ends.above == Outside::error)
      fault_words_ = detail::shared_lookup_recorder().words();
  }

  /// The value at `x`: that on the right at a jump, and NaN for NaN. Beyond an end that is
  /// `Outside::error` it throws on the host; for kernels see `check_lookups`.
  KOKKOS_FORCEINLINE_FUNCTION value_type operator()(T x) const {
    if (search_ == Search::by_rules) return by_rules(x).result();
    const T inside = shape_.clamp(x);
    const auto segment = search_ == Search::by_index ? find(x) : find_by_bisection(inside);
    return detail::on_line(segment.a, segment.b, inside).result();
  }

  /// The points that the table was made from.
  KOKKOS_FUNCTION std::size_t size() const { return size_; }
  KOKKOS_FUNCTION T x(std::size_t i) const { return points_[lead_ + i].x; }
  KOKKOS_FUNCTION value_type y(std::size_t i) const { return points_[lead_ + i].y.result(); }

 private:
  friend struct detail::TableInternals;

  /// A few linear points are searched faster without the index. An empty table goes by rules.
  enum class Search : std::uint8_t { by_rules, by_index, by_bisection };
  static constexpr std::size_t most_without_index = 32;

  KOKKOS_FORCEINLINE_FUNCTION detail::TableSegment<Point> find(T x) const {
    return detail::Cursor<T>(shape_, index_.data(), 1, x).find(points_.data());
  }

  KOKKOS_FORCEINLINE_FUNCTION detail::TableSegment<Point> find_by_bisection(T x) const {
    const Point* const points = points_.data();
    const auto ends_before = [&](std::uint32_t i) { return x >= points[i + 1].x; };
    const auto last = static_cast<std::uint32_t>(points_.size() - 2);
    return detail::Cursor<T>::load(points, detail::bisect(0U, last, ends_before));
  }

  KOKKOS_FORCEINLINE_FUNCTION detail::Values<T, Channels> by_rules(T x) const {
    if (size_ == 0 || std::isnan(x)) return detail::Values<T, Channels>::undefined();
    const detail::PointArrays<T, Channels> arrays{
        points_.data(), rules_.data(), detail::FaultRecorder(on_host_ ? nullptr : fault_words_)};
    return arrays.by_own_rule(find(x).position, x, detail::unnumbered);
  }

  detail::IndexShape<T> shape_{};
  Vector<detail::IndexEntry> index_;
  Vector<Point> points_;
  Vector<detail::Rule> rules_;
  std::uint64_t* fault_words_ = nullptr;
  std::uint32_t lead_ = 0, size_ = 0;
  Search search_ = Search::by_rules;
  bool on_host_ = true;  // zero in a device half
  THECA_MEMBERS(shape_, index_, points_, rules_, on_device(fault_words_), lead_, size_, search_,
                host_only(on_host_));
};

namespace detail {

struct TableInternals {
  template <class T, int Channels>
  static Span<const Point<T, Channels>> points(const Table<T, Channels>& table) {
    return span(table.points_);
  }
  template <class T, int Channels>
  static Span<const Rule> rules(const Table<T, Channels>& table) {
    return span(table.rules_);
  }
};

}  // namespace detail
}  // namespace theca
