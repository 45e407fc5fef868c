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

/// With making the arena, and checking that it did not overflow.
DeviceObject<Rows> build(std::size_t count) {
  auto built = make_on_device<Rows>(100 * count + 4096, count);
  const auto device = built.modify_device();
  const Arena arena = built.arena();
  Kokkos::parallel_for(
      "perf::arena", count, KOKKOS_LAMBDA(std::size_t i) {
        device->rows[i].fill(arena.allocate<float>(length_of(i)).data(), length_of(i));
      });
  static_cast<void>(built.view_device());
  return built;
}

/// The plain way: the same rows from a View, through an atomic counter of its own.
struct Pool {
  Kokkos::View<Row*> rows;
  Kokkos::View<float*> values;
  std::size_t used = 0;
};

Pool build_plainly(std::size_t count) {
  Pool pool{uninitialized<Row>(count), Kokkos::View<float*>("perf::pool", 21 * count + 1024)};
  const Kokkos::View<std::size_t> used("perf::used");
  Kokkos::parallel_for(
      "perf::pool", count, KOKKOS_LAMBDA(std::size_t i) {
        const std::size_t start = Kokkos::atomic_fetch_add(&used(), std::size_t(length_of(i)));
        pool.rows(i).fill(&pool.values(start), length_of(i));
      });
  Kokkos::deep_copy(pool.used, used);
  return pool;
}

/// A new copy on the host, with its pointers moved.
void to_host(const Pool& pool) {
  const auto copy = [](const auto& view, std::size_t size) {
    using Host = Kokkos::View<decltype(view.data()), Kokkos::HostSpace>;
    Host host(Kokkos::view_alloc(Kokkos::WithoutInitializing, "perf::host"), size);
    Kokkos::deep_copy(host, Kokkos::subview(view, std::pair<std::size_t, std::size_t>(0, size)));
    return host;
  };
  const auto rows = copy(pool.rows, pool.rows.size());
  const auto values = copy(pool.values, pool.used);
  for (std::size_t i = 0; i < rows.size(); ++i)
    rows(i).values = values.data() + (rows(i).values - pool.values.data());
}

void check(Comparison& comparison, DeviceObject<Rows> built, std::size_t count) {
  built.sync_host();
  const auto host = built.view_host();
  bool right = true;
  for (std::size_t i = 0; i < count; ++i)
    right &= host->rows[i].size == length_of(i) && host->rows[i].values[length_of(i) - 1] == 1;
  comparison.require(right, "the rows on the host");
}

void allocations(Comparison& comparison) {
  const std::size_t count = scaled(1'000'000);
  DeviceObject<Rows> built;
  comparison.theca(median_ms([&] { built = build(count); }, 5, [&] { built = {}; }));
  check(comparison, built, count);
  comparison.baseline("malloc", malloc_ms(count));
}

void wide_build(Comparison& comparison, std::size_t values) {
  comparison.race([&] { build(values / 16); }, [&] { build_plainly(values / 16); });
  check(comparison, build(values / 16), values / 16);
}

void wide_sync(Comparison& comparison, std::size_t values) {
  DeviceObject<Rows> built = build(values / 16);
  const Pool pool = build_plainly(values / 16);
  comparison.race([&] { built.sync_host(); }, [&] { to_host(pool); });
  check(comparison, built, values / 16);
}

const bool registered = add("arena_allocations", allocations) &&
                        add_sweep("make_on_device/rows", wide_build) &&
                        add_sweep("sync_host/device_object", wide_sync);

}  // namespace theca::perf::arena
