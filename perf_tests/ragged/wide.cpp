// Every builder beside the plain Kokkos way, by the number of values. Both sides allocate.
#include <vector>

#include "ragged/plain.hpp"

namespace theca::perf::ragged::wide_builders {

template <class T>
PlainRows<T> build_plainly(const Shape& shape) {
  return PlainRows<T>().build(shape.rows, shape, RowPlusPosition<T>());
}

template <class T>
void by_element(Comparison& comparison, const Shape& shape) {
  race_builds(
      comparison, [&] { return make_ragged<T>("rows", shape.rows, shape, RowPlusPosition<T>()); },
      [&] { return build_plainly<T>(shape); });
}

template <class T>
void by_emitter(Comparison& comparison, const Shape& shape) {
  race_builds(
      comparison, [&] { return make_ragged<T>("rows", shape.rows, EmitShape<T>{shape}); },
      [&] { return build_plainly<T>(shape); });
}

/// Each row holds four rows of the shape. The plain way knows that, and so scans only once.
struct EmitFours {
  EmitShape<int> inner;
  KOKKOS_FUNCTION void operator()(std::size_t row, Emitter<Ragged<int>>& emit) const {
    for (std::size_t k = 0; k < 4; ++k) inner(4 * row + k, emit.row());
  }
};

struct Constant {
  std::size_t value;
  KOKKOS_FUNCTION std::size_t operator()(std::size_t) const { return value; }
};

void nested(Comparison& comparison, const Shape& given) {
  const Shape shape{given.rows / 4 * 4, given.most};
  Ragged<Ragged<int>> built;
  PlainRows<int> inner;
  Kokkos::View<std::size_t*> outer;
  comparison.race(
      [&] { built = make_ragged<Ragged<int>>("rows", shape.rows / 4, EmitFours{{shape}}); },
      [&] {
        plain_scan(outer = uninitialized<std::size_t>(shape.rows / 4 + 1), Constant{4});
        inner = build_plainly<int>(shape);
      });
  comparison.require(are_equal(built.offsets(0), outer) &&
                         are_equal(built.offsets(1), inner.offsets) &&
                         are_equal(built.values(), inner.values),
                     "rows");
}

/// Rows that are padded to one length, and how much of each is in use.
struct Padded {
  Kokkos::View<float**> values;
  Kokkos::View<unsigned*> counts;

  Padded(std::size_t rows, std::size_t length)
      : values(Kokkos::view_alloc(Kokkos::WithoutInitializing, "padded"), rows, length),
        counts("counts", rows) {}

  KOKKOS_FUNCTION std::size_t operator()(std::size_t row) const { return counts(row); }
  KOKKOS_FUNCTION float operator()(std::size_t row, std::size_t j) const { return values(row, j); }
  PlainRows<float> compact() const { return PlainRows<float>().build(counts.size(), *this, *this); }
};

PlainRows<float> pad_and_compact(const Shape& shape) {
  const Padded padded(shape.rows, shape.most);
  Kokkos::parallel_for(
      "pad", Range(0, shape.rows), KOKKOS_LAMBDA(std::size_t row) {
        const std::size_t length = padded.counts(row) = shape(row);
        for (std::size_t j = 0; j < length; ++j)
          padded.values(row, j) = RowPlusPosition<float>()(row, j);
      });
  return padded.compact();
}

void single_pass(Comparison& comparison, const Shape& shape) {
  const std::size_t capacity = plain_scan(uninitialized<std::size_t>(shape.rows + 1), shape);
  race_builds(
      comparison,
      [&] {
        return make_ragged_once<float>("rows", shape.rows, capacity, EmitShape<float>{shape});
      },
      [&] { return pad_and_compact(shape); });
}

/// Pairs in random rows. All values of a row are the same, so any order within it is right.
struct RandomPairs {
  std::size_t rows;
  Kokkos::View<unsigned*> row_of;
  Kokkos::View<float*> values;

  explicit RandomPairs(const Shape& shape)
      : rows(shape.rows),
        row_of(uninitialized<unsigned>(shape.rows * (shape.most + 1) / 2)),
        values(uninitialized<float>(row_of.size())) {
    Kokkos::parallel_for("pairs", Range(0, row_of.size()), *this);
  }

