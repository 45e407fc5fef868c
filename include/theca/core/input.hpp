#pragma once
// The arrays that bulk calls accept.

#include <theca/core/builder.hpp>
#include <theca/core/dual_array.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/span.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <memory>
#include <type_traits>

namespace theca {
namespace detail {

template <class A>
concept RankOneView = Kokkos::is_view<A>::value && (static_cast<unsigned>(A::rank) == 1);

template <class A>
concept HostArray = !Kokkos::is_view<A>::value && requires(const A& array) {
  { array.data() } -> std::convertible_to<const typename A::value_type*>;
  { array.size() } -> std::convertible_to<std::size_t>;
  array.begin();
} && !requires(const A& array) { array.subspan(0, 0); };

/// A `std::vector<bool>`, which has no array of its elements.
template <class A>
concept BitVector =
    std::same_as<typename A::value_type, bool> && requires(A& bits) { bits.flip(); };

}  // namespace detail

/// A `Kokkos::View` of rank 1 in any memory space and layout, a `std::vector` or a `std::array`.
template <class A>
concept InputArray = detail::RankOneView<A> || detail::HostArray<A> || detail::BitVector<A>;

namespace detail {

template <InputArray A>
using InputElement = std::remove_const_t<typename A::value_type>;

template <class Exec, class View>
concept Reaches = Kokkos::SpaceAccessibility<Exec, typename View::memory_space>::accessible != 0;

/// Contiguous elements that kernels can read: the caller's own where they are such, else a copy.
template <class T, ExecutionSpace Exec>
struct Input {
  const T* data = nullptr;
  std::size_t size = 0;
  typename Builder<Exec>::template Array<T> copy;

  Span<const T> span() const { return {data, size}; }
};

template <class Memory, class T, ExecutionSpace Exec>
Input<T, Exec> copy_input(const Builder<Exec>& builder, const T* data, std::size_t size) {
  const auto copy = builder.template temporary<T>("theca::input", size);
  copy_bytes<typename Exec::memory_space, Memory>(builder.exec, copy.data(), data,
                                                  size * sizeof(T));
  fence(builder.exec, "theca::read_input");
  return {copy.data(), size, copy};
}

template <ExecutionSpace Exec, RankOneView View>
Input<InputElement<View>, Exec> compact_input(const Builder<Exec>& builder, const View& view) {
  const auto copy = builder.template temporary<InputElement<View>>("theca::input", view.size());
  auto* const to = copy.data();
  builder.for_each_light(
      "theca::compact_input", view.size(), KOKKOS_LAMBDA(std::size_t i) { to[i] = view(i); });
  return {to, view.size(), copy};
}

template <ExecutionSpace Exec, InputArray A>
Input<InputElement<A>, Exec> input_of(const Builder<Exec>& builder, const A& array) {
  if constexpr (BitVector<A>) {
    const auto flags = std::make_unique<bool[]>(array.size());
    std::copy(array.begin(), array.end(), flags.get());
    return copy_input<Kokkos::HostSpace>(builder, flags.get(), array.size());
  } else if constexpr (HostArray<A>) {
    // A CPU's kernels have finished by the time their launch returns, so the array outlives them.
    if (host_accessible<Exec>) return {array.data(), array.size(), {}};
    return copy_input<Kokkos::HostSpace>(builder, array.data(), array.size());
  } else if constexpr (Reaches<Exec, A>) {
    if (array.span_is_contiguous()) return {array.data(), array.size(), {}};
    return compact_input(builder, array);
  } else {
    using Memory = typename A::memory_space;
    if (array.span_is_contiguous()) return copy_input<Memory>(builder, array.data(), array.size());
    const Builder<typename A::execution_space> there;
    const auto compact = compact_input(there, array);
    fence(there.exec, "theca::read_input");
    return copy_input<Memory>(builder, compact.data, compact.size);
  }
}

}  // namespace detail
}  // namespace theca
