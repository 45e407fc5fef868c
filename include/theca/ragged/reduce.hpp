#pragma once

#include <theca/core/builder.hpp>
#include <theca/core/dual_array.hpp>
#include <theca/core/dual_container.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/ragged/build/allocate.hpp>
#include <theca/ragged/for_each.hpp>
#include <theca/ragged/ragged.hpp>
#include <theca/ragged/reduce/kernels.hpp>
#include <theca/ragged/relation.hpp>

#include <concepts>
#include <cstddef>
#include <type_traits>

namespace theca {

/// A callback that makes one `Result` of two.
template <class F, class Result>
concept Combines = requires(const F& combine, const Result& part) {
  { combine(part, part) } -> std::convertible_to<Result>;
};

namespace detail {

template <class From, class To>
concept Narrows =
    std::is_arithmetic_v<From> && std::is_arithmetic_v<To> &&
    (std::integral<From> == std::integral<To> ? sizeof(To) < sizeof(From) : std::integral<To>);

}  // namespace detail

/// A View with a result for each row: `initial` and then its values, each passed through
/// `transform`, combined in order. `combine` is associative.
template <class T, KokkosDevice Device, detail::Viewable Result = detail::ValueOf<T>,
          Combines<Result> Combine = Plus,
          TakesValue<const detail::ValueOf<T>> Transform = Identity>
Kokkos::View<Result*, Device> reduce_rows(const detail::ExecOf<Device>& exec,
                                          const Ragged<T, Device>& ragged,
                                          const Result& initial = {}, const Combine& combine = {},
                                          const Transform& transform = {},
                                          Workspace* workspace = nullptr) {
  using Value = detail::ValueOf<T>;
  using Term = detail::ResultOnValue<Transform, const Value>;
  static_assert(
      !detail::Narrows<Term, Result>,
      "theca: reduce_rows gives the type of its initial value, which is narrower than the "
      "values here. Write it in their type, such as 0.0 for 0.");
  const auto& contents = detail::Internals::read(ragged);
  const detail::RowIndex index = contents.last_level();
  const detail::RaggedBuilder<detail::ExecOf<Device>> builder(exec, ragged.label(), workspace);
  const auto results = builder.template part<Result>("reduced", index.rows);
  constexpr bool is_a_sum = std::same_as<Combine, Plus> && std::same_as<Transform, Identity>;
  detail::queue_reduction(
      builder,
      detail::RowFold<Value, Result, Combine, Transform>{
          index, contents.values.data(), results.data(), initial, combine, transform},
      is_a_sum ? detail::Cost::nanoseconds : detail::Cost::unknown);
  return results.view();
}

template <class T, KokkosDevice Device, detail::Viewable Result = detail::ValueOf<T>,
          Combines<Result> Combine = Plus,
          TakesValue<const detail::ValueOf<T>> Transform = Identity>
Kokkos::View<Result*, Device> reduce_rows(const Ragged<T, Device>& ragged,
                                          const Result& initial = {}, const Combine& combine = {},
                                          const Transform& transform = {},
                                          Workspace* workspace = nullptr) {
  return reduce_rows(detail::ExecOf<Device>(), ragged, initial, combine, transform, workspace);
}

}  // namespace theca
