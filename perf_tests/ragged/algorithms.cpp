// Row algorithms beside the plain way, a thread for each row. Neither side allocates.
#include "ragged/shapes.hpp"

namespace theca::perf::ragged::algorithms {

void reduce(Comparison& comparison, Shape shape) {
  const auto ragged = random_rows(shape, 64);
  Workspace workspace;
  Kokkos::View<int*, DefaultDevice> sums;
  comparison.theca(median_ms([&] { sums = reduce_rows(ragged, 0, Plus(), Identity(), &workspace); },
                             9, [&] { sums = {}; }));
  const auto rows = ragged.view_device();
  const auto plain = uninitialized<int>(shape.rows);
  const auto sum_row = KOKKOS_LAMBDA(std::size_t row) {
    int sum = 0;
    for (const int value : rows[row]) sum += value;
    plain(row) = sum;
  };
  comparison.baseline(
      "plain", median_ms([&] { Kokkos::parallel_for("perf::sum", Range(0, shape.rows), sum_row); },
                         baseline_runs(shape)));
  comparison.require(are_equal(sums, plain), "sums");
}

void for_each(Comparison& comparison, Shape shape) {
  auto ragged = random_rows(shape, 64), plain = random_rows(shape, 64);
  const int runs = baseline_runs(shape);
  const auto add = KOKKOS_LAMBDA(std::size_t row, std::size_t position, int& value) {
    value ^= static_cast<int>(row + position);
  };
  // The timed calls cancel in pairs, so one more of each gives results to compare.
  comparison.theca(median_ms([&] { for_each_value(ragged, add); }, 9));
  const auto rows = plain.modify_device();
  const auto add_row = KOKKOS_LAMBDA(std::size_t row) {
    const Span<int> values = rows[row];
    for (std::size_t j = 0; j < values.size(); ++j) add(row, j, values[j]);
  };
  const auto run_plainly = [&] {
    Kokkos::parallel_for("perf::add", Range(0, shape.rows), add_row);
  };
  comparison.baseline("plain", median_ms(run_plainly, runs));
  for_each_value(ragged, add);
  run_plainly();
  comparison.require(are_equal(ragged.values(), plain.values()), "values");
}

/// About half of the values stay.
void unique(Comparison& comparison, Shape shape) {
  const auto given = random_rows(shape, 2);
  Workspace workspace;
  Ragged<int> ragged;
  const auto copy = [&] { ragged = transform_values("copy", given, Identity()); };
  // The Ragged would free its old values within the timed call, which the baseline does not do.
  Kokkos::View<const int*> old;
  comparison.theca(median_ms([&] { unique_rows(ragged, Equal(), &workspace); }, 9,
                             [&] {
                               copy();
                               old = ragged.values();
                             }));

  const auto rows = given.view_device();
  const auto counts = uninitialized<unsigned>(shape.rows);
  const auto offsets = uninitialized<std::size_t>(shape.rows + 1);
  const auto values = uninitialized<int>(ragged.value_count());
  const auto count_row = KOKKOS_LAMBDA(std::size_t row) {
    const Span<const int> from = rows[row];
    unsigned count = 0;
    for (std::size_t j = 0; j < from.size(); ++j) count += j == 0 || from[j] != from[j - 1];
    counts(row) = count;
  };
  const auto size_of = KOKKOS_LAMBDA(std::size_t row) { return counts(row); };
  const auto move_row = KOKKOS_LAMBDA(std::size_t row) {
    const Span<const int> from = rows[row];
    std::size_t to = offsets(row);
    for (std::size_t j = 0; j < from.size(); ++j)
      if (j == 0 || from[j] != from[j - 1]) values(to++) = from[j];
  };
  const auto run_plainly = [&] {
    Kokkos::parallel_for("perf::count", Range(0, shape.rows), count_row);
    if (plain_scan(offsets, size_of) == values.size())
      Kokkos::parallel_for("perf::move", Range(0, shape.rows), move_row);
  };
  comparison.baseline("plain", median_ms(run_plainly, baseline_runs(shape)));
  comparison.require(are_equal(ragged.offsets(), offsets) && are_equal(ragged.values(), values),
                     "rows");
}

bool add_shapes(const std::string& name, void (*run)(Comparison&, Shape)) {
  return add_shape(name + "/short", short_rows, run) &&
         add_shape(name + "/hundred", hundred_rows, run) &&
         add_shape(name + "/long", long_rows, run) &&
         add_shape(name + "/skewed", skewed_rows, run) && add_shape(name + "/few", few_rows, run);
}

const bool registered = add_shapes("reduce", reduce) && add_shapes("for_each", for_each) &&
                        add_shapes("unique", unique);

}  // namespace theca::perf::ragged::algorithms
