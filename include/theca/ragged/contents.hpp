#pragma once
// The arrays of a Ragged.

#include <theca/core/dual_array.hpp>
#include <theca/core/dual_container.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/ragged/rows.hpp>

#include <algorithm>
#include <array>
#include <cstddef>

namespace theca {

template <class T, KokkosDevice Device = DefaultDevice>
class Ragged;

namespace detail {

/// What `Ragged<T>` has at its bottom, and how many levels above that.
template <class T>
struct Nesting {
  using Value = T;
  static constexpr int depth = 1;
};
template <class T, class Device>
struct Nesting<Ragged<T, Device>> {
  using Value = typename Nesting<T>::Value;
  static constexpr int depth = Nesting<T>::depth + 1;
};

template <class T>
using ValueOf = typename Nesting<T>::Value;

inline constexpr std::size_t unknown_length = ~std::size_t{0};

/// The rows of one level, for kernels: `offsets[rows]` is `elements`.
struct RowIndex {
  const std::size_t* offsets;
  std::size_t rows, elements;
  /// No row is longer. Algorithms take simpler ways when all rows are short.
  std::size_t longest = unknown_length;

  KOKKOS_FUNCTION std::size_t length(std::size_t row) const {
    return offsets[row + 1] - offsets[row];
  }
};

/// The offsets of one level, which never change. An empty array stands for no rows.
template <KokkosDevice Device>
struct Offsets {
  using Array = DualArray<std::size_t, Device>;
  using View = typename Array::DeviceView::const_type;

  Array array;
  std::size_t longest = unknown_length;  // see RowIndex
  /// Owns adopted offsets, since a View of constants cannot become the array's own.
  View adopted = {};

  std::size_t rows() const { return array.size() == 0 ? 0 : array.size() - 1; }
  View view() const { return adopted.data() ? adopted : View(array.view()); }
};

template <class Value, int Depth, KokkosDevice Device>
struct RaggedContents {
  using device_type = Device;
  using ConstView = RaggedView<const Value, Depth>;
  using View = RaggedView<Value, Depth>;
  struct Layout {
    Rows<Value, Depth> rows;
    std::size_t value_count = 0;
  };

  std::array<Offsets<Device>, Depth> levels;  // the outermost first
  DualArray<Value, Device> values;

  Layout layout(Side side) const {
    std::array<const std::size_t*, Depth> offsets{};
    for (int level = 0; level < Depth; ++level) offsets[level] = levels[level].array.data(side);
    return {{offsets.data(), levels.front().rows(), values.data(side)}, values.size()};
  }

  /// The rows that hold the values.
  RowIndex last_level() const {
    const Offsets<Device>& last = levels.back();
    return {last.array.data(), last.rows(), values.size(), std::min(last.longest, values.size())};
  }

  template <class F>
  void for_each_array(const F& f) {
    for (Offsets<Device>& level : levels) f(level.array, ArrayRole::fixed);
    f(values, ArrayRole::writable);
  }
  template <class F>
  void for_each_number(const F& f) {
    for (Offsets<Device>& level : levels) f(level.longest);
  }
};

template <class T, KokkosDevice Device>
using ContentsOf = RaggedContents<ValueOf<T>, Nesting<T>::depth, Device>;

}  // namespace detail
}  // namespace theca
