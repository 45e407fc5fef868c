#pragma once
// Calls over all values of a Ragged, shared evenly among threads.

#include <theca/core/builder.hpp>
#include <theca/core/dual_container.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/ragged/build/allocate.hpp>
#include <theca/ragged/ragged.hpp>
#include <theca/ragged/walk.hpp>

#include <cstddef>
#include <new>
#include <string>
#include <type_traits>

namespace theca {
namespace detail {

template <class F, class Value>
concept TakesValueAlone = requires(const F& f, Value& value) { f(value); };

}  // namespace detail

/// A callback `f(value)` or `f(row, position, value)`. With several levels, `row` counts the
/// innermost rows of the whole Ragged.
template <class F, class Value>
concept TakesValue = detail::TakesValueAlone<F, Value> ||
                     requires(const F& f, std::size_t i, Value& value) { f(i, i, value); };

namespace detail {

template <class F, class Value>
KOKKOS_FORCEINLINE_FUNCTION auto call_on_value(const F& f, [[maybe_unused]] std::size_t row,
                                               [[maybe_unused]] std::size_t position,
                                               Value& value) {
  if constexpr (TakesValueAlone<F, Value>)
    return f(value);
  else
    return f(row, position, value);
}

template <class F, class Value>
using ResultOnValue = decltype(call_on_value(std::declval<F>(), 0, 0, std::declval<Value&>()));

/// Queues `visit(row, position, element)` for every element. Rows and positions are left at zero
/// if `Callback` has no use for them.
template <class Callback, class Value, ExecutionSpace Exec, class Visitor>
void visit_for(const char* label, const Exec& exec, const RowIndex& index, const Visitor& visit) {
  const auto without_row = KOKKOS_LAMBDA(std::size_t element) { visit(0, 0, element); };
  if constexpr (TakesValueAlone<Callback, Value>)
    Builder<Exec>{exec}.for_each(label, index.elements, without_row);
  else
    visit_elements(label, exec, index, visit);
}

template <ExecutionSpace Exec, class Value, class F>
void call_on_values(const Exec& exec, const RowIndex& index, Value* values, const F& f) {
  visit_for<F, Value>(
      "theca::for_each_value", exec, index,
      KOKKOS_LAMBDA(std::size_t row, std::size_t position, std::size_t element) {
        call_on_value(f, row, position, values[element]);
      });
}

/// Queues the writing of what `f` gives for each value.
template <ExecutionSpace Exec, class Value, class Result, class F>
void write_results(const Exec& exec, const RowIndex& index, const Value* values, Result* results,
                   const F& f) {
  visit_for<F, const Value>(
      "theca::transform_values", exec, index,
      KOKKOS_LAMBDA(std::size_t row, std::size_t position, std::size_t element) {
        new (results + element) Result(call_on_value(f, row, position, values[element]));
      });
}

/// Whether `f` only reads. Trying it on a constant would be a hard error in a generic `f` that
/// writes.
template <class F, class Value>
concept TakesTemporary = requires(const F& f) { f(std::declval<Value>()); } ||
                         requires(const F& f, std::size_t i) { f(i, i, std::declval<Value>()); };

/// What `for_each_value` shows to `f`: a constant, unless `f` may write.
template <class F, class AnyRagged, class Plain = std::remove_reference_t<AnyRagged>,
          class Value = typename Plain::value_type>
using VisitedValue =
    std::conditional_t<std::is_const_v<Plain> || TakesTemporary<F, Value>, const Value, Value>;

template <class F, class AnyRagged>
concept Visits = TakesValue<F, VisitedValue<F, AnyRagged>>;

/// `T` with `Value` at its bottom.
template <class T, class Value>
struct WithValue {
  using type = Value;
};
template <class T, class Device, class Value>
struct WithValue<Ragged<T, Device>, Value> {
  using type = Ragged<typename WithValue<T, Value>::type, Device>;
};

}  // namespace detail

/// Queues `f` for every value. An `f` that takes its value as `T&` or `auto&` may change it, and
/// marks the device half, unless the Ragged is const.
template <class AnyRagged, detail::Visits<AnyRagged> F>
void for_each_value(const typename std::remove_cvref_t<AnyRagged>::execution_space& exec,
                    AnyRagged&& ragged, const F& f) {
  using Value = detail::VisitedValue<F, AnyRagged>;
  if constexpr (!std::is_const_v<Value>) detail::Internals::write(ragged);
  const auto& contents = detail::Internals::read(ragged);
  Value* const values = contents.values.data();
  detail::call_on_values(exec, contents.last_level(), values, f);
}

template <class AnyRagged, detail::Visits<AnyRagged> F>
void for_each_value(AnyRagged&& ragged, const F& f) {
  for_each_value(typename std::remove_cvref_t<AnyRagged>::execution_space(), ragged, f);
}

/// A Ragged of the same shape, with what `f` gives for each value. The two share their offsets.
template <class T, KokkosDevice Device, TakesValue<const detail::ValueOf<T>> F>
auto transform_values(const detail::ExecOf<Device>& exec, const std::string& label,
                      const Ragged<T, Device>& ragged, const F& f, Workspace* workspace = nullptr) {
  using Result = detail::ResultOnValue<F, const detail::ValueOf<T>>;
  const auto& contents = detail::Internals::read(ragged);
  const detail::RaggedBuilder<detail::ExecOf<Device>> builder(exec, label, workspace);
  const auto results = builder.template part<Result>("values", contents.values.size());
  detail::write_results(exec, contents.last_level(), contents.values.data(), results.data(), f);
  return typename detail::WithValue<Ragged<T, Device>, Result>::type(label,
                                                                     {contents.levels, results});
}

template <class T, KokkosDevice Device, TakesValue<const detail::ValueOf<T>> F>
auto transform_values(const std::string& label, const Ragged<T, Device>& ragged, const F& f,
                      Workspace* workspace = nullptr) {
  return transform_values(detail::ExecOf<Device>(), label, ragged, f, workspace);
}

}  // namespace theca
