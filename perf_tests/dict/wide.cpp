// Every operation of Map and Dict at every size, beside plain Kokkos. Allocation is timed.

#include <theca/dict/entries.hpp>
#include <theca/dict/lookup.hpp>
#include <theca/dict/make_dict.hpp>
#include <theca/dict/make_map.hpp>

#include <cstdint>

#include "dict/inputs.hpp"
#include "dict/plain.hpp"

namespace theca::perf::keyed::wide {

using Kokkos::View;

struct Edge {
  int from, to;
  KOKKOS_FUNCTION U64 hash() const { return hash_of(from, to); }
  KOKKOS_FUNCTION bool operator==(const Edge& e) const { return from == e.from && to == e.to; }
};

struct Point {
  double x, y, z;
};

template <class K, class V>
void race_builds(Comparison& c, const View<K*>& keys, const View<V*>& values) {
  std::size_t size = 0;
  c.race([&] { size = make_map("map", keys, values).size(); },
         [&] { plain::make_map(keys, values); }, shuffler(keys));
  c.require(size == keys.size(), "the number of keys");
}

void build_int_to_float(Comparison& c, std::size_t n) {
  const auto keys = tabulate<int>(
      n, KOKKOS_LAMBDA(std::size_t i) { return static_cast<int>(7 * i); });
  race_builds(c, keys, positions<float>(n));
}

void build_struct_to_struct(Comparison& c, std::size_t n) {
  const auto keys = tabulate<Edge>(
      n, KOKKOS_LAMBDA(int i) {
        return Edge{i / 6, i / 6 + i % 6};
      });
  race_builds(c, keys, View<Point*>("points", n));
}

/// Whether both maps have the same value under each of the keys.
template <class K, class V>
bool agree(const Map<K, V>& map, const Kokkos::UnorderedMap<K, V>& other, const View<K*>& keys) {
  const auto view = map.view_device();
  return all_of(
      keys.size(), KOKKOS_LAMBDA(std::size_t i) {
        return *view.find(keys(i)) == other.value_at(other.find(keys(i)));
      });
}

void sum_zipf_keys(Comparison& c, std::size_t n) {
  const auto keys = zipf_keys<int>(n);
  const auto values = positions<double>(n);
  const auto own = [&] { return make_map("sums", keys, values, combine(Plus())); };
  const auto other = [&] {
    Kokkos::UnorderedMap<int, double> sums(plain::room_for(n));
    plain::add(sums, keys, values);
    return sums;
  };
  c.race(own, other, shuffler(keys));
  if (n <= most_repeated) c.require(agree(own(), other(), keys), "the sums");
}

void keep_last_of_two(Comparison& c, std::size_t n) {
  const auto keys = drawn_keys<U64>(n, n / 2);
  const auto values = distinct_keys<U64>(n);
  const auto own = [&] { return make_map("last", keys, values, keep_last); };
  const auto other = [&] { return plain::keep_last(keys, values); };
  c.race(own, other, shuffler(keys));
  if (n <= most_repeated) c.require(agree(own(), other(), keys), "the values kept");
}

/// The same entries in both kinds of map, and queries, of which half hit.
template <class K, class V>
struct TwoMaps {
  explicit TwoMaps(std::size_t n) : TwoMaps(n, n) {}
  TwoMaps(std::size_t n, std::size_t count)
      : own(make_map("map", distinct_keys<K>(n), positions<V>(n))),
        other(plain::make_map(distinct_keys<K>(n), positions<V>(n))),
        queries(drawn_keys<K>(count, 2 * n)),
        found("found", count),
        expected("expected", count) {}

  void race_finds(Comparison& c, const Call& own_call) const {
    race_lookups(c, queries, own_call, [&] { plain::find(other, queries, expected, V{0}); });
    c.require(are_equal(found, expected), "the values found");
  }

