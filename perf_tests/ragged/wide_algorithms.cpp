// Every row algorithm beside a thread for each row, by the number of values. Both sides allocate.
#include <algorithm>

#include "ragged/plain.hpp"

namespace theca::perf::ragged::wide_algorithms {

template <class T>
Kokkos::View<T*> sum_plainly(const Ragged<T>& ragged) {
  const auto rows = ragged.view_device();
  auto sums = uninitialized<T>(rows.size());
  Kokkos::parallel_for(
      "sum", Range(0, rows.size()), KOKKOS_LAMBDA(std::size_t row) {
        T sum = 0;
        for (const T value : rows[row]) sum += value;
        sums(row) = sum;
      });
  return sums;
}

template <class T>
void reduce(Comparison& comparison, const Shape& shape) {
  const auto ragged = random_rows<T>(shape, 16);
  Kokkos::View<T*> own, plain;
  comparison.race([&] { own = reduce_rows(ragged); }, [&] { plain = sum_plainly(ragged); });
  comparison.require(are_equal(own, plain), "sums");
}

struct Mix {
  KOKKOS_FUNCTION int operator()(std::size_t row, std::size_t position, int value) const {
    return value ^ static_cast<int>(row + position);
  }
};

struct MixInPlace {
  KOKKOS_FUNCTION void operator()(std::size_t row, std::size_t position, int& value) const {
    value = Mix()(row, position, value);
  }
};

/// `to` may be the values of `ragged`.
void mix_plainly(const Ragged<int>& ragged, int* to) {
  const auto rows = ragged.view_device();
  Kokkos::parallel_for(
      "mix", Range(0, rows.size()), KOKKOS_LAMBDA(std::size_t row) {
        const Span<const int> from = rows[row];
        int* const mixed = to + (from.data() - rows[0].data());
        for (std::size_t j = 0; j < from.size(); ++j) mixed[j] = Mix()(row, j, from[j]);
      });
}

void for_each(Comparison& comparison, const Shape& shape) {
  auto own = random_rows<int>(shape), plain = random_rows<int>(shape);
  int* const values = plain.modify_values().data();
  comparison.race([&] { for_each_value(own, MixInPlace()); }, [&] { mix_plainly(plain, values); });
  comparison.require(are_equal(own.values(), plain.values()), "values");
}

void transform(Comparison& comparison, const Shape& shape) {
  const auto given = random_rows<int>(shape);
  Ragged<int> own;
  Kokkos::View<int*> plain;
  comparison.race(
      [&] { own = transform_values("mixed", given, Mix()); },
      [&] { mix_plainly(given, (plain = uninitialized<int>(given.value_count())).data()); });
  comparison.require(are_equal(own.values(), plain), "values");
}

/// Counts, scans and copies the values at which `keep(row's values, position)`.
template <class Keep>
PlainRows<int> keep_plainly(const Ragged<int>& ragged, const Keep& keep) {
  const auto rows = ragged.view_device();
  const auto counts = uninitialized<unsigned>(rows.size());
  Kokkos::parallel_for(
      "count", Range(0, rows.size()), KOKKOS_LAMBDA(std::size_t row) {
        const Span<const int> from = rows[row];
        unsigned count = 0;
        for (std::size_t j = 0; j < from.size(); ++j) count += keep(from, j);
        counts(row) = count;
      });
  PlainRows<int> plain;
  plain.size_rows_from(counts);
  Kokkos::parallel_for(
      "move", Range(0, rows.size()), KOKKOS_LAMBDA(std::size_t row) {
        const Span<const int> from = rows[row];
        for (std::size_t j = 0, to = plain.offsets(row); j < from.size(); ++j)
          if (keep(from, j)) plain.values(to++) = from[j];
      });
  return plain;
}

struct Unique {
  KOKKOS_FUNCTION bool operator()(Span<const int> row, std::size_t j) const {
    return j == 0 || row[j] != row[j - 1];
  }
  static void apply(Ragged<int>& ragged) { unique_rows(ragged); }
};

struct Odd {
  KOKKOS_FUNCTION bool operator()(int value) const { return value % 2 != 0; }
  KOKKOS_FUNCTION bool operator()(Span<const int> row, std::size_t j) const {
    return (*this)(row[j]);
  }
  static void apply(Ragged<int>& ragged) { filter_rows(ragged, Odd()); }
};

/// About half of the values stay.
template <class Keep>
void drop_values(Comparison& comparison, const Shape& shape) {
  Ragged<int> own;
  PlainRows<int> plain;
  std::size_t turn = 0;
  comparison.race([&] { Keep::apply(own); }, [&] { plain = keep_plainly(own, Keep()); },
                  [&] { own = random_rows<int>(shape, 2, ++turn); });
  comparison.require(keep_plainly(random_rows<int>(shape, 2, turn), Keep()).matches(own), "rows");
}

/// A Shell sort, which is an insertion sort on short rows. Any `values` move with their keys.
template <class Key, class Value>
KOKKOS_FUNCTION void shell_sort(Span<Key> keys, Value* values) {
  std::size_t gap = 1;
  while (gap < keys.size() / 9) gap = 3 * gap + 1;
  for (; gap > 0; gap /= 3)
    for (std::size_t i = gap; i < keys.size(); ++i) {
      const Key key = keys[i];
      const Value value = values ? values[i] : Value();
      std::size_t j = i;
      for (; j >= gap && key < keys[j - gap]; j -= gap) {
        keys[j] = keys[j - gap];
        if (values) values[j] = values[j - gap];
      }
      keys[j] = key;
      if (values) values[j] = value;
    }
}

/// `std::sort` where it can be used.
template <class T>
void sort_plainly(Ragged<T>& ragged) {
  const auto rows = ragged.modify_device();
  Kokkos::parallel_for(
      "sort", Range(0, rows.size()), KOKKOS_LAMBDA(std::size_t row) {
#if THECA_GPU_PASS
        shell_sort(rows[row], static_cast<int*>(nullptr));
#else
        std::sort(rows[row].begin(), rows[row].end());
#endif
      });
}

/// An item of 24 bytes.
struct Particle {
  Particle() = default;
  KOKKOS_FUNCTION explicit Particle(std::uint32_t number)
      : energy(number), x(2 * energy), y(3 * energy) {}
  KOKKOS_FUNCTION bool operator<(const Particle& other) const { return energy < other.energy; }
  KOKKOS_FUNCTION bool operator!=(const Particle& other) const {
    return energy != other.energy || x != other.x || y != other.y;
  }
  double energy, x, y;
};

template <class T>
void sort(Comparison& comparison, const Shape& shape) {
  Ragged<T> own;
  std::size_t turn = 0;
  comparison.race([&] { sort_rows(own); }, [&] { sort_plainly(own); },
                  [&] { own = random_rows<T>(shape, any_value, ++turn); });
  auto plain = random_rows<T>(shape, any_value, turn);
  sort_plainly(plain);
  comparison.require(are_equal(own.values(), plain.values()), "rows");
}

void sort_by_key_plainly(Ragged<int>& keys, Ragged<double>& values) {
  const auto key_rows = keys.modify_device();
  const auto value_rows = values.modify_device();
  Kokkos::parallel_for(
      "sort", Range(0, keys.size()),
      KOKKOS_LAMBDA(std::size_t row) { shell_sort(key_rows[row], value_rows[row].data()); });
}

/// Each value equals its key, and the two share their offsets.
void sort_by_key(Comparison& comparison, const Shape& shape) {
  Ragged<int> keys;
  Ragged<double> values;
  std::size_t turn = 0;
  comparison.race([&] { sort_rows_by_key(keys, values); },
                  [&] { sort_by_key_plainly(keys, values); },
                  [&] {
                    keys = random_rows<int>(shape, any_value, ++turn);
                    values = transform_values("values", keys, Convert<double>());
                  });
  auto sorted = random_rows<int>(shape, any_value, turn);
  sort_plainly(sorted);
  comparison.require(
      are_equal(keys.values(), sorted.values()) && are_equal(values.values(), sorted.values()),
      "rows");
}

/// Half of the values are in one row.
void reduce_skewed(Comparison& comparison, const Shape& shape) {
  reduce<int>(comparison, {shape.rows / 2, shape.most, shape.rows * shape.most / 4});
}

const bool registered =
    sweep("reduce", 3, reduce<double>) && sweep("reduce", 40, reduce<int>) &&
    sweep("reduce", 300, reduce<double>) && sweep("reduce", 40'000, reduce<int>) &&
    sweep("reduce_with_one_giant_row", 40, reduce_skewed) && sweep("for_each", 3, for_each) &&
    sweep("for_each", 10, for_each) && sweep("for_each", 40, for_each) &&
    sweep("transform", 300, transform) && sweep("unique", 3, drop_values<Unique>) &&
    sweep("unique", 40, drop_values<Unique>) && sweep("filter", 300, drop_values<Odd>) &&
    sweep("sort_int", 3, sort<int>) && sweep("sort_int", 12, sort<int>) &&
    sweep("sort_int", 40, sort<int>) && sweep("sort_double", 2000, sort<double>) &&
    sweep("sort_24_bytes", 40, sort<Particle>) && sweep("sort_by_key", 40, sort_by_key);

}  // namespace theca::perf::ragged::wide_algorithms
