#pragma once

#include <theca/core/error.hpp>
#include <theca/core/span.hpp>
#include <theca/table/segment.hpp>

#include <concepts>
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

template <class List, class T>
concept ArrayOf = requires(const List& list) {
  { std::data(list) } -> std::convertible_to<const T*>;
  std::begin(list);
};

}  // namespace detail

/// An argument that takes numbers as the caller has them: a braced list, a vector, array or span, a
/// vector of rows, or a View of rank 1 or 2 in any memory space and layout. It copies them unless
/// they are in a named array of T, so it is for parameters only.
///
///     theca::Table<double, 2> table(energy_view, {{1, 10}, {2, 20}, {3, 30}});
template <TableNumber T>
class Numbers {
 public:
  Numbers(std::initializer_list<T> numbers) : copy_(numbers) {}
  Numbers(std::initializer_list<std::initializer_list<T>> rows) { append_rows(rows); }

  template <class List>
    requires detail::NumberList<std::remove_cvref_t<List>>
  Numbers(List&& list) {  // NOLINT(bugprone-forwarding-reference-overload): Numbers is no list
    if constexpr (std::is_lvalue_reference_v<List> && detail::ArrayOf<List, T>)
      borrowed_ = {std::data(list), std::size(list)};
    else
      append(list);
  }

  template <detail::NumberList Row>
  Numbers(const std::vector<Row>& rows) {
    append_rows(rows);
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
    copy_.assign(host.data(), host.data() + host.size());
    if (has_rows) row_length_ = view.extent(1);
  }

  Numbers(const Numbers&) = delete;
  Numbers& operator=(const Numbers&) = delete;

  /// All the numbers, row after row.
  Span<const T> values() const {
    return copy_.empty() ? borrowed_ : Span<const T>(copy_.data(), copy_.size());
  }
  /// The length of each row, or 0 if the numbers did not come in rows.
  std::size_t row_length() const { return row_length_; }

 private:
  template <class List>
  void append(const List& list) {
    const std::size_t start = copy_.size(), count = std::size(list);
    copy_.resize(start + count);
    for (std::size_t i = 0; i < count; ++i) copy_[start + i] = static_cast<T>(list[i]);
  }
  void append(std::initializer_list<T> list) { copy_.insert(copy_.end(), list); }

  template <class Rows>
  void append_rows(const Rows& rows) {
    if (std::size(rows) > 0) row_length_ = std::size(*std::begin(rows));
    for (std::size_t number = 0; const auto& row : rows) {
      if (std::size(row) != row_length_)
        detail::fail("row ", number, " has ", std::size(row),
                     " numbers, but the rows before it have ", row_length_,
                     ". Give every row one number for each channel.");
      append(row);
      ++number;
    }
  }

  Span<const T> borrowed_;
  std::vector<T> copy_;
  std::size_t row_length_ = 0;
};

}  // namespace theca
