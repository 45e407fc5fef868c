#pragma once
// Kernels over arrays that are known not to overlap. Compilers honour `restrict` on function
// parameters only, so the arrays are passed to the kernel's body as those.

#include <theca/core/kokkos.hpp>
#include <theca/hierarchy/handle.hpp>
#include <theca/hierarchy/type_traits.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <type_traits>
#include <utility>

namespace theca {
namespace detail {

struct Footprint {
  std::uintptr_t begin, end;
  bool written, has_gaps;
};

/// Throws if an array has gaps, or may be written and overlaps another.
void require_disjoint(const std::string& label, std::initializer_list<Footprint> arrays);

template <Contiguous Array>
using ElementOf = std::remove_pointer_t<decltype(std::declval<const Array&>().data())>;

template <class Array>
Footprint footprint(const Array& array) {
  std::size_t elements = array.size();
  if constexpr (Kokkos::is_view<Array>::value) elements = array.span();
  const auto begin = reinterpret_cast<std::uintptr_t>(array.data());
  return {begin, begin + elements * sizeof(ElementOf<Array>), !std::is_const_v<ElementOf<Array>>,
          array.size() != 0 && elements > array.size()};
}

template <class F, class... T>
KOKKOS_FORCEINLINE_FUNCTION void call_restricted(const F& f, std::size_t i,
                                                 T* __restrict__... arrays) {
  f(i, arrays...);
}

/// The loop is inside the promise, so that it can be vectorized. Inlining would drop the promise.
template <class F, class... T>
[[gnu::noinline]] void loop_restricted(const F& f, std::size_t begin, std::size_t end,
                                       T* __restrict__... arrays) {
  for (std::size_t i = begin; i < end; ++i) f(i, arrays...);
}

template <std::size_t place, class T>
struct Argument {
  T* pointer;
};

template <class F, class Places, class... T>
struct GpuKernel;

template <class F, std::size_t... places, class... T>
struct GpuKernel<F, std::index_sequence<places...>, T...> : Argument<places, T>... {
  KOKKOS_FUNCTION void operator()(std::size_t i) const {
    call_restricted(f, i, static_cast<const Argument<places, T>&>(*this).pointer...);
  }
  F f;
};

template <class Array, class Exec>
concept ArrayFor =
    Contiguous<Array> &&
    (is_instance<Array, Span> ||
     (Kokkos::is_view<Array>::value &&
      bool(Kokkos::SpaceAccessibility<Exec, typename Array::memory_space>::accessible)));

}  // namespace detail

/// Calls `f(i, pointers...)` for i from 0 to `count`, compiled as if each pointer were
/// `__restrict__`. The arrays are Views or Spans of device memory, and `f` reaches them through its
/// pointers only. Throws if one that is not const overlaps another.
///
///     theca::parallel_for_disjoint("axpy", n,
///         KOKKOS_LAMBDA(std::size_t i, const float* x, float* y) { y[i] += a * x[i]; },
///         device.array(host.x), device.array(host.y));
template <ExecutionSpace Exec, class F, detail::ArrayFor<Exec>... Arrays>
  requires std::invocable<const F&, std::size_t, detail::ElementOf<Arrays>*...>
void parallel_for_disjoint(const Exec& exec, const std::string& label, std::size_t count,
                           const F& f, const Arrays&... arrays) {
  detail::require_disjoint(label, {detail::footprint(arrays)...});
  if constexpr (detail::host_accessible<Exec>) {
    const std::size_t shares = std::min<std::size_t>(count, exec.concurrency());
    Kokkos::parallel_for(label, Kokkos::RangePolicy<Exec>(exec, 0, shares),
                         [f, count, shares, ... data = arrays.data()](std::size_t share) {
                           detail::loop_restricted(f, count * share / shares,
                                                   count * (share + 1) / shares, data...);
                         });
  } else {
    using Kernel =
        detail::GpuKernel<F, std::index_sequence_for<Arrays...>, detail::ElementOf<Arrays>...>;
    Kokkos::parallel_for(label,
                         Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::size_t>>(exec, 0, count),
                         Kernel{{arrays.data()}..., f});
  }
}

template <class F, detail::ArrayFor<Kokkos::DefaultExecutionSpace>... Arrays>
  requires std::invocable<const F&, std::size_t, detail::ElementOf<Arrays>*...>
void parallel_for_disjoint(const std::string& label, std::size_t count, const F& f,
                           const Arrays&... arrays) {
  parallel_for_disjoint(Kokkos::DefaultExecutionSpace(), label, count, f, arrays...);
}

}  // namespace theca
