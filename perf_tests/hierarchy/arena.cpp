// A million arrays of 1 to 32 floats, allocated and filled by as many threads.
#include <theca/hierarchy/device_object.hpp>

#include <cstdlib>

#include "hierarchy/baselines.hpp"

namespace theca::perf::arena {

struct Row {
  KOKKOS_FUNCTION void fill(float* memory, int count) {
    values = memory;
    size = memory ? count : 0;
    for (int i = 0; i < size; ++i) values[i] = 1;
  }
  float* values;
  int size;
  THECA_MEMBERS(theca::array(values, size), size);
};

struct Rows {
  KOKKOS_FUNCTION Rows(const Arena& arena, std::size_t count)
      : size(count), rows(arena.allocate<Row>(count).data()) {}
  std::size_t size;
  Row* rows;
  THECA_MEMBERS(size, theca::array(rows, size));
};

KOKKOS_INLINE_FUNCTION int length_of(std::size_t row) { return 1 + scramble(row) % 32; }

double malloc_ms(std::size_t count) {
#ifdef KOKKOS_ENABLE_CUDA
  if (cudaDeviceSetLimit(cudaLimitMallocHeapSize, 1024 * count + (8 << 20)) != cudaSuccess)
    detail::fail("the device heap cannot be sized once it has been used.");
#endif
  const Kokkos::View<Row*> rows("perf::rows", count);
  const double ms = once_ms([&] {
    Kokkos::parallel_for(
        "perf::malloc", count, KOKKOS_LAMBDA(std::size_t i) {
          rows(i).fill(static_cast<float*>(malloc(length_of(i) * sizeof(float))), length_of(i));
        });
  });
  // A GPU's heap goes with the process.
  if constexpr (detail::host_accessible<DefaultDevice>)
    for (std::size_t i = 0; i < count; ++i) std::free(rows.data()[i].values);
  return ms;
}

/// The time includes making the arena and checking that it did not overflow.
void allocations(Comparison& comparison) {
  const std::size_t count = scaled(1'000'000);
  DeviceObject<Rows> built;
  const auto build = [&] {
    built = make_on_device<Rows>(100 * count + 4096, count);
    const auto device = built.modify_device();
    const Arena arena = built.arena();
    Kokkos::parallel_for(
        "perf::arena", count, KOKKOS_LAMBDA(std::size_t i) {
          device->rows[i].fill(arena.allocate<float>(length_of(i)).data(), length_of(i));
        });
    static_cast<void>(built.view_device());
  };
  comparison.theca(median_ms(build, 5, [&] { built = {}; }));
  comparison.figure("sync_host_ms", once_ms([&] { built.sync_host(); }));
  const auto host = built.view_host();
  bool right = true;
  for (std::size_t i = 0; i < count; ++i)
    right &= host->rows[i].size == length_of(i) && host->rows[i].values[length_of(i) - 1] == 1;
  comparison.require(right, "the rows on the host");
  comparison.baseline("malloc", malloc_ms(count));
}

const bool registered = add("arena_allocations", allocations);

}  // namespace theca::perf::arena
