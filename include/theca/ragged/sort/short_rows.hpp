#pragma once
// Sorts of rows so short that one thread takes each where it lies.

#include <theca/core/builder.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/team.hpp>
#include <theca/ragged/contents.hpp>
#include <theca/ragged/sort/merge.hpp>
#include <theca/ragged/sort/order.hpp>

#include <cstddef>
#include <new>

namespace theca::detail {

/// Sorts the `count` elements from `first` on, of which there are at most `Size`.
template <unsigned Size, class Items>
KOKKOS_FORCEINLINE_FUNCTION void sort_in_registers(const Items& items, std::size_t first,
                                                   unsigned count) {
  if (count < 2) return;
  typename Items::Item run[Size];
  load_sorted(
      items, [&](unsigned i) { return items.load(first + i); }, count, run);
  THECA_UNROLL
  for (unsigned i = 0; i < Size; ++i)
    if (i < count) items.store(first + i, run[i]);
}

/// On a GPU, a batch of rows up to this long would leave most of a tile empty.
inline constexpr unsigned longest_tiny_row = 8;

template <ExecutionSpace Exec, class Items>
void sort_tiny_rows(const Builder<Exec>& builder, const RowIndex& index, const Items& items) {
  builder.for_each(
      "theca::sort_rows::tiny", index.rows, KOKKOS_LAMBDA(std::size_t row) {
        sort_in_registers<longest_tiny_row>(items, index.offsets[row],
                                            static_cast<unsigned>(index.length(row)));
      });
}

/// Moves `items[from]` down to `to`, and those in between up by one.
template <class T>
KOKKOS_FUNCTION void move_down(T* items, std::size_t from, std::size_t to) {
  const T moved = items[from];
  for (; from > to; --from) new (items + from) T(items[from - 1]);
  new (items + to) T(moved);
}

/// An insertion sort of each row, for items too large for registers. Any `values` move along.
template <ExecutionSpace Exec, class Key, class Compare, class Value>
void insert_in_rows(const Builder<Exec>& builder, const RowIndex& index,
                    const KeyItems<Key, Compare>& keys, Value* values) {
  builder.for_each(
      "theca::sort_rows::insert", index.rows, KOKKOS_LAMBDA(std::size_t row) {
        const std::size_t first = index.offsets[row], end = index.offsets[row + 1];
        Key* const home = keys.keys.home;
        for (std::size_t next = first + 1; next < end; ++next) {
          const Key key = home[next];
          std::size_t place = next;
          for (; place > first && keys.less(keys.order.encode(key), keys.load(place - 1)); --place)
            new (home + place) Key(home[place - 1]);
          new (home + place) Key(key);
          if (values) move_down(values, next, place);
        }
      });
}

}  // namespace theca::detail
