#pragma once

#include <theca/core/dual_container.hpp>
#include <theca/table/sum.hpp>
#include <theca/table/table.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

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

/// Copies a vector to a new device array, and waits until it has been read.
template <KokkosDevice Device, class T>
DualArray<T, Device> uploaded(const typename Device::execution_space& exec,
                              const std::string& label, const std::vector<T>& values) {
  DualArray<T, Device> array(exec, label, values.size());
  copy_bytes<typename Device::memory_space, Kokkos::HostSpace>(exec, array.data(), values.data(),
                                                               values.size() * sizeof(T));
  fence(exec, "theca::upload");
  return array;
}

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
    return {
        {points.data(side), rules.data(side), recorder_for(side)}, shape, index.data(side), count};
  }
  template <class F>
  void for_each_array(const F& f) {
    f(points, ArrayRole::fixed);
    f(rules, ArrayRole::fixed);
    f(index, ArrayRole::fixed);
  }
  template <class F>
  void for_each_number(const F& f) {
    f(shape);
    f(count);
  }

  DualArray<Point<T, Channels>, Device> points;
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

/// A wrong guess costs a second trip to memory, so a set spends 16 bytes a point to make few.
inline constexpr double cells_per_knot_in_set = 2;

template <class T>
inline constexpr bool is_table = false;
template <class T, int Channels>
inline constexpr bool is_table<Table<T, Channels>> = true;

template <ExecutionSpace Exec, class T, int Channels>
auto build_table_set(const Exec& exec, const std::string& label,
                     const std::vector<const Table<T, Channels>*>& tables) {
  using Device = typename Exec::device_type;
  std::size_t total = 0;
  bool has_rules = false;
  for (std::size_t t = 0; t < tables.size(); ++t) {
    if (TableInternals::points(*tables[t]).empty())
      fail("table ", t, " of \"", label, "\" has no points. Assign it a Table(x, y) first.");
    total += TableInternals::points(*tables[t]).size();
    has_rules = has_rules || !TableInternals::rules(*tables[t]).empty();
  }
  if (total > most_points)
    fail("the tables of \"", label, "\" have ", total, " points, which is over the limit of ",
         most_points, ". Spread them over several sets.");

  SetContents<T, Channels, Device> contents;
  std::vector<Point<T, Channels>> points;
  points.reserve(total);
  std::vector<Rule> rules(has_rules ? total : 0, Rule::linear);
  std::vector<Knots<T>> grids;
  for (const Table<T, Channels>* table : tables) {
    const auto own_points = TableInternals::points(*table);
    const auto own_rules = TableInternals::rules(*table);
    if (has_rules) std::copy(own_rules.begin(), own_rules.end(), rules.begin() + points.size());
    grids.push_back(knots_of(own_points, points.size()));
    points.insert(points.end(), own_points.begin(), own_points.end());
  }
  std::vector<IndexEntry> index;
  if (!grids.empty()) contents.shape = build_index(grids, cells_per_knot_in_set, index);
  contents.count = static_cast<std::uint32_t>(tables.size());
  contents.points = uploaded<Device>(exec, "theca::table_set::points", points);
  contents.rules = uploaded<Device>(exec, "theca::table_set::rules", rules);
  contents.index = uploaded<Device>(exec, "theca::table_set::index", index);
  return TableSet<T, Channels, Device>(label, std::move(contents));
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
  std::vector<const std::remove_cvref_t<Found>*> tables;
  std::transform(std::begin(items), std::end(items), std::back_inserter(tables),
                 [&](const auto& item) { return &std::invoke(table_of, item); });
  return detail::build_table_set(exec, label, tables);
}

template <class Items, class TableOf = std::identity>
[[nodiscard]] auto make_table_set(const std::string& label, const Items& items,
                                  const TableOf& table_of = {}) {
  return make_table_set(Kokkos::DefaultExecutionSpace(), label, items, table_of);
}

}  // namespace theca
