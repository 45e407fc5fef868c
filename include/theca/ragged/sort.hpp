#pragma once

#include <theca/core/dual_array.hpp>
#include <theca/core/dual_container.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/workspace.hpp>
#include <theca/ragged/ragged.hpp>
#include <theca/ragged/relation.hpp>
#include <theca/ragged/same_shape.hpp>
#include <theca/ragged/sort/long_rows.hpp>
#include <theca/ragged/sort/order.hpp>
#include <theca/ragged/sort/pieces.hpp>
#include <theca/ragged/sort/plan.hpp>

#include <cstddef>
#include <new>

namespace theca {
namespace detail {

template <ExecutionSpace Exec, SortsDirectly Items>
void sort_items(const Builder<Exec>& builder, const RowIndex& index, const Items& items) {
  using Plan = SortPlan<Exec, Items>;
  const Exec& exec = builder.exec;
  const unsigned rounds = index.elements <= Plan::tile ? 0 : Plan::rounds(longest_row(exec, index));
  if (rounds == 0) return sort_pieces(exec, Plan{items, index, nullptr});

  const auto spare =
      builder.template array<typename Items::Item>("theca::sort_rows::spare", index.elements);
  const auto tiles = builder.template array<LongRowTile>("theca::sort_rows::tiles",
                                                         2 * index.elements / Plan::tile);
  const std::size_t tile_count = list_tiles<Plan>(exec, index, tiles.data());
  const Plan plan{items, index, spare.data()};
  sort_pieces(exec, plan);
  for (unsigned round = 0; round < rounds; ++round)
    merge_round(builder, MergeRound<Plan>{plan, tiles.data(), round}, tile_count);
}

/// Moves each `values[order[i]]` to `values[i]`, by way of `spare`.
template <ExecutionSpace Exec, class T>
void permute(const Builder<Exec>& builder, const std::size_t* order, std::size_t count, T* values,
             T* spare) {
  builder.for_each(
      "theca::sort_rows::permute", count,
      KOKKOS_LAMBDA(std::size_t i) { new (spare + i) T(values[order[i]]); });
  using Memory = typename Exec::memory_space;
  copy_bytes<Memory, Memory>(builder.exec, values, spare, count * sizeof(T));
}

/// For large items: sorts the numbers of the elements, and then moves each array once.
template <ExecutionSpace Exec, class Key, class Compare, class Value>
void sort_by_numbers(const Builder<Exec>& builder, const RowIndex& index,
                     const KeyItems<Key, Compare>& keys, Value* values) {
  const std::size_t count = index.elements;
  const auto numbers = builder.template array<std::size_t>("theca::sort_rows::order", count);
  std::size_t* const order = numbers.data();
  builder.for_each(
      "theca::sort_rows::number", count, KOKKOS_LAMBDA(std::size_t i) { order[i] = i; });
  sort_items(builder, index, KeyItems<std::size_t, ByKeyAt<Key, Compare>>{order, {{keys}}});
  const auto spare_keys = builder.template array<Key>("theca::sort_rows::spare", count);
  const auto spare_values =
      builder.template array<Value>("theca::sort_rows::spare", values ? count : 0);
  permute(builder, order, count, keys.keys, spare_keys.data());
  if (values) permute(builder, order, count, values, spare_values.data());
}

}  // namespace detail

/// Sorts each row, keeping equivalent values in their order. NaNs go last. If `less` is not a
/// strict weak order, each row still keeps its values.
template <class T, KokkosDevice Device, Relation<detail::ValueOf<T>> Compare = Less>
void sort_rows(const detail::ExecOf<Device>& exec, Ragged<T, Device>& ragged,
               const Compare& less = {}, Workspace* workspace = nullptr) {
  using Key = detail::ValueOf<T>;
  const detail::Builder<detail::ExecOf<Device>> builder{exec, workspace};
  const auto& contents = detail::Internals::write(ragged);
  const detail::KeyItems<Key, Compare> keys{contents.values.data(), {less}};
  if constexpr (detail::SortsDirectly<detail::KeyItems<Key, Compare>>)
    detail::sort_items(builder, contents.last_level(), keys);
  else
    detail::sort_by_numbers(builder, contents.last_level(), keys, static_cast<Key*>(nullptr));
}

template <class T, KokkosDevice Device, Relation<detail::ValueOf<T>> Compare = Less>
void sort_rows(Ragged<T, Device>& ragged, const Compare& less = {},
               Workspace* workspace = nullptr) {
  sort_rows(detail::ExecOf<Device>(), ragged, less, workspace);
}

/// Sorts the rows of `keys`, and moves each of `values`, which has the same shape, with its key.
template <class K, class V, KokkosDevice Device, Relation<detail::ValueOf<K>> Compare = Less>
void sort_rows_by_key(const detail::ExecOf<Device>& exec, Ragged<K, Device>& keys,
                      Ragged<V, Device>& values, const Compare& less = {},
                      Workspace* workspace = nullptr) {
  using Items = detail::PairItems<detail::ValueOf<K>, detail::ValueOf<V>, Compare>;
  const detail::Builder<detail::ExecOf<Device>> builder{exec, workspace};
  detail::require_same_shape(exec, keys, values);
  const auto& contents = detail::Internals::write(keys);
  const Items items{{contents.values.data(), {less}},
                    detail::Internals::write(values).values.data()};
  if constexpr (detail::SortsDirectly<Items>)
    detail::sort_items(builder, contents.last_level(), items);
  else
    detail::sort_by_numbers(builder, contents.last_level(), items.keys, items.values);
}

template <class K, class V, KokkosDevice Device, Relation<detail::ValueOf<K>> Compare = Less>
void sort_rows_by_key(Ragged<K, Device>& keys, Ragged<V, Device>& values, const Compare& less = {},
                      Workspace* workspace = nullptr) {
  sort_rows_by_key(detail::ExecOf<Device>(), keys, values, less, workspace);
}

}  // namespace theca