  Map<K, V> own;
  Kokkos::UnorderedMap<K, V> other;
  View<K*> queries;
  View<V*> found, expected;
};

void find_in_kernel(Comparison& c, std::size_t n) {
  const TwoMaps<U64, double> maps(n);
  maps.race_finds(c, [&] { find_each(maps.own.view_device(), maps.queries, maps.found, 0.0); });
}

void find_in_bulk(Comparison& c, std::size_t n) {
  const TwoMaps<int, float> maps(n);
  maps.race_finds(c, [&] { find(maps.own, maps.queries, maps.found, 0); });
}

void contains_in_bulk(Comparison& c, std::size_t n) {
  const TwoMaps<U64, int> maps(n);
  const auto other = maps.other;
  const auto queries = maps.queries;
  const auto expected = maps.expected;
  const auto test = KOKKOS_LAMBDA(std::size_t i) { expected(i) = other.exists(queries(i)); };
  race_lookups(
      c, queries, [&] { contains(maps.own, queries, maps.found); }, [&] { for_each(n, test); });
  c.require(are_equal(maps.found, expected), "the answers");
}

void list_keys(Comparison& c, std::size_t n) {
  const TwoMaps<U64, int> maps(n, 0);
  std::size_t size = 0;
  c.race([&] { size = keys_of(maps.own).size(); }, [&] { plain::keys_of(maps.other); });
  c.require(size == n, "the number of keys");
}

void bring_to_host(Comparison& c, std::size_t n) {
  TwoMaps<int, int> maps(n, 0);
  Kokkos::UnorderedMap<int, int, Kokkos::DefaultHostExecutionSpace> on_host(plain::room_for(n));
  c.race([&] { maps.own.sync_host(); }, [&] { Kokkos::deep_copy(on_host, maps.other); },
         [&] { maps.own.modify_device(); });
  c.require(*maps.own.view_host().find(key_number<int>(7)) == 7, "a value on the host");
}

template <class K, class V>
void race_groups(Comparison& c, const View<K*>& keys, const View<V*>& values) {
  std::size_t size = 0;
  c.race([&] { size = group_by_key("groups", keys, values).size(); },
         [&] { plain::group_by_key(keys, values); }, shuffler(keys));
  if (keys.size() <= most_repeated)
    c.require(size == plain::group_by_key(keys, values).row_of.size(), "the number of keys");
}

void group_rows_of_3(Comparison& c, std::size_t n) {
  race_groups(c, drawn_keys<int>(n, n / 3), positions<int>(n));
}

void group_50_keys(Comparison& c, std::size_t n) {
  race_groups(c, drawn_keys<U64>(n, 50), positions<double>(n));
}

void group_wide_values(Comparison& c, std::size_t n) {
  race_groups(c, drawn_keys<int>(n, n / 30), View<Point*>("points", n));
}

/// Rows of 0 to 8 values, `n` in all, and a key for each.
struct KeyedRows {
  explicit KeyedRows(std::size_t n) : keys(distinct_keys<U64>(n / 4)), rows(rows_for(n / 4)) {}

  static Ragged<float> rows_for(std::size_t count) {
    return make_ragged<float>(
        "rows", count, KOKKOS_LAMBDA(std::size_t i) { return scramble(i) % 9; },
        KOKKOS_LAMBDA(std::size_t i, std::size_t j) { return static_cast<float>(i % 100 + j); });
  }
  auto own() const { return make_dict("dict", keys, rows); }
  auto other() const { return plain::make_dict<U64, float>(keys, rows.offsets(), rows.values()); }

  View<U64*> keys;
  Ragged<float> rows;
};

void build_dict(Comparison& c, std::size_t n) {
  const KeyedRows input(n);
  c.race([&] { input.own(); }, [&] { input.other(); }, shuffler(input.keys));
  c.require(are_equal(input.own().rows().values(), input.rows.values()), "the rows");
}

void copy_rows(Comparison& c, std::size_t n) {
  const KeyedRows input(n);
  const auto own = input.own();
  const auto other = input.other();
  const auto queries = drawn_keys<U64>(n / 4, n / 3);
  c.race([&] { find(own, queries); }, [&] { plain::find(other, queries); }, shuffler(queries));
  if (n <= most_repeated)
    c.require(are_equal(find(own, queries).values(), plain::find(other, queries).values),
              "the rows");
}

void sum_rows(Comparison& c, std::size_t n) {
  const KeyedRows input(n);
  const auto own = input.own().view_device();
  const auto other = input.other();
  const auto queries = drawn_keys<U64>(n / 4, n / 3);
  const View<float*> sums("sums", n / 4), expected("expected", n / 4);
  const auto own_sum = KOKKOS_LAMBDA(std::size_t i) {
    float sum = 0;
    for (const float value : own[queries(i)]) sum += value;
    sums(i) = sum;
  };
  const auto other_sum = KOKKOS_LAMBDA(std::size_t i) {
    float sum = 0;
    for (auto [j, end] = other.bounds(queries(i)); j < end; ++j) sum += other.rows.values(j);
    expected(i) = sum;
  };
  race_lookups(
      c, queries, [&] { for_each(n / 4, own_sum); }, [&] { for_each(n / 4, other_sum); });
  c.require(are_equal(sums, expected), "the sums");
}

const bool registered = [] {
  add_sweep("make_map/int_to_float", build_int_to_float, largest_heavy);
  add_sweep("make_map/struct_to_struct", build_struct_to_struct, largest_heavy);
  add_sweep("make_map/sum_zipf_keys", sum_zipf_keys, largest_heavy);
  add_sweep("make_map/keep_last_of_two", keep_last_of_two, largest_heavy);
  add_sweep("map/find_in_kernel", find_in_kernel, largest_heavy);
  add_sweep("map/find_in_bulk", find_in_bulk);
  add_sweep("map/contains_in_bulk", contains_in_bulk);
  add_sweep("map/keys_of", list_keys);
  add_sweep("map/sync_host", bring_to_host);
  add_sweep("group_by_key/rows_of_3", group_rows_of_3, largest_heavy);
  add_sweep("group_by_key/50_keys", group_50_keys);
  add_sweep("group_by_key/24_byte_values", group_wide_values, largest_heavy);
  add_sweep("make_dict/rows_of_0_to_8", build_dict);
  add_sweep("dict/find_in_bulk", copy_rows);
  add_sweep("dict/sum_rows_in_kernel", sum_rows);
  return true;
}();

}  // namespace theca::perf::keyed::wide
