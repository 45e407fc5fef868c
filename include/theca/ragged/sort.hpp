#pragma once

#include <theca/core/builder.hpp>
#include <theca/core/dual_container.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/ragged/ragged.hpp>
#include <theca/ragged/relation.hpp>
#include <theca/ragged/same_shape.hpp>
#include <theca/ragged/sort/long_rows.hpp>
#include <theca/ragged/sort/order.hpp>
#include <theca/ragged/sort/permute.hpp>
#include <theca/ragged/sort/pieces.hpp>
#include <theca/ragged/sort/plan.hpp>
#include <theca/ragged/sort/short_rows.hpp>

#include <cstddef>

namespace theca {
namespace detail {

template <ExecutionSpace Exec, SortsDirectly Items>
void sort_items(const Builder<Exec>& builder, const RowIndex& index, Items items) {
  using Plan = SortPlan<Exec, Items>;
  const Exec& exec = builder.exec;
  const std::size_t longest = longest_row(builder, index, Plan::tile);
  if constexpr (Plan::Team::on_gpu)
    if (longest <= longest_tiny_row && index.elements <= index.rows * longest_tiny_row / 2)
      return sort_tiny_rows(builder, index, items);
  if (longest <= Plan::tile) return sort_pieces(exec, Plan{items, index});

  const auto spare = items.add_spare(builder, index.elements);
  const auto tiles = builder.template temporary<LongRowTile>("theca::sort_rows::long_tiles",
                                                             2 * index.elements / Plan::tile);
  const std::size_t tile_count = list_tiles<Plan>(exec, index, tiles.data());
  const Plan plan{items, index};
  sort_pieces(exec, plan);
  for (unsigned round = 0; round < Plan::rounds(longest); ++round)
    merge_round(builder, MergeRound<Plan>{plan, tiles.data(), round}, tile_count);
}

/// Unless rows are short, sorts the numbers of the elements, and then moves keys and any `values`.
template <ExecutionSpace Exec, class Key, class Compare, class Value>
void sort_large_items(const Builder<Exec>& builder, const RowIndex& index,
                      const KeyItems<Key, Compare>& keys, Value* values) {
  constexpr std::size_t item_bytes = sizeof(Key) + sizeof(Value);
  constexpr std::size_t longest_inserted =
      Team<Exec, 32>::on_gpu ? 4 : min_of<std::size_t>(64, 4096 / item_bytes);
  if (index.longest <= longest_inserted) return insert_in_rows(builder, index, keys, values);

  const std::size_t count = index.elements;
  const auto numbers =
      builder.template temporary<std::size_t>("theca::sort_rows::sorted_order", count);
  std::size_t* const order = numbers.data();
  builder.for_each_light(
      "theca::sort_rows::number", count, KOKKOS_LAMBDA(std::size_t i) { order[i] = i; });
  sort_items(builder, index, KeyItems<std::size_t, ByKeyAt<Key, Compare>>{{order}, {{keys}}});
  // One spare serves both arrays, so no allocation can fail between the two and part them.
  const std::size_t half = max_of(Halves<Key>::bytes, values ? Halves<Value>::bytes : 0);
  const auto spare = builder.template temporary<std::size_t>(
      "theca::sort_rows::spare_array", ceil_div(count * half, sizeof(std::size_t)));
  permute(builder, order, count, keys.keys.home, spare.data());
  if (values) permute(builder, order, count, values, spare.data());
}

}  // namespace detail

/// Sorts each row, keeping equivalent values in their order. NaNs go last. If `less` is not a
/// strict weak order, each row still keeps its values.
template <class T, KokkosDevice Device, Relation<detail::ValueOf<T>> Compare = Less>
void sort_rows(const detail::ExecOf<Device>& exec, Ragged<T, Device> ragged,
               const Compare& less = {}, Workspace* workspace = nullptr) {
  using Key = detail::ValueOf<T>;
  const detail::Builder<detail::ExecOf<Device>> builder{exec, workspace};
  const auto& contents = detail::Internals::write(ragged);
  const detail::KeyItems<Key, Compare> keys{{contents.values.data()}, {less}};
  if constexpr (detail::SortsDirectly<detail::KeyItems<Key, Compare>>)
    detail::sort_items(builder, contents.last_level(), keys);
  else
    detail::sort_large_items(builder, contents.last_level(), keys, static_cast<Key*>(nullptr));
}

template <class T, KokkosDevice Device, Relation<detail::ValueOf<T>> Compare = Less>
void sort_rows(Ragged<T, Device> ragged, const Compare& less = {}, Workspace* workspace = nullptr) {
  sort_rows(detail::ExecOf<Device>(), ragged, less, workspace);
}

/// Sorts the rows of `keys`, and moves each of `values`, which has the same shape, with its key.
template <class K, class V, KokkosDevice Device, Relation<detail::ValueOf<K>> Compare = Less>
void sort_rows_by_key(const detail::ExecOf<Device>& exec, Ragged<K, Device> keys,
                      Ragged<V, Device> values, const Compare& less = {},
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
    const bool are_the_keys = static_cast<void*>(moved.data()) == contents.values.data();
    detail::sort_large_items(builder, contents.last_level(), items.keys,
                             are_the_keys ? nullptr : moved.data());
  }
}

template <class K, class V, KokkosDevice Device, Relation<detail::ValueOf<K>> Compare = Less>
void sort_rows_by_key(Ragged<K, Device> keys, Ragged<V, Device> values, const Compare& less = {},
                      Workspace* workspace = nullptr) {
  sort_rows_by_key(detail::ExecOf<Device>(), keys, values, less, workspace);
}

}  // namespace theca
