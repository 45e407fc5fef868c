// Every operation of ConcurrentMap and ConcurrentDict at every size, beside plain Kokkos.

#include <theca/dict/convert.hpp>
#include <theca/dict/lookup.hpp>

#include <utility>

#include "dict/inputs.hpp"
#include "dict/plain.hpp"

namespace theca::perf::keyed::wide_concurrent {

using Kokkos::View;

/// An empty map of each kind, and entries for them.
template <class K, class V>
struct TwoMaps {
  TwoMaps(const View<K*>& given, std::size_t capacity)
      : keys(given),
        values(positions<V>(given.size())),
        own("map", capacity),
        other(plain::room_for(capacity)),
        shuffle(shuffler(given)) {}
  explicit TwoMaps(std::size_t n) : TwoMaps(distinct_keys<K>(n), n) {}

  void clear() {
    own.clear();
    other.clear();
    shuffle();
  }
  void fill() {
    insert_each(own.modify_device(), keys, values);
    plain::insert(other, keys, values);
  }

  View<K*> keys;
  View<V*> values;
  ConcurrentMap<K, V> own;
  Kokkos::UnorderedMap<K, V> other;
  Call shuffle;
};

void create(Comparison& c, std::size_t n) {
  c.race([&] { ConcurrentMap<int, double>("map", n); },
         [&] { Kokkos::UnorderedMap<int, double>{static_cast<U32>(plain::room_for(n))}; });
}

void clear(Comparison& c, std::size_t n) {
  TwoMaps<U64, float> maps(n);
  c.race([&] { maps.own.clear(); }, [&] { maps.other.clear(); });
}

void insert(Comparison& c, std::size_t n) {
  TwoMaps<int, double> maps(n);
  c.race([&] { insert_each(maps.own.modify_device(), maps.keys, maps.values); },
         [&] { plain::insert(maps.other, maps.keys, maps.values); }, [&] { maps.clear(); });
  c.require(maps.own.size() == n, "the number of keys");
}

void add_up(Comparison& c, const View<int*>& keys, std::size_t capacity) {
  TwoMaps<int, double> maps(keys, capacity);
  const auto view = maps.own.modify_device();
  const auto values = maps.values;
  const auto add = KOKKOS_LAMBDA(std::size_t i) {
    view.insert_or_update(keys(i), values(i), Plus());
  };
  c.race([&] { for_each(keys.size(), add); }, [&] { plain::add(maps.other, keys, values); },
         [&] { maps.clear(); });
  double total = 0;
  Kokkos::parallel_reduce(
      Range(0, view.slots()),
      KOKKOS_LAMBDA(std::size_t slot, double& sum) {
        sum += view.occupied(slot) ? view.value_at(slot) : 0;
      },
      total);
  const auto n = static_cast<double>(keys.size());
  c.require(total == n * (n - 1) / 2, "the sum of all values");
  if (keys.size() > most_repeated) return;
  maps.clear();
  for_each(keys.size(), add);
  plain::add(maps.other, keys, values);
  const auto other = maps.other;
  const auto agree = KOKKOS_LAMBDA(std::size_t i) {
    return *view.find(keys(i)) == other.value_at(other.find(keys(i)));
  };
  c.require(all_of(keys.size(), agree), "the sums");
}

void find(Comparison& c, std::size_t n) {
  TwoMaps<U64, float> maps(n);
  maps.fill();
  const auto queries = drawn_keys<U64>(n, 2 * n);
  const View<float*> found("found", n), expected("expected", n);
  race_lookups(
      c, queries, [&] { find_each(maps.own.view_device(), queries, found, 0.0F); },
      [&] { plain::find(maps.other, queries, expected, 0.0F); });
  c.require(are_equal(found, expected), "the values found");
}

void erase_half(Comparison& c, std::size_t n) {
  TwoMaps<int, int> maps(n);
  const auto keys = maps.keys;
  const auto view = maps.own.modify_device();
  const auto erase = KOKKOS_LAMBDA(std::size_t i) { view.erase(keys(2 * i)); };
  bool own_is_full = false, other_is_full = false;
  c.race(
      [&] {
        for_each(n / 2, erase);
        own_is_full = false;
      },
      [&] {
        plain::erase_every_other(maps.other, keys);
        other_is_full = false;
      },
      [&] {
        if (!std::exchange(own_is_full, true)) insert_each(view, keys, maps.values);
        if (!std::exchange(other_is_full, true)) plain::insert(maps.other, keys, maps.values);
      });
  c.require(maps.own.size() == n / 2, "the number of keys left");
}

void count(Comparison& c, std::size_t n) {
  TwoMaps<U64, float> maps(n);
  std::size_t size = 0;
  // UnorderedMap counts again only after an insert.
  const auto first_key = Kokkos::subview(maps.keys, Kokkos::make_pair(0, 1));
  maps.fill();
  c.race([&] { size = maps.own.size(); }, [&] { maps.other.size(); },
         [&] { plain::insert<U64, float>(maps.other, first_key, maps.values); });
  c.require(size == n, "the number of keys");
}

void grow(Comparison& c, std::size_t n) {
  TwoMaps<U64, U64> maps(n);
  maps.fill();
  c.race([&] { maps.own.reserve(2 * n); }, [&] { maps.other.rehash(plain::room_for(2 * n)); });
  c.require(maps.own.size() == n, "the number of keys");
}

/// The plain way to a second map with the same entries is a rehash.
void convert(Comparison& c, std::size_t n, bool to_map) {
  TwoMaps<U64, int> maps(n);
  maps.fill();
  const auto fixed = to_map ? Map<U64, int>() : make_map("fixed", maps.own);
  std::size_t size = 0;
  const Call freeze = [&] { size = make_map("fixed", maps.own).size(); };
  const Call thaw = [&] { make_concurrent("open", fixed, 0); };
  c.race(to_map ? freeze : thaw,
         [&] { Kokkos::UnorderedMap<U64, int>(maps.other).rehash(plain::room_for(n)); });
  if (!to_map) size = make_concurrent("open", fixed, 0).size();
  c.require(size == n, "the number of keys");
}

/// Two threads offer each key's row of 1 to 7 values. The plain way keeps a row's start and length
/// in the map, and leaves it unset until the row is written.
void insert_rows(Comparison& c, std::size_t n) {
  const std::size_t rows = n / 4;
  const auto keys = drawn_keys<U64>(2 * rows, rows);
  ConcurrentDict<U64, float> own("dict", rows, 7 * rows);
  const auto view = own.modify_device();
  const auto own_insert = KOKKOS_LAMBDA(std::size_t i) {
    view.insert(keys(i), keys(i) % 7 + 1, [](std::size_t j) { return static_cast<float>(j); });
  };
  Kokkos::UnorderedMap<U64, Kokkos::pair<U64, U64>> other(plain::room_for(rows));
  const View<float*> pool("pool", 7 * rows);
  const View<U64> used("used");
  const auto other_insert = KOKKOS_LAMBDA(std::size_t i) {
    const auto entry = other.insert(keys(i));
    if (!entry.success()) return;
    const U64 size = keys(i) % 7 + 1, first = Kokkos::atomic_fetch_add(&used(), size);
    for (U64 j = 0; j < size; ++j) pool(first + j) = static_cast<float>(j);
    other.value_at(entry.index()) = {first, size};
  };
  const auto clear_both = [&, shuffle = shuffler(keys)] {
    shuffle();
    own.clear();
    other.clear();
    Kokkos::deep_copy(used, 0);
  };
  c.race([&] { for_each(2 * rows, own_insert); }, [&] { for_each(2 * rows, other_insert); },
         clear_both);
  for_each(2 * rows, other_insert);
  c.require(own.size() == other.size(), "the number of keys");
}

const bool registered = [] {
  add_sweep("concurrent_map/create", create);
  add_sweep("concurrent_map/clear", clear);
  add_sweep("concurrent_map/insert", insert, largest_heavy);
  add_sweep(
      "concurrent_map/add_rows_of_4",
      [](Comparison& c, std::size_t n) { add_up(c, drawn_keys<int>(n, n / 4), n / 4); },
      largest_heavy);
  add_sweep(
      "concurrent_map/add_zipf_keys",
      [](Comparison& c, std::size_t n) { add_up(c, zipf_keys<int>(n), n); }, largest_heavy);
  add_sweep("concurrent_map/find_in_kernel", find, largest_heavy);
  add_sweep("concurrent_map/erase_half", erase_half);
  add_sweep("concurrent_map/size", count);
  add_sweep("concurrent_map/reserve", grow, largest_heavy);
  add_sweep(
      "concurrent_map/make_map", [](Comparison& c, std::size_t n) { convert(c, n, true); },
      largest_heavy);
  add_sweep(
      "concurrent_map/make_concurrent", [](Comparison& c, std::size_t n) { convert(c, n, false); },
      largest_heavy);
  add_sweep("concurrent_dict/insert", insert_rows);
  return true;
}();

}  // namespace theca::perf::keyed::wide_concurrent
