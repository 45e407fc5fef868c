#pragma once

#include <theca/core/builder.hpp>
#include <theca/core/input.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/span.hpp>
#include <theca/dict/build/map.hpp>
#include <theca/dict/limits.hpp>
#include <theca/dict/map.hpp>
#include <theca/dict/rules.hpp>

#include <string>
#include <vector>

namespace theca {
namespace detail {

template <class M>
concept HostMap = requires(const M& map) {
  typename M::key_type;
  typename M::mapped_type;
  map.begin()->second;
};

/// A vector of these has a plain array even of `bool`.
template <class T>
struct Boxed {
  T value;
};

template <ExecutionSpace Exec, class T>
Input<T, Exec> unboxed_input(const Builder<Exec>& builder, const std::vector<Boxed<T>>& boxed) {
  return copy_input<Kokkos::HostSpace>(builder, reinterpret_cast<const T*>(boxed.data()),
                                       boxed.size());
}

}  // namespace detail

/// A Map from `keys[i]` to `values[i]`, complete when the call returns. A repeated key throws
/// unless `rule` is `keep_first`, `keep_last` or `combine(op)`.
///
///     auto latest = theca::make_map("latest", sensor_ids, readings, theca::keep_last);
template <ExecutionSpace Exec, InputArray Keys, InputArray Values, MapRule Rule = UniqueKeys>
Map<detail::InputElement<Keys>, detail::InputElement<Values>, typename Exec::device_type> make_map(
    const Exec& exec, const std::string& label, const Keys& keys, const Values& values,
    const Rule& rule = {}, Workspace* workspace = nullptr) {
  using V = detail::InputElement<Values>;
  static_assert(detail::check_entry_types<detail::InputElement<Keys>, V>());
  detail::check_lengths(label, keys.size(), values.size(), "values");
  const detail::Builder<Exec> builder{exec, workspace};
  const auto key_input = detail::input_of(builder, keys);
  const auto value_input = detail::input_of(builder, values);
  return detail::build_map(builder, label, key_input.span(), detail::ValuesAt<V>{value_input.data},
                           rule);
}

template <InputArray Keys, InputArray Values, MapRule Rule = UniqueKeys>
Map<detail::InputElement<Keys>, detail::InputElement<Values>> make_map(
    const std::string& label, const Keys& keys, const Values& values, const Rule& rule = {},
    Workspace* workspace = nullptr) {
  return make_map(Kokkos::DefaultExecutionSpace(), label, keys, values, rule, workspace);
}

/// A Map with the entries of a `std::map`, a `std::unordered_map` or the like.
template <ExecutionSpace Exec, detail::HostMap M>
Map<typename M::key_type, typename M::mapped_type, typename Exec::device_type> make_map(
    const Exec& exec, const std::string& label, const M& entries) {
  using K = typename M::key_type;
  using V = typename M::mapped_type;
  static_assert(detail::check_entry_types<K, V>());
  std::vector<detail::Boxed<K>> keys;
  std::vector<detail::Boxed<V>> values;
  for (const auto& [key, value] : entries) {
    keys.push_back({key});
    values.push_back({value});
  }
  const detail::Builder<Exec> builder{exec};
  const auto key_input = detail::unboxed_input(builder, keys);
  const auto value_input = detail::unboxed_input(builder, values);
  return detail::build_map(builder, label, key_input.span(), detail::ValuesAt<V>{value_input.data},
                           unique_keys);
}

template <detail::HostMap M>
Map<typename M::key_type, typename M::mapped_type> make_map(const std::string& label,
                                                            const M& entries) {
  return make_map(Kokkos::DefaultExecutionSpace(), label, entries);
}

}  // namespace theca
