#pragma once

#include <theca/core/dual_container.hpp>
#include <theca/table/set_layout.hpp>
#include <theca/table/sum.hpp>
#include <theca/table/table.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <string>
#include <type_traits>
#include <utility>

namespace theca {

/// Looks up the tables of a TableSet, and keeps them alive. A lambda captures it by value.
/// A lookup that fails throws on the host; for kernels see `check_lookups`.
template <TableNumber T, int Channels>
class TableSetView {
  using Sum = detail::Values<T, Channels>;

 public:
  TableSetView() = default;
  KOKKOS_FUNCTION TableSetView(const detail::SetArrays<T, Channels>& arrays, detail::Lease lease)
      : arrays_(arrays), lease_(static_cast<detail::Lease&&>(lease)) {}

  /// The number of tables.
  KOKKOS_FUNCTION std::size_t size() const { return arrays_.count; }

  /// The value of one table.
  KOKKOS_FUNCTION TableValue<T, Channels> operator()(int table, T x) const {
    return sum(x, 1, [table](std::size_t) { return Term<T>{table, 1}; });
  }

  /// The weighted sum of `term_of(k)` for k below `count`: a mixture that you keep yourself, in a
  /// mirrored hierarchy for example.
  template <class TermOf>
  KOKKOS_FORCEINLINE_FUNCTION TableValue<T, Channels> sum(T x, std::size_t count,
                                                          const TermOf& term_of) const {
    const auto checked = [&](std::uint32_t k) {
      const Term<T> term = term_of(k);
      const bool valid =
          detail::check_term(term, arrays_.count, detail::unnumbered, arrays_.faults);
      return valid ? term : Term<T>{0, detail::not_a_number<T>};
    };
    Sum total{};
    if (arrays_.count > 0)
      arrays_.add(total, x, 0, static_cast<std::uint32_t>(count), checked);
    else if (count > 0)
      total.add(checked(0).weight, total);  // no term can be valid
    return total.result();
  }

 private:
  detail::SetArrays<T, Channels> arrays_{};
  detail::Lease lease_;
};

namespace detail {

/// Where a view of one side reports its faults.
inline FaultRecorder recorder_for(Side side) {
  return side == Side::device ? shared_lookup_recorder() : FaultRecorder();
}

/// The memory that the arrays of a container take on the device.
template <class Contents>
std::size_t device_bytes(Contents contents) {
  std::size_t bytes = 0;
  contents.for_each_array(
      [&](auto& array, auto) { bytes += array.size() * sizeof(*array.data()); });
  return bytes;
}

template <TableNumber T, int Channels, KokkosDevice Device>
struct SetContents {
  using device_type = Device;
  using Layout = SetArrays<T, Channels>;
  using ConstView = TableSetView<T, Channels>;
  using View = ConstView;

  Layout layout(Side side) const {
    const auto ruled = static_cast<std::uint32_t>(rules.size());
    return {{points.data(side), log_rises.data(side), rules.data(side), ruled, recorder_for(side)},
            shape,
            index.data(side),
            count};
  }
  template <class F>
  void for_each_array(const F& f) {
    f(points, ArrayRole::fixed);
    f(log_rises, ArrayRole::fixed);
    f(rules, ArrayRole::fixed);
    f(index, ArrayRole::fixed);
  }
  template <class F>
  void for_each_number(const F& f) {
    f(shape);
    f(count);
  }

  DualArray<Point<T, Channels>, Device> points, log_rises;
  DualArray<Rule, Device> rules;
  DualArray<IndexEntry, Device> index;
  IndexShape<T> shape{};
  std::uint32_t count = 0;
};

}  // namespace detail

/// Tables under one search index, so that one search for x serves them all. They are numbered
/// from 0 and do not change. Copies share.
///
///     const auto set = theca::make_table_set("cross sections", nuclides, &Nuclide::total);
///     const auto tables = set.view_device();  // in a kernel: tables(nuclide, energy)
template <TableNumber T, int Channels = 1, KokkosDevice Device = DefaultDevice>
class TableSet : public detail::DualContainer<TableSet<T, Channels, Device>,
                                              detail::SetContents<T, Channels, Device>> {
  using Base = detail::DualContainer<TableSet, detail::SetContents<T, Channels, Device>>;

 public:
  using Base::Base;

  /// The number of tables.
  std::size_t size() const { return this->contents().count; }
  /// The device memory of the points and the index.
  std::size_t bytes() const { return detail::device_bytes(this->contents()); }
};

namespace detail {

template <class T>
inline constexpr bool is_table = false;
template <class T, int Channels>
inline constexpr bool is_table<Table<T, Channels>> = true;

template <int Channels, ExecutionSpace Exec, class T>
auto build_table_set(const Exec& exec, const std::string& label, SetLayout<T>& layout) {
  using Device = typename Exec::device_type;
  SetContents<T, Channels, Device> set;
  set.count = layout.size();
  set.shape = layout.write(*open_stream(exec), label,
                           {room_in(exec, "theca::table_set::points", set.points),
                            room_in(exec, "theca::table_set::log_rises", set.log_rises),
                            room_in(exec, "theca::table_set::laws", set.rules),
                            room_in(exec, "theca::table_set::entries", set.index)});
  return TableSet<T, Channels, Device>(label, std::move(set));
}

}  // namespace detail

/// Copies tables into a set. `items` is any range, and `table_of(item)` is a reference to the
/// item's Table; a pointer to a member will do. So the tables can stay in your own hierarchy.
template <ExecutionSpace Exec, class Items, class TableOf = std::identity>
[[nodiscard]] auto make_table_set(const Exec& exec, const std::string& label, const Items& items,
                                  const TableOf& table_of = {}) {
  using Found = decltype(std::invoke(table_of, *std::begin(items)));
  static_assert(detail::is_table<std::remove_cvref_t<Found>> && std::is_lvalue_reference_v<Found> &&
                    std::is_lvalue_reference_v<decltype(*std::begin(items))>,
                "theca: make_table_set needs a range of Tables, or a range and a function that "
                "returns a reference to each item's Table: [](const Item& i) -> auto& { ... }.");
  using Table = std::remove_cvref_t<Found>;
  detail::SetLayout<typename Table::number_type> layout(Table::channels);
  if constexpr (requires { std::size(items); }) layout.reserve(std::size(items));
  for (const auto& item : items)
    layout.add(label, detail::TableInternals::view(std::invoke(table_of, item)));
  return detail::build_table_set<Table::channels>(exec, label, layout);
}

template <class Items, class TableOf = std::identity>
[[nodiscard]] auto make_table_set(const std::string& label, const Items& items,
                                  const TableOf& table_of = {}) {
  return make_table_set(Kokkos::DefaultExecutionSpace(), label, items, table_of);
}

}  // namespace theca
