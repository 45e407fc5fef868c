// Building rows of floats. Theca's time is with a Workspace and the baseline's into arrays that
// exist; `alloc_ms` and `vs_plain_alloc` have both allocate their results.
#include <algorithm>
#include <cstdlib>

#include "ragged/shapes.hpp"

namespace theca::perf::ragged::building {

struct Value {
  KOKKOS_FUNCTION float operator()(std::size_t row, std::size_t position) const {
    return static_cast<float>(static_cast<unsigned>(row + position));
  }
};

struct EmitRow {
  Shape shape;
  KOKKOS_FUNCTION void operator()(std::size_t row, Emitter<float>& emit) const {
    for (std::size_t j = 0, length = shape(row); j < length; ++j) emit(Value()(row, j));
  }
};

/// The usual two passes: a scan, then a thread for each row.
struct Plain {
  Kokkos::View<std::size_t*> offsets;
  Kokkos::View<float*> values;

  template <class SizeOf>
  void size_rows(std::size_t rows, const SizeOf& size_of) {
    if (offsets.size() == 0) offsets = uninitialized<std::size_t>(rows + 1);
    const std::size_t total = plain_scan(offsets, size_of);
    if (values.size() == 0) values = uninitialized<float>(total);
  }

  void build(const Shape& shape) {
    size_rows(shape.rows, shape);
    const Plain plain = *this;
    Kokkos::parallel_for(
        "perf::fill", Range(0, shape.rows), KOKKOS_LAMBDA(std::size_t row) {
          float* const to = &plain.values(plain.offsets(row));
          for (std::size_t j = 0, length = shape(row); j < length; ++j) to[j] = Value()(row, j);
        });
  }
};

/// The most bytes that Kokkos holds during `call`, above what it held before.
template <class F>
double peak_bytes(const F& call) {
  namespace tools = Kokkos::Tools::Experimental;
  using Kokkos::Tools::SpaceHandle;
  static std::int64_t held, peak;
  held = peak = 0;
  const auto before = tools::get_callbacks();
  tools::set_allocate_data_callback([](SpaceHandle, const char*, const void*, std::uint64_t bytes) {
    peak = std::max(peak, held += static_cast<std::int64_t>(bytes));
  });
  tools::set_deallocate_data_callback(
      [](SpaceHandle, const char*, const void*, std::uint64_t bytes) {
        held -= static_cast<std::int64_t>(bytes);
      });
  call();
  tools::set_callbacks(before);
  return static_cast<double>(peak);
}

/// Times `build(workspace)` and `build_plainly(plain)`, each with and without allocation.
void compare(Comparison& comparison, const Shape& shape,
             const std::function<Ragged<float>(Workspace*)>& build,
             const std::function<void(Plain&)>& build_plainly) {
  Ragged<float> result;
  const auto drop = [&] { result = {}; };
  Workspace workspace;
  comparison.theca(median_ms([&] { result = build(&workspace); }, 9, drop));
  workspace.clear();
  const double allocating = median_ms([&] { result = build(nullptr); }, 9, drop);
  comparison.figure("alloc_ms", allocating);
  drop();
  const double peak = peak_bytes([&] { result = build(nullptr); });
  const std::size_t bytes =
      result.value_count() * sizeof(float) + (shape.rows + 1) * sizeof(std::size_t);
  comparison.figure("peak_over_result", peak / static_cast<double>(bytes));

  Plain plain;
  const int runs = baseline_runs(shape);
  comparison.baseline("plain", median_ms([&] { build_plainly(plain); }, runs));
  comparison.figure(
      "vs_plain_alloc",
      median_ms([&] { build_plainly(plain); }, runs, [&] { plain = {}; }) / allocating);
  comparison.require(are_equal(result.offsets(), plain.offsets), "offsets");
  comparison.require(are_equal(result.values(), plain.values), "values");
}

void by_element(Comparison& comparison, Shape shape) {
  compare(
      comparison, shape,
      [&](Workspace* workspace) {
        return make_ragged<float>("rows", shape.rows, shape, Value(), workspace);
      },
      [&](Plain& plain) { plain.build(shape); });
}

void by_emitter(Comparison& comparison, Shape shape) {
  compare(
      comparison, shape,
      [&](Workspace* workspace) {
        return make_ragged<float>("rows", shape.rows, EmitRow{shape}, workspace);
      },
      [&](Plain& plain) { plain.build(shape); });
}

/// The plain way with one pass: pad every row to the longest, then scan and compact.
void pad_and_compact(Plain& plain, const Shape& shape, const Kokkos::View<float**>& padded,
                     const Kokkos::View<unsigned*>& counts) {
  Kokkos::parallel_for(
      "perf::pad", Range(0, shape.rows), KOKKOS_LAMBDA(std::size_t row) {
        counts(row) = shape(row);
        for (std::size_t j = 0, length = shape(row); j < length; ++j)
          padded(row, j) = Value()(row, j);
      });
  plain.size_rows(
      shape.rows, KOKKOS_LAMBDA(std::size_t row) { return counts(row); });
  Kokkos::parallel_for(
      "perf::compact", Range(0, shape.rows), KOKKOS_LAMBDA(std::size_t row) {
        for (unsigned j = 0; j < counts(row); ++j)
          plain.values(plain.offsets(row) + j) = padded(row, j);
      });
}

void single_pass(Comparison& comparison, Shape shape) {
  const std::size_t capacity = plain_scan(uninitialized<std::size_t>(shape.rows + 1), shape);
  const Kokkos::View<float**> padded("perf::padded", shape.rows, shape.most);
  const auto counts = uninitialized<unsigned>(shape.rows);
  compare(
      comparison, shape,
      [&](Workspace* workspace) {
        return make_ragged_once<float>("rows", shape.rows, capacity, EmitRow{shape}, workspace);
      },
      [&](Plain& plain) { pad_and_compact(plain, shape, padded, counts); });
}

/// The plain way with pairs, which leaves each row in any order: count and place with atomics.
void place_pairs(Plain& plain, const Kokkos::View<unsigned*>& row_of,
                 const Kokkos::View<float*>& values, const Kokkos::View<unsigned*>& counts) {
  Kokkos::deep_copy(Kokkos::DefaultExecutionSpace(), counts, 0);
  Kokkos::parallel_for(
      "perf::count", Range(0, row_of.size()),
      KOKKOS_LAMBDA(std::size_t i) { Kokkos::atomic_add(&counts(row_of(i)), 1U); });
  plain.size_rows(
      counts.size(), KOKKOS_LAMBDA(std::size_t row) { return counts(row); });
  Kokkos::parallel_for(
      "perf::place", Range(0, row_of.size()), KOKKOS_LAMBDA(std::size_t i) {
        const unsigned left = Kokkos::atomic_fetch_sub(&counts(row_of(i)), 1U);
        plain.values(plain.offsets(row_of(i) + 1) - left) = values(i);
      });
}

/// Pairs in random rows. All values of a row are the same, so any order within it is right.
void from_pairs(Comparison& comparison, Shape shape) {
  const auto row_of = uninitialized<unsigned>(shape.rows * (shape.most + 1) / 2);
  const auto values = uninitialized<float>(row_of.size());
  const auto counts = uninitialized<unsigned>(shape.rows);
  Kokkos::parallel_for(
      "perf::pairs", Range(0, row_of.size()), KOKKOS_LAMBDA(std::size_t i) {
        row_of(i) = static_cast<unsigned>(scramble(i) * shape.rows >> 32);
        values(i) = Value()(row_of(i), 0);
      });
  compare(
      comparison, shape,
      [&](Workspace* workspace) {
        return make_ragged_from_pairs("rows", shape.rows, row_of, values, workspace);
      },
      [&](Plain& plain) { place_pairs(plain, row_of, values, counts); });
}

/// A thread for each row calls `malloc`.
void in_kernel_malloc(Comparison& comparison, Shape shape) {
#ifdef KOKKOS_ENABLE_CUDA
  cudaDeviceSetLimit(cudaLimitMallocHeapSize, (shape.rows + 100'000) * 512);
#endif
  Ragged<float> result;
  comparison.theca(
      median_ms([&] { result = make_ragged<float>("rows", shape.rows, EmitRow{shape}); }, 15,
                [&] { result = {}; }));
  const auto addresses = uninitialized<std::uintptr_t>(shape.rows);
  const auto allocate = KOKKOS_LAMBDA(std::size_t row) {
    const std::size_t length = shape(row);
    auto* const to = static_cast<float*>(malloc(length * sizeof(float)));
    for (std::size_t j = 0; to && j < length; ++j) to[j] = Value()(row, j);
    addresses(row) = reinterpret_cast<std::uintptr_t>(to);
  };
  const auto rows = result.view_device();
  const auto check_and_free = KOKKOS_LAMBDA(std::size_t row, std::size_t & wrong) {
    auto* const values =
        reinterpret_cast<float*>(addresses(row));  // NOLINT(performance-no-int-to-ptr)
    wrong += !values || values[shape(row) - 1] != rows[row].back();
    free(values);
  };
  std::size_t wrong = 0;
  // The first launch sets up the heap.
  for (const std::size_t count : {std::size_t{1}, shape.rows}) {
    const double ms =
        once_ms([&] { Kokkos::parallel_for("perf::malloc", Range(0, count), allocate); });
    comparison.baseline("malloc", ms);
    Kokkos::parallel_reduce("perf::free", Range(0, count), check_and_free, wrong);
  }
  comparison.require(wrong == 0, "rows from malloc");
}

const bool registered = add_shape("build/malloc", {1'000'000, 32}, in_kernel_malloc) &&
                        add_shape("build/element/short", short_rows, by_element) &&
                        add_shape("build/element/long", long_rows, by_element) &&
                        add_shape("build/element/skewed", skewed_rows, by_element) &&
                        add_shape("build/element/few", few_rows, by_element) &&
                        add_shape("build/emitter/short", short_rows, by_emitter) &&
                        add_shape("build/emitter/hundred", hundred_rows, by_emitter) &&
                        add_shape("build/emitter/medium", medium_rows, by_emitter) &&
                        add_shape("build/emitter/few", few_rows, by_emitter) &&
                        add_shape("build/once/short", short_rows, single_pass) &&
                        add_shape("build/pairs/short", short_rows, from_pairs) &&
                        add_shape("build/pairs/long", long_rows, from_pairs) &&
                        add_shape("build/pairs/few", few_rows, from_pairs);

}  // namespace theca::perf::ragged::building
