// Building rows of 1 to 32 floats, beside in-kernel malloc and beside a scan and a thread a row.
#include <cstdlib>

#include "ragged/plain.hpp"

namespace theca::perf::ragged::building {

using Value = RowPlusPosition<float>;
using EmitRow = EmitShape<float>;

/// Neither side allocates: Theca has a Workspace, and the plain way builds into arrays that exist.
void compare(Comparison& comparison, const Shape& shape,
             const std::function<Ragged<float>(Workspace*)>& build) {
  Ragged<float> result;
  Workspace workspace;
  comparison.theca(median_ms([&] { result = build(&workspace); }, 9, [&] { result = {}; }));
  PlainRows<float> plain;
  comparison.baseline("plain", median_ms([&] { plain.build(shape.rows, shape, Value()); }));
  comparison.require(plain.matches(result), "rows");
}

void by_element(Comparison& comparison, Shape shape) {
  compare(comparison, shape, [&](Workspace* workspace) {
    return make_ragged<float>("rows", shape.rows, shape, Value(), workspace);
  });
}

void by_emitter(Comparison& comparison, Shape shape) {
  compare(comparison, shape, [&](Workspace* workspace) {
    return make_ragged<float>("rows", shape.rows, EmitRow{shape}, workspace);
  });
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

const bool registered = add_shape("build/emitter_vs_malloc", {1'000'000, 32}, in_kernel_malloc) &&
                        add_shape("build/value_per_element", {10'000'000, 32}, by_element) &&
                        add_shape("build/emitter", {10'000'000, 32}, by_emitter);

}  // namespace theca::perf::ragged::building
