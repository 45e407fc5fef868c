#pragma once

#include <theca/core/builder.hpp>
#include <theca/core/dual_array.hpp>
#include <theca/core/dual_container.hpp>
#include <theca/core/kokkos.hpp>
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
void sort_items(const Builder<Exec>& builder, const RowIndex& index, Items items) {
  using Plan = SortPlan<Exec, Items>;
  const Exec& exec = builder.exec;
  const std::size_t longest =
      index.elements <= Plan::tile ? index.elements : longest_row(exec, index);
  if constexpr (Plan::Team::on_gpu)
    if (longest <= longest_tiny_row && index.elements <= index.rows * longest_tiny_row / 2)
      return sort_tiny_rows(builder, index, items);
  if (longest <= Plan::tile) return sort_pieces(exec, Plan{items, index});

  const auto spare = items.add_spare(builder, index.elements);
  const auto tiles = builder.template array<LongRowTile>("theca::sort_rows::tiles",
                                                         2 * index.elements / Plan::tile);
  const std::size_t tile_count = list_tiles<Plan>(exec, index, tiles.data());
  const Plan plan{items, index};
  sort_pieces(exec, plan);
  for (unsigned round = 0; round < Plan::rounds(longest); ++round)
    merge_round(builder, MergeRound<Plan>{plan, tiles.data(), round}, tile_count);
}

/// For large items: the numbers of the elements in sorted order, by which each array moves once.
template <ExecutionSpace Exec, class Key, class Compare>
DualArray<std::size_t, typename Exec::device_type> sorted_order(
    const Builder<Exec>& builder, const RowIndex& index, const KeyItems<Key, Compare>& keys) {
  auto numbers = builder.template array<std::size_t>("theca::sort_rows::order", index.elements);
  std::size_t* const order = numbers.data();
  builder.for_each(
      "theca::sort_rows::number", index.elements, KOKKOS_LAMBDA(std::size_t i) { order[i] = i; });
  sort_items(builder, index, KeyItems<std::size_t, ByKeyAt<Key, Compare>>{{order}, {{keys}}});
  return numbers;
}

/// Moves the element `order[i]` to i.
template <ExecutionSpace Exec, class T>
void permute(const Builder<Exec>& builder,
             const DualArray<std::size_t, typename Exec::device_type>& order,
             SortedArray<T> array) {
  const auto spare = array.add_spare(builder, order.size());
  const std::size_t* const source = order.data();
  builder.for_each(
      "theca::sort_rows::permute", order.size(),
      KOKKOS_LAMBDA(std::size_t i) { new (array.spare + i) T(array.home[source[i]]); });
  using Memory = typename Exec::memory_space;
  copy_bytes<Memory, Memory>(builder.exec, array.home, array.spare, order.size() * sizeof(T));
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
  const detail::KeyItems<Key, Compare> keys{{contents.values.data()}, {less}};
  if constexpr (detail::SortsDirectly<detail::KeyItems<Key, Compare>>)
    detail::sort_items(builder, contents.last_level(), keys);
  else
    detail::permute(builder, detail::sorted_order(builder, contents.last_level(), keys), keys.keys);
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
  const auto& moved = detail::Internals::write(values).values;
  const Items items{{{contents.values.data()}, {less}}, {moved.data()}};
  if constexpr (detail::SortsDirectly<Items>) {
    detail::sort_items(builder, contents.last_level(), items);
  } else {
    const auto order = detail::sorted_order(builder, contents.last_level(), items.keys);
    detail::permute(builder, order, items.keys.keys);
    if (static_cast<void*>(moved.data()) != contents.values.data())
      detail::permute(builder, order, items.values);
  }
}

template <class K, class V, KokkosDevice Device, Relation<detail::ValueOf<K>> Compare = Less>
void sort_rows_by_key(Ragged<K, Device>& keys, Ragged<V, Device>& values, const Compare& less = {},
                      Workspace* workspace = nullptr) {
  sort_rows_by_key(detail::ExecOf<Device>(), keys, values, less, workspace);
}

}  // namespace theca
