#pragma once

#include <theca/core/error.hpp>
#include <theca/table/segment.hpp>

#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <type_traits>
#include <vector>

namespace theca {
namespace detail {

template <class T>
concept KokkosView = Kokkos::is_view<T>::value;

template <class T>
concept NumberList = !KokkosView<T> && requires(const T& list) {
  std::size(list);
  requires std::is_arithmetic_v<std::remove_cvref_t<decltype(list[0])>>;
};

}  // namespace detail

/// An argument that takes numbers as the caller has them, and copies them: a braced list, a vector,
/// array or span, a vector of rows, or a View of rank 1 or 2 in any memory space and layout.
///
///     theca::Table<double, 2> table(energy_view, {{1, 10}, {2, 20}, {3, 30}});
template <TableNumber T>
class Numbers {
 public:
  Numbers(std::initializer_list<T> numbers) : values_(numbers) {}
  Numbers(std::initializer_list<std::initializer_list<T>> rows) {
    for (const auto& row : rows) append_row(std::vector<T>(row));
  }

  template <detail::NumberList List>
  Numbers(const List& list) {
    append(list);
  }

  template <detail::NumberList Row>
  Numbers(const std::vector<Row>& rows) {
    for (const Row& row : rows) append_row(row);
  }

  template <detail::KokkosView View>
    requires(unsigned{View::rank} == 1 || unsigned{View::rank} == 2)
  Numbers(const View& view) {
    constexpr bool has_rows = unsigned{View::rank} == 2;
    // Only a contiguous View can be copied to another memory space.
    const Kokkos::View<typename View::non_const_data_type, Kokkos::LayoutRight,
                       typename View::device_type>
        packed(Kokkos::view_alloc(Kokkos::WithoutInitializing, "theca::Numbers"),
               has_rows ? Kokkos::LayoutRight(view.extent(0), view.extent(1))
                        : Kokkos::LayoutRight(view.extent(0)));
    Kokkos::deep_copy(packed, view);
    const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), packed);
    values_.assign(host.data(), host.data() + host.size());
    if (has_rows) row_length_ = view.extent(1);
  }

  /// All the numbers, row after row.
  const std::vector<T>& values() const { return values_; }
  /// The length of each row, or 0 if the numbers did not come in rows.
  std::size_t row_length() const { return row_length_; }

 private:
  template <class List>
  void append(const List& list) {
    for (std::size_t i = 0; i < std::size(list); ++i) values_.push_back(static_cast<T>(list[i]));
  }

  template <class Row>
  void append_row(const Row& row) {
    if (values_.empty()) row_length_ = std::size(row);
    if (std::size(row) != row_length_)
      detail::fail("row ", values_.size() / row_length_, " has ", std::size(row),
                   " numbers, but the rows before it have ", row_length_,
                   ". Give every row one number for each channel.");
    append(row);
  }

  std::vector<T> values_;
  std::size_t row_length_ = 0;
};

}  // namespace theca
