#pragma once
// Rows of every kind of shape, and the usual ways to compare them.

#include <theca/theca.hpp>

#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

#include "support/test.hpp"

namespace theca::test {

template <class T>
using Vectors = std::vector<std::vector<T>>;
using Lengths = std::vector<std::size_t>;

inline Lengths random_lengths(std::size_t rows, std::size_t least, std::size_t most) {
  std::mt19937_64 random(rows + most);
  Lengths lengths(rows);
  for (std::size_t& length : lengths) length = least + random() % (most - least + 1);
  return lengths;
}

/// Empty, short, medium, long and skewed rows, and lengths around the sizes of the sort's tiles.
inline std::vector<Lengths> shapes() {
  Lengths skewed = random_lengths(1500, 0, 6);
  skewed[700] = 70'000;
  skewed.insert(skewed.begin() + 900, 6000, 0);
  return {{},
          {0, 0, 0},
          {0, 2, 0, 3, 0},
          random_lengths(300, 0, 4),
          random_lengths(2500, 0, 7),
          random_lengths(700, 0, 32),
          random_lengths(70, 20, 300),
          random_lengths(9, 900, 5000),
          {2816, 2817, 0, 3839, 3840, 3841, 1, 5888, 5889, 7680, 7681, 16384, 16385, 32769},
          skewed};
}

/// Values from -spread to spread.
inline Vectors<int> random_rows(const Lengths& lengths, int spread) {
  std::mt19937 random(spread);
  Vectors<int> rows;
  for (const std::size_t length : lengths)
    for (int& value : rows.emplace_back(length))
      value = static_cast<int>(random() % (2U * spread + 1)) - spread;
  return rows;
}

/// So many short rows that each thread of a CPU tries them grouped by length.
inline Lengths many_short_rows() {
  Lengths lengths = random_lengths(40'000, 0, 6);
  for (std::size_t row = 0; row < lengths.size(); row += 700) lengths[row] = 60 + row % 11;
  return lengths;
}

/// Every kind of callback for a builder, each giving the rows of another Ragged.
template <class T>
struct Replay {
  RaggedView<const T> rows;

  KOKKOS_FUNCTION std::size_t operator()(std::size_t row) const { return rows[row].size(); }
  KOKKOS_FUNCTION T operator()(std::size_t row, std::size_t j) const { return rows[row][j]; }
  KOKKOS_FUNCTION void operator()(std::size_t row, Emitter<T>& emit) const {
    for (const T value : rows[row]) emit(value);
  }
  KOKKOS_FUNCTION void operator()(std::size_t row, Emitter<Ragged<T>>& emit) const {
    (*this)(row, emit.row());
  }
};

/// Too large for the sort's registers, aligned beyond a View, and without a default constructor.
struct alignas(128) Awkward {
  KOKKOS_FUNCTION explicit Awkward(int key, int tag = 0) : key(key), tag(tag) {}
  bool operator==(const Awkward&) const = default;
  int key, tag, rest[30] = {};
};

struct ByKey {
  KOKKOS_FUNCTION bool operator()(const Awkward& a, const Awkward& b) const {
    return a.key < b.key;
  }
};

}  // namespace theca::test
