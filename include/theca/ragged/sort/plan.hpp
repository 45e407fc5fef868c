#pragma once
// A row sort has two phases. First every row is sorted in pieces of at most a tile, in scratch.
// Then the pieces of longer rows are merged, going back and forth between the values and a spare
// array. Both phases share the work evenly, whatever the lengths of the rows.

#include <theca/core/bits.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/team.hpp>
#include <theca/ragged/contents.hpp>
#include <theca/ragged/sort/order.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>

namespace theca::detail {

template <ExecutionSpace Exec, class SortedItems>
struct SortPlan {
  using Items = SortedItems;
  using Item = typename Items::Item;
  using Team = detail::Team<Exec, 256, 4>;
  /// As many items as a GPU thread has registers for, and odd, so that threads use different
  /// scratch banks.
  static constexpr unsigned per_thread = !Team::on_gpu       ? 8
                                         : sizeof(Item) <= 4 ? (PlainCodes<Items> ? 23 : 15)
                                         : sizeof(Item) <= 8 ? 11
                                                             : 5;
  static constexpr unsigned tile =
      Team::on_gpu ? Team::size * per_thread
                   : 131072 / std::bit_ceil(std::max<std::size_t>(sizeof(Item), 4));

  /// Uninitialized room for a tile, and for the reads of `merge_part` past its end.
  struct Tile {
    alignas(Item) unsigned char bytes[(tile + per_thread + 1) * sizeof(Item)];
    KOKKOS_FUNCTION Item* items() { return reinterpret_cast<Item*>(bytes); }
  };

  Items items;
  RowIndex index;

  /// The rounds of merging that a row needs.
  KOKKOS_FUNCTION static unsigned rounds(std::size_t length) {
    return length <= tile ? 0 : 64 - countl_zero((length - 1) / tile);
  }
  /// Whether a row is in the spare array before a round, so that the last round leaves it at home.
  KOKKOS_FUNCTION static bool is_in_spare(std::size_t length, unsigned round) {
    return (rounds(length) - round) % 2 == 1;
  }

  /// Has a team call `f(i)` for each i below `count`, which is at most a tile.
  template <class F>
  KOKKOS_FORCEINLINE_FUNCTION static void share(const Team& team, unsigned count, const F& f) {
    if constexpr (Team::on_gpu) {
      THECA_UNROLL
      for (unsigned k = 0; k < per_thread; ++k)
        if (team.rank + k * Team::size < count) f(team.rank + k * Team::size);
    } else {
      for (unsigned i = 0; i < count; ++i) f(i);
    }
  }

  /// Has a team set `to[i] = item_at(i)`. On a GPU all loads are issued before the first is used.
  template <class ItemAt>
  KOKKOS_FORCEINLINE_FUNCTION static void gather(const Team& team, unsigned count, Item* to,
                                                 const ItemAt& item_at) {
    if constexpr (Team::on_gpu) {
      if (count == 0) return;
      Item loaded[per_thread];
      THECA_UNROLL
      for (unsigned k = 0; k < per_thread; ++k)
        loaded[k] = item_at(min_of(team.rank + k * Team::size, count - 1));
      THECA_UNROLL
      for (unsigned k = 0; k < per_thread; ++k) to[team.rank + k * Team::size] = loaded[k];
    } else {
      for (unsigned i = 0; i < count; ++i) to[i] = item_at(i);
    }
  }
};

}  // namespace theca::detail
