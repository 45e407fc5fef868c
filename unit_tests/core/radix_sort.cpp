#include <theca/core/radix_sort.hpp>

#include <numeric>
#include <random>

#include "support/test.hpp"

namespace theca::test::radix_sorts {

template <class Key, class Value>
void expect_stable_order(std::size_t count, detail::BitRange bits) {
  std::mt19937_64 random(count);
  std::vector<Key> keys(count);
  for (Key& key : keys) key = static_cast<Key>(random());
  std::vector<Value> order(count);
  std::iota(order.begin(), order.end(), 0);
  const auto key_view = to_view(keys), spare_keys = to_view(keys);
  const auto value_view = to_view(order), spare_values = to_view(order);

  detail::RadixSorter<DefaultDevice> sorter;
  const auto sorted =
      sorter.sort({}, detail::Pairs<Key, Value>{key_view.data(), value_view.data()},
                  detail::Pairs<Key, Value>{spare_keys.data(), spare_values.data()}, count, bits);

  const auto field = [&](Value i) {
    return std::uint64_t{keys[i]} << (64 - bits.end) >> (64 - bits.end + bits.first);
  };
  std::stable_sort(order.begin(), order.end(),
                   [&](Value a, Value b) { return field(a) < field(b); });
  std::vector<Key> ordered_keys(count);
  for (std::size_t i = 0; i < count; ++i) ordered_keys[i] = keys[order[i]];
  EXPECT_EQ(to_vector(Kokkos::View<Value*>(sorted.values, count)), order);
  EXPECT_EQ(to_vector(Kokkos::View<Key*>(sorted.keys, count)), ordered_keys);
}

TEST(RadixSort, IsStableOverAnyBitRange) {
  for (const std::size_t count : {0, 1, 2, 1000, 40001}) {
    expect_stable_order<std::uint32_t, std::uint32_t>(count, {3, 8});
    expect_stable_order<std::uint32_t, std::uint32_t>(count, {0, 23});
    expect_stable_order<std::uint64_t, std::uint64_t>(count, {0, 64});
  }
}

}  // namespace theca::test::radix_sorts
