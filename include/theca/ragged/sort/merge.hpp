#pragma once
// The steps of a stable merge sort, as one thread takes them.

#include <theca/core/bisect.hpp>
#include <theca/core/bits.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/team.hpp>
#include <theca/ragged/sort/order.hpp>

#include <cstddef>
#include <utility>

namespace theca::detail {

/// The comparisons that sort `Size` items, in order.
template <unsigned Size>
struct Network {
  struct Comparison {
    unsigned low, high;
  };
  Comparison steps[Size * Size / 2] = {};
  unsigned count = 0;

  /// A stable network compares only neighbours. Batcher's needs about half as many steps.
  constexpr explicit Network(bool stable) {
    if (stable) {
      for (unsigned round = 0; round < Size; ++round)
        for (unsigned i = round % 2; i + 1 < Size; i += 2) steps[count++] = {i, i + 1};
      return;
    }
    for (unsigned run = 1; run < Size; run *= 2)
      for (unsigned gap = run; gap > 0; gap /= 2)
        for (unsigned block = gap % run; block + gap < Size; block += 2 * gap)
          for (unsigned i = block; i < block + gap && i + gap < Size; ++i)
            if (i / (2 * run) == (i + gap) / (2 * run)) steps[count++] = {i, i + gap};
  }
};

template <unsigned Size, bool Stable>
inline constexpr Network<Size> network{Stable};
template <unsigned Size, bool Stable>
inline constexpr unsigned network_steps = network<Size, Stable>.count;
template <unsigned Size, bool Stable, unsigned Step>
inline constexpr unsigned network_low = network<Size, Stable>.steps[Step].low;
template <unsigned Size, bool Stable, unsigned Step>
inline constexpr unsigned network_high = network<Size, Stable>.steps[Step].high;

template <class Items, class Item>
KOKKOS_FORCEINLINE_FUNCTION void order_two(const Items& items, Item& low, Item& high,
                                           [[maybe_unused]] bool both_exist) {
  const Item a = low, b = high;
  const bool swap = (PlainCodes<Items> || both_exist) && items.less(b, a);
  low = swap ? b : a;
  high = swap ? a : b;
}

template <bool Stable, class Items, class Item, unsigned Size, unsigned... Steps>
KOKKOS_FORCEINLINE_FUNCTION void run_network(const Items& items, Item (&run)[Size], unsigned count,
                                             std::integer_sequence<unsigned, Steps...>) {
  (order_two(items, run[network_low<Size, Stable, Steps>], run[network_high<Size, Stable, Steps>],
             network_high<Size, Stable, Steps> < count),
   ...);
}

/// Sorts `at(i)` for each i below `count`, or the first `Size` of them, into registers.
template <class Items, class At, class Item, unsigned Size>
KOKKOS_FORCEINLINE_FUNCTION void load_sorted(const Items& items, const At& at, unsigned count,
                                             Item (&run)[Size]) {
  Item filler{};
  if constexpr (PlainCodes<Items>) filler = ~filler;
  THECA_UNROLL
  for (unsigned i = 0; i < Size; ++i) run[i] = i < count ? at(i) : filler;
  constexpr bool stable = !PlainCodes<Items>;
  run_network<stable>(items, run, count,
                      std::make_integer_sequence<unsigned, network_steps<Size, stable>>());
}

template <class Item, unsigned Size>
KOKKOS_FORCEINLINE_FUNCTION void store_run(const Item (&run)[Size], unsigned count, Item* to) {
  THECA_UNROLL
  for (unsigned i = 0; i < Size; ++i)
    if (i < count) to[i] = run[i];
}

/// Sorts the first `count` items in place, or the first `Size` if there are more.
template <unsigned Size, class Items, class Item>
KOKKOS_FORCEINLINE_FUNCTION void sort_run(const Items& items, Item* first, unsigned count) {
  Item run[Size];
  load_sorted(
      items, [first](unsigned i) { return first[i]; }, count, run);
  store_run(run, count, first);
}

/// Two sorted runs side by side: [first, middle) and [middle, end).
template <class Index>
struct RunPair {
  Index first, middle, end;

  /// Where the left run stands once the merge has put out the items up to `position`.
  /// `at(i)` is item i.
  template <class Items, class At>
  KOKKOS_FORCEINLINE_FUNCTION Index split(const Items& items, Index position, const At& at) const {
    const Index merged = position - first;
    const Index least = merged - min_of(merged, end - middle),
                most = min_of(merged, middle - first);
    return bisect(first + least, first + most, [&](Index left) {
      return !items.less(at(right_of(left, position) - 1), at(left));
    });
  }

  /// Where the right run stands then.
  KOKKOS_FUNCTION Index right_of(Index left, Index position) const {
    return middle + (position - left);
  }
};

/// The two runs of `width` that start at `first`, cut off at `end`.
template <class Index>
KOKKOS_FUNCTION RunPair<Index> runs_at(Index first, Index width, Index end) {
  return {first, min_of(first + width, end), min_of(first + 2 * width, end)};
}

/// Merges the `Size` items of a pair of runs that start at `position` into registers. `from` is
/// read up to `Size` items past the runs. Gives false if the next thread would not start where
/// this one stopped, which only a comparison that is no strict weak order can cause.
template <class Items, class Item, unsigned Size>
KOKKOS_FORCEINLINE_FUNCTION bool merge_part(const Items& items, const Item* from,
                                            RunPair<unsigned> runs, unsigned position,
                                            Item (&run)[Size]) {
  const auto at = [from](unsigned i) { return from[i]; };
  unsigned left = runs.split(items, position, at), right = runs.right_of(left, position);
  Item a = from[left], b = from[right];
  THECA_UNROLL
  for (unsigned i = 0; i < Size; ++i) {
    const bool take_right = right < runs.end && (left >= runs.middle || items.less(b, a));
    run[i] = take_right ? b : a;
    right += take_right;
    left += !take_right;
    const Item next = from[take_right ? right : left];
    a = take_right ? a : next;
    b = take_right ? next : b;
  }
  return Items::is_numeric || position + Size >= runs.end ||
         left == runs.split(items, position + Size, at);
}

}  // namespace theca::detail
