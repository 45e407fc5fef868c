#pragma once
// Keys, values and comparisons with the standard library for the Map and Dict tests.

#include <theca/dict/key.hpp>
#include <theca/dict/kinds.hpp>
#include <theca/dict/lookup.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <numeric>
#include <random>
#include <vector>

#include "support/test.hpp"

namespace theca::test::keyed {

using U32 = std::uint32_t;
using U64 = std::uint64_t;

/// It has seven bytes of padding, and a hash that ignores `tag`.
struct Padded {
  char tag;
  U64 id;

  KOKKOS_FUNCTION U64 hash() const { return hash_of(id); }
  KOKKOS_FUNCTION bool operator==(const Padded& other) const {
    return tag == other.tag && id == other.id;
  }
  bool operator<(const Padded& other) const {
    return id != other.id ? id < other.id : tag < other.tag;
  }
};

/// A value wider than a word, with no default constructor.
struct Wide {
  KOKKOS_FUNCTION Wide(U64 x) : parts{x, 2 * x, 3 * x} {}
  KOKKOS_FUNCTION Wide operator+(const Wide& other) const {
    Wide sum = *this;
    for (int i = 0; i < 3; ++i) sum.parts[i] += other.parts[i];
    return sum;
  }
  bool operator==(const Wide&) const = default;
  U64 parts[3];
};

/// A different key for each number.
template <class K>
KOKKOS_FUNCTION K key_from(U64 number) {
  if constexpr (std::is_same_v<K, Padded>)
    return {static_cast<char>(number % 3), number / 3};
  else
    return static_cast<K>(number);
}

template <class T>
std::vector<T> counting(std::size_t size) {
  std::vector<T> numbers;
  for (std::size_t i = 0; i < size; ++i) numbers.push_back(key_from<T>(i));
  return numbers;
}

/// Keys from one of several distributions, from uniform to all equal.
template <class K>
std::vector<K> random_keys(std::mt19937_64& random, std::size_t size, int shape) {
  std::vector<K> keys;
  for (std::size_t i = 0; i < size; ++i) {
    const U64 draw = random() % (size + 1),
              by_shape[] = {draw,   draw / 8,          draw % 7,
                            5,      size / (draw + 1), draw % 2 == 0 ? 0 : draw,
                            i << 10};
    keys.push_back(key_from<K>(by_shape[shape]));
  }
  return keys;
}
inline constexpr int shapes = 7;

using RowMap = std::map<U32, std::vector<U32>>;

/// {10 i, 10 i + 1, ...}, of length i % 4.
inline std::vector<U32> short_row(U32 i) {
  std::vector<U32> row(i % 4);
  std::iota(row.begin(), row.end(), 10 * i);
  return row;
}

/// Row i is `short_row(i)`.
inline Ragged<U32> short_rows(std::size_t count) {
  return make_ragged<U32>(
      "rows", count, KOKKOS_LAMBDA(std::size_t i) { return i % 4; },
      KOKKOS_LAMBDA(std::size_t i, std::size_t j) { return 10 * i + j; });
}

/// What the host enumerates. A key that comes twice fails the test.
template <AnyMap M>
auto to_std(M map) {
  map.sync_host();
  const auto view = map.view_host();
  std::map<typename M::key_type, typename M::mapped_type> entries;
  std::size_t wrong = 0;
  for (const auto [key, value] : view)
    wrong += !entries.emplace(key, value).second || view.find(key) != &value;
  EXPECT_EQ(wrong, 0U);
  EXPECT_EQ(map.size(), entries.size());
  return entries;
}

template <AnyDict D>
auto to_std(D dict) {
  dict.sync_host();
  const auto view = dict.view_host();
  std::map<typename D::key_type, std::vector<typename D::value_type>> rows;
  std::size_t wrong = 0;
  for (const auto [key, row] : view)
    wrong +=
        !rows.try_emplace(key, row.begin(), row.end()).second || view[key].data() != row.data();
  EXPECT_EQ(wrong, 0U);
  EXPECT_EQ(dict.size(), rows.size());
  return rows;
}

template <class K, class V, class Op>
void add_to(std::map<K, V>& map, const K& key, const V& value, const Op& op) {
  if (auto [at, is_new] = map.emplace(key, value); !is_new) at->second = op(at->second, value);
}

/// The value that a kernel finds, or -1.
template <class View>
double lookup(const View& view, const typename View::key_type& key) {
  return kernel_value(KOKKOS_LAMBDA() {
    const auto* const value = view.find(key);
    return value ? static_cast<double>(*value) : -1.0;
  });
}

/// Whether kernels find each of the keys just if `expected` has it.
template <Keyed C, class Model>
bool contains_the_same(const C& container, const Model& expected,
                       const std::vector<typename C::key_type>& keys) {
  const Kokkos::View<int*> found("found", keys.size());
  contains(container, keys, found);
  const std::vector<int> answers = to_vector(found);
  for (std::size_t i = 0; i < keys.size(); ++i)
    if ((answers[i] != 0) != expected.contains(keys[i])) return false;
  return true;
}

}  // namespace theca::test::keyed
