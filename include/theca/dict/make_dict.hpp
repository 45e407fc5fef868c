#pragma once

#include <theca/core/builder.hpp>
#include <theca/core/dual_container.hpp>
#include <theca/core/error.hpp>
#include <theca/core/input.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/span.hpp>
#include <theca/dict/build/map.hpp>
#include <theca/dict/dict.hpp>
#include <theca/dict/gather_rows.hpp>
#include <theca/dict/limits.hpp>
#include <theca/dict/rules.hpp>
#include <theca/ragged/build/allocate.hpp>
#include <theca/ragged/ragged.hpp>

#include <concepts>
#include <cstddef>
#include <optional>
#include <string>

namespace theca {
namespace detail {

template <class K, class V, ExecutionSpace Exec>
using DictOn = Dict<K, V, typename Exec::device_type>;

template <class K>
void check_row_count(const std::string& label, std::size_t rows) {
  if (rows > no_row<K>)
    fail("\"", label, "\" has ", rows,
         " rows, but keys of 32 bits allow 2^32 - 1. Use wider keys.");
}

/// Groups the values, and makes a Dict whose row g is row g of `rows_of(grouped)`.
template <class V, ExecutionSpace Exec, class K, class Values, class MakeRows>
DictOn<K, V, Exec> dict_from_groups(const Builder<Exec>& builder, const std::string& label,
                                    Span<const K> keys, const Values& values,
                                    const MakeRows& rows_of) {
  using Result = DictOn<K, V, Exec>;
  if (keys.empty()) return {{label, {}}, {label, {}}, {}};
  return try_seeds(label, keys.size(), [&](std::uint64_t seed) -> std::optional<Result> {
    const auto grouped = group_values(builder, label, keys, values, seed);
    check_row_count<K>(label, grouped.groups.size());
    const auto index = MapBuilder<Exec, K, Positions<RowNumber<K>>>(builder, label, {})
                           .from_groups(grouped.keys(), grouped.groups.size());
    if (!index) return std::nullopt;
    return Result(*index, rows_of(grouped), {});
  });
}

template <class V>
struct RowsOf {
  RaggedView<const V> rows;
  KOKKOS_FUNCTION Span<const V> operator()(std::size_t i) const { return rows[i]; }
};

template <class RowAt, class NumberOf>
struct ChosenRows {
  RowAt row_at;
  NumberOf number_of;
  KOKKOS_FUNCTION auto operator()(std::size_t i) const { return row_at(number_of(i)); }
};

/// Copies row `number_of(i)` for each i below `count`.
template <class V, ExecutionSpace Exec, class RowAt, class NumberOf>
RaggedOn<V, Exec> choose_rows(const Builder<Exec>& builder, const std::string& label,
                              const RowAt& rows, std::size_t count, const NumberOf& number_of) {
  auto chosen = gather_rows<V>(builder, label, count, ChosenRows<RowAt, NumberOf>{rows, number_of});
  fence(builder.exec, "theca::dict::built");
  return chosen;
}

/// One row for each group of consecutive `pieces`.
template <ExecutionSpace Exec, class V, class Device>
Ragged<V, Device> join_rows(const Builder<Exec>& builder, const Ragged<V, Device>& pieces,
                            const Groups<Device>& groups) {
  const auto& contents = Internals::read(pieces);
  const std::size_t* const piece_offsets = contents.last_level().offsets;
  std::size_t* const offsets = groups.offsets.data();
  builder.for_each_light(
      "theca::dict::join_rows", groups.size() + 1,
      KOKKOS_LAMBDA(std::size_t g) { offsets[g] = piece_offsets[offsets[g]]; });
  fence(builder.exec, "theca::dict::built");
  return RaggedBuilder<Exec>(builder.exec, pieces.label(), nullptr)
      .finish(groups.offsets, contents.values);
}

template <class V, ExecutionSpace Exec, class K, class RowAt, DictRule Rule>
DictOn<K, V, Exec> build_dict(const Builder<Exec>& builder, const std::string& label,
                              Span<const K> keys, const RowAt& rows, const Rule& rule) {
  using Numbers = Positions<RowNumber<K>>;
  check_row_count<K>(label, keys.size());
  if constexpr (std::same_as<Rule, UniqueKeys>) {
    if (const auto index = MapBuilder<Exec, K, Numbers>(builder, label, {}).from_distinct(keys))
      return {*index, choose_rows<V>(builder, label, rows, keys.size(), Numbers()), {}};
  }
  return dict_from_groups<V>(builder, label, keys, Numbers(), [&](const auto& grouped) {
    if constexpr (std::same_as<Rule, Concatenate>) {
      const ValuesAt<RowNumber<K>> in_order{grouped.values.data()};
      return join_rows(builder, choose_rows<V>(builder, label, rows, keys.size(), in_order),
                       grouped.groups);
    } else {
      return choose_rows<V>(builder, label, rows, grouped.groups.size(),
                            apply_rule(builder, label, grouped, rule));
    }
  });
}

}  // namespace detail

/// A Dict with a copy of row i under `keys[i]`, complete when the call returns. A repeated key
/// throws unless `rule` is `keep_first`, `keep_last` or `concatenate`.
///
///     auto moves = theca::make_dict("moves", levels, reachable);
template <ExecutionSpace Exec, InputArray Keys, class V, KokkosDevice Device,
          DictRule Rule = UniqueKeys>
detail::DictOn<detail::InputElement<Keys>, V, Exec> make_dict(
    const Exec& exec, const std::string& label, const Keys& keys, const Ragged<V, Device>& rows,
    const Rule& rule = {}, Workspace* workspace = nullptr) {
  static_assert(detail::Reaches<Exec, Device>,
                "theca: make_dict was given an execution space that cannot read the Ragged.");
  detail::check_lengths(label, keys.size(), rows.size(), "rows");
  const detail::Builder<Exec> builder{exec, workspace};
  const auto input = detail::input_of(builder, keys);
  return detail::build_dict<V>(builder, label, input.span(), detail::RowsOf<V>{rows.view_device()},
                               rule);
}

template <InputArray Keys, class V, KokkosDevice Device, DictRule Rule = UniqueKeys>
Dict<detail::InputElement<Keys>, V, Device> make_dict(const std::string& label, const Keys& keys,
                                                      const Ragged<V, Device>& rows,
                                                      const Rule& rule = {},
                                                      Workspace* workspace = nullptr) {
  return make_dict(typename Device::execution_space(), label, keys, rows, rule, workspace);
}

/// A Dict with all the `values[i]` of each key, in input order. It is complete when the call
/// returns.
///
///     auto members = theca::group_by_key("members", cell_of, particle_ids);
template <ExecutionSpace Exec, InputArray Keys, InputArray Values>
detail::DictOn<detail::InputElement<Keys>, detail::InputElement<Values>, Exec> group_by_key(
    const Exec& exec, const std::string& label, const Keys& keys, const Values& values,
    Workspace* workspace = nullptr) {
  using V = detail::InputElement<Values>;
  detail::check_lengths(label, keys.size(), values.size(), "values");
  const detail::RaggedBuilder<Exec> builder(exec, label, workspace);
  const auto key_input = detail::input_of(builder, keys);
  const auto value_input = detail::input_of(builder, values);
  return detail::dict_from_groups<V>(
      builder, label, key_input.span(), detail::ValuesAt<V>{value_input.data},
      [&](const auto& grouped) { return builder.finish(grouped.groups.offsets, grouped.values); });
}

template <InputArray Keys, InputArray Values>
Dict<detail::InputElement<Keys>, detail::InputElement<Values>> group_by_key(
    const std::string& label, const Keys& keys, const Values& values,
    Workspace* workspace = nullptr) {
  return group_by_key(Kokkos::DefaultExecutionSpace(), label, keys, values, workspace);
}

}  // namespace theca
