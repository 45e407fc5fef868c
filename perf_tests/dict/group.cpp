// group_by_key against a radix sort with run-length encoding, key-to-row lookups, and skewed keys.

#include <theca/core/bisect.hpp>
#include <theca/dict/concurrent_map.hpp>
#include <theca/dict/lookup.hpp>
#include <theca/dict/make_dict.hpp>
#include <theca/dict/make_map.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_run_length_encode.cuh>
#endif

#include <algorithm>
#include <utility>
#include <vector>

#include "dict/inputs.hpp"

namespace theca::perf::keyed {

#ifdef KOKKOS_ENABLE_CUDA

/// The time to sort the pairs and list the runs, and the number of runs.
template <class K>
std::pair<double, std::size_t> sort_and_encode(const Kokkos::View<K*>& keys,
                                               const Kokkos::View<K*>& values) {
  const auto size = static_cast<int>(keys.size());
  const Kokkos::View<K*> sorted("sorted", size), moved("moved", size), distinct("distinct", size);
  const Kokkos::View<int*> lengths("lengths", size);
  const Kokkos::View<int> runs("runs");
  std::size_t sort_bytes = 0, encode_bytes = 0;
  const auto run = [&](void* scratch) {
    cub::DeviceRadixSort::SortPairs(scratch, sort_bytes, keys.data(), sorted.data(), values.data(),
                                    moved.data(), size);
    cub::DeviceRunLengthEncode::Encode(scratch, encode_bytes, sorted.data(), distinct.data(),
                                       lengths.data(), runs.data(), size);
  };
  run(nullptr);
  const Kokkos::View<char*> scratch("scratch", std::max(sort_bytes, encode_bytes));
  const double ms = steady_ms([&] { run(scratch.data()); });
  int count = 0;
  Kokkos::deep_copy(count, runs);
  return {ms, count};
}

#else

template <class K>
std::pair<double, std::size_t> sort_and_encode(const Kokkos::View<K*>& keys,
                                               const Kokkos::View<K*>& values) {
  std::vector<std::pair<K, K> > pairs(keys.size());
  std::size_t count = 0;
  const auto run = [&] {
    for (std::size_t i = 0; i < keys.size(); ++i) pairs[i] = {keys(i), values(i)};
    std::sort(pairs.begin(), pairs.end());
    count = 0;
    for (std::size_t i = 0; i < keys.size(); ++i)
      count += i == 0 || pairs[i].first != pairs[i - 1].first;
  };
  const double ms = once_ms(run);
  return {ms, count};
}

#endif

/// Whether each row holds just the positions of its key, rising.
template <class K, class V>
bool is_grouped(const Dict<K, V>& dict, const Kokkos::View<K*>& keys) {
  const auto view = dict.view_device();
  const auto is_in_row = KOKKOS_LAMBDA(std::size_t i) {
    const Span<const V> row = view[keys(i)];
    const auto at =
        detail::bisect(std::size_t{0}, row.size(), [&](std::size_t j) { return row[j] < i; });
    return at < row.size() && row[at] == i;
  };
  return dict.value_count() == keys.size() && all_of(keys.size(), is_in_row);
}

template <class K, class V>
double time_grouping(Dict<K, V>& dict, const Kokkos::View<K*>& keys, const Kokkos::View<V*>& values,
                     Workspace* workspace) {
  return steady_ms([&] { dict = group_by_key("groups", keys, values, workspace); },
                   [&] { dict = {}; });
}

template <class K>
void group(Comparison& comparison, std::size_t size, std::size_t mean_row) {
  const auto keys =
      mean_row == 1 ? distinct_keys<K>(size) : drawn_keys<K>(size, size / mean_row + 1);
  const auto values = positions<K>(size);
  Dict<K, K> dict;
  {
    Workspace workspace;
    record(comparison, size, time_grouping(dict, keys, values, &workspace));
    comparison.figure("peak_bytes_per_value", static_cast<double>(workspace.bytes()) / size);
  }
  comparison.figure("with_allocation_ms", time_grouping(dict, keys, values, nullptr));
  comparison.require(is_grouped(dict, keys), "the rows");
  const auto [ms, runs] = sort_and_encode(keys, values);
  comparison.baseline(on_gpu ? "cub" : "std_sort", ms);
  comparison.require(runs == dict.size(), "the number of keys");
}

/// One query for each key: a copy of all rows, and a thread that sums each row in place.
void look_up_rows(Comparison& comparison, std::size_t size, std::size_t mean_row) {
  const std::size_t distinct = size / mean_row + 1;
  const auto dict = group_by_key("groups", drawn_keys<U64>(size, distinct), positions<U64>(size));
  const auto queries = distinct_keys<U64>(distinct);
  Workspace workspace;
  std::size_t copied = 0;
  record(comparison, size,
         steady_ms([&] { copied = find(dict, queries, &workspace).value_count(); }));
  comparison.require(copied == size, "the number of values found");

  const auto view = dict.view_device();
  const auto add_row = KOKKOS_LAMBDA(std::size_t i, U64 & sum) {
    for (const U64 value : view[queries(i)]) sum += value;
  };
  U64 total = 0;
  comparison.figure("sum_in_kernel_ms", steady_ms([&] {
                      Kokkos::parallel_reduce(Range(0, distinct), add_row, total);
                    }));
  comparison.require(total == size * (size - 1) / 2, "the sum of all rows");
}

enum class Skew { uniform, all_equal, zipf, strided, nans };

Kokkos::View<double*> skewed_keys(std::size_t size, Skew skew) {
  if (skew == Skew::zipf) return zipf_keys<double>(size);
  return tabulate<double>(
      size, KOKKOS_LAMBDA(std::size_t i) {
        const double uniform = fraction(i);
        switch (skew) {
          case Skew::all_equal: return 1.0;
          case Skew::strided: return detail::bit_cast<double>(U64{i} << 32);
          case Skew::nans: return i % 100 == 0 ? detail::bit_cast<double>(~U64{i}) : uniform;
          default: return uniform;
        }
      });
}

struct SkewTimes {
  double group, keep_last, combine, insert_or_update;
};

SkewTimes time_skew(Comparison& comparison, std::size_t size, Skew skew) {
  const auto keys = skewed_keys(size, skew);
  const auto values = positions<U64>(size);
  Workspace workspace;
  Dict<double, U64> dict;
  Map<double, U64> map;
  const auto time_rule = [&](const auto& rule) {
    return steady_ms([&] { map = make_map("map", keys, values, rule, &workspace); },
                     [&] { map = {}; });
  };
  SkewTimes times{time_grouping(dict, keys, values, &workspace), time_rule(keep_last),
                  time_rule(combine(Plus())), 0};
  comparison.require(is_grouped(dict, keys) && map.size() == dict.size(), "the rows");

  ConcurrentMap<double, U64> sums("sums", size);
  const auto view = sums.modify_device();
  const auto add = KOKKOS_LAMBDA(std::size_t i) { view.insert_or_update(keys(i), i, Plus()); };
  times.insert_or_update =
      steady_ms([&] { Kokkos::parallel_for(Range(0, size), add); }, [&] { sums.clear(); });
  const auto combined = map.view_device();
  const auto updated = sums.view_device();
  const auto agree = KOKKOS_LAMBDA(std::size_t i) {
    return *combined.find(keys(i)) == *updated.find(keys(i));
  };
  comparison.require(all_of(size, agree), "the sums");
  return times;
}

/// Each time, and each as a multiple of the time for uniform keys.
void compare_skew(Comparison& comparison, Skew skew) {
  static const SkewTimes uniform = time_skew(comparison, full_size(), Skew::uniform);
  const SkewTimes times =
      skew == Skew::uniform ? uniform : time_skew(comparison, full_size(), skew);
  comparison.theca(times.group);
  for (const auto& [name, member] : {std::pair{"group", &SkewTimes::group},
                                     {"keep_last", &SkewTimes::keep_last},
                                     {"combine", &SkewTimes::combine},
                                     {"update", &SkewTimes::insert_or_update}}) {
    comparison.figure(name + std::string("_ms"), times.*member);
    comparison.figure(name + std::string("_x"), times.*member / uniform.*member);
  }
}

const bool groups_registered = [] {
  for (const std::size_t row : {1, 8, 100, 10'000}) {
    const std::string rows = "/rows_of_" + std::to_string(row);
    add("dict/group/u64" + rows, [=](Comparison& c) { group<U64>(c, full_size(), row); });
    if (row <= 100)
      add("dict/find/u64" + rows, [=](Comparison& c) { look_up_rows(c, full_size(), row); });
  }
  add("dict/group/u32/rows_of_8", [](Comparison& c) { group<U32>(c, full_size(), 8); });
  for (std::size_t power = 3, size = 1000; power <= 7; power += 2, size *= 100)
    add("dict/group/1e" + std::to_string(power) + "/rows_of_8",
        [=](Comparison& c) { group<U64>(c, scaled(size), 8); });
  for (const auto& [name, skew] : {std::pair{"uniform", Skew::uniform},
                                   {"all_equal", Skew::all_equal},
                                   {"zipf", Skew::zipf},
                                   {"strided", Skew::strided},
                                   {"nans", Skew::nans}})
    add(std::string("skew/") + name, [skew = skew](Comparison& c) { compare_skew(c, skew); });
  return true;
}();

}  // namespace theca::perf::keyed