  KOKKOS_FUNCTION void operator()(std::size_t i) const {
    row_of(i) = static_cast<unsigned>(scramble(i) * rows >> 32);
    values(i) = static_cast<float>(row_of(i));
  }
};

/// Counts and places with atomics, which leaves each row in any order.
PlainRows<float> place_pairs(const RandomPairs& pairs) {
  const Kokkos::View<unsigned*> counts("counts", pairs.rows);
  const Range each(0, pairs.row_of.size());
  Kokkos::parallel_for(
      "count", each,
      KOKKOS_LAMBDA(std::size_t i) { Kokkos::atomic_add(&counts(pairs.row_of(i)), 1U); });
  PlainRows<float> plain;
  plain.size_rows_from(counts);
  Kokkos::parallel_for(
      "place", each, KOKKOS_LAMBDA(std::size_t i) {
        const unsigned row = pairs.row_of(i), left = Kokkos::atomic_fetch_sub(&counts(row), 1U);
        plain.values(plain.offsets(row + 1) - left) = pairs.values(i);
      });
  return plain;
}

void from_pairs(Comparison& comparison, const Shape& shape) {
  const RandomPairs pairs(shape);
  race_builds(
      comparison,
      [&] { return make_ragged_from_pairs("rows", pairs.rows, pairs.row_of, pairs.values); },
      [&] { return place_pairs(pairs); });
}

Ragged<float> append(const RandomPairs& pairs, std::size_t capacity) {
  const Appender<float> appender("rows", pairs.rows, capacity);
  const auto to = appender.view_device();
  Kokkos::parallel_for(
      "append", Range(0, pairs.row_of.size()),
      KOKKOS_LAMBDA(std::size_t i) { to.append(pairs.row_of(i), pairs.values(i)); });
  return appender.compact();
}

PlainRows<float> append_plainly(const RandomPairs& pairs, std::size_t capacity) {
  const Padded padded(pairs.rows, capacity);
  Kokkos::parallel_for(
      "append", Range(0, pairs.row_of.size()), KOKKOS_LAMBDA(std::size_t i) {
        const unsigned row = pairs.row_of(i), j = Kokkos::atomic_fetch_add(&padded.counts(row), 1U);
        if (j < capacity) padded.values(row, j) = pairs.values(i);
      });
  return padded.compact();
}

void appending(Comparison& comparison, const Shape& shape) {
  const RandomPairs pairs(shape);
  const std::size_t capacity = 2 * shape.most;
  race_builds(
      comparison, [&] { return append(pairs, capacity); },
      [&] { return append_plainly(pairs, capacity); });
}

using Vectors = std::vector<std::vector<int>>;

PlainRows<int> flatten(const Vectors& vectors) {
  PlainRows<int> plain{uninitialized<std::size_t>(vectors.size() + 1), {}};
  const auto offsets = Kokkos::create_mirror_view(plain.offsets);
  offsets(0) = 0;
  for (std::size_t row = 0; row < vectors.size(); ++row)
    offsets(row + 1) = offsets(row) + vectors[row].size();
  plain.values = uninitialized<int>(offsets(vectors.size()));
  const auto values = Kokkos::create_mirror_view(plain.values);
  for (std::size_t row = 0; row < vectors.size(); ++row)
    std::copy(vectors[row].begin(), vectors[row].end(), values.data() + offsets(row));
  Kokkos::deep_copy(plain.offsets, offsets);
  Kokkos::deep_copy(plain.values, values);
  return plain;
}

void from_vectors(Comparison& comparison, const Shape& shape) {
  const Vectors vectors = to_vectors(random_rows<int>(shape));
  race_builds(
      comparison, [&] { return make_ragged("rows", vectors); }, [&] { return flatten(vectors); });
}

Vectors unflatten(const Ragged<int>& ragged) {
  const auto offsets = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), ragged.offsets());
  const auto values = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), ragged.values());
  Vectors vectors(ragged.size());
  for (std::size_t row = 0; row < vectors.size(); ++row)
    vectors[row].assign(values.data() + offsets(row), values.data() + offsets(row + 1));
  return vectors;
}

void back_to_vectors(Comparison& comparison, const Shape& shape) {
  Ragged<int> ragged;
  Vectors own, plain;
  comparison.race([&] { own = to_vectors(ragged); }, [&] { plain = unflatten(ragged); },
                  [&] { ragged = random_rows<int>(shape); });
  comparison.require(own == plain, "vectors");
}

std::size_t count_descents(const Kokkos::View<std::size_t*>& offsets) {
  std::size_t descents = 0;
  Kokkos::parallel_reduce(
      "check", Range(1, offsets.size()),
      KOKKOS_LAMBDA(std::size_t i, std::size_t & sum) { sum += offsets(i) < offsets(i - 1); },
      descents);
  return descents;
}

/// The plain way only checks the offsets.
void adopting(Comparison& comparison, const Shape& shape) {
  const auto given = build_plainly<int>(shape);
  race_builds(
      comparison, [&] { return adopt_ragged("rows", given.offsets, given.values); },
      [&] { return count_descents(given.offsets) == 0 ? given : PlainRows<int>(); });
}

/// With 10^8 values, the plain way's random atomics take one thread half a minute.
const std::size_t less_on_serial =
    std::string(Kokkos::DefaultExecutionSpace::name()) == "Serial" ? 10'000'000 : 100'000'000;

const bool registered =
    sweep("value_per_element", 3, by_element<double>) &&
    sweep("value_per_element", 40, by_element<float>) &&
    sweep("value_per_element", 5000, by_element<float>) &&
    sweep("emitter", 3, by_emitter<double>) && sweep("emitter", 40, by_emitter<float>) &&
    sweep("emitter", 1000, by_emitter<float>) && sweep("nested_emitter", 12, nested) &&
    sweep("single_pass", 40, single_pass) && sweep("single_pass", 1000, single_pass) &&
    sweep("from_pairs", 3, from_pairs, less_on_serial) &&
    sweep("from_pairs", 40, from_pairs, less_on_serial) &&
    sweep("from_pairs", 40'000, from_pairs) && sweep("append", 40, appending, less_on_serial) &&
    sweep("from_vectors", 40, from_vectors) && sweep("to_vectors", 40, back_to_vectors) &&
    sweep("adopt", 40, adopting);

}  // namespace theca::perf::ragged::wide_builders
