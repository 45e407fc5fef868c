// Sorting rows of random 30-bit integers beside CUB's segmented sort and Kokkos Kernels' row sort.
// Theca's time is with a Workspace, and CUB's with its output and workspace allocated beforehand.
// Kokkos Kernels allocates what it needs, so it is compared with `alloc_ms`, where Theca does too.
#ifdef THECA_ENABLE_KOKKOS_KERNELS
#if __has_include(<KokkosSparse_SortCrs.hpp>)
#include <KokkosSparse_SortCrs.hpp>
#else
#include <KokkosKernels_SparseUtils.hpp>
#endif
#endif

#include "ragged/shapes.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include <cub/device/device_segmented_sort.cuh>
#endif

namespace theca::perf::ragged::sorting {

/// The rows that a peer sorts, with the 32-bit offsets that it is fastest with.
struct PeerRows {
  Kokkos::View<const int*> given;
  Kokkos::View<int*> offsets, keys;

  explicit PeerRows(const Ragged<int>& ragged)
      : given(ragged.values()),
        offsets(uninitialized<int>(ragged.size() + 1)),
        keys(uninitialized<int>(ragged.value_count())) {
    Kokkos::deep_copy(offsets, ragged.offsets());
  }
  void restore() const { Kokkos::deep_copy(keys, given); }
};

#ifdef KOKKOS_ENABLE_CUDA
/// With two buffers to choose from, which is its fastest form.
double cub_ms(const PeerRows& rows, int runs) {
  const auto other = uninitialized<int>(rows.keys.size());
  cub::DoubleBuffer<int> buffers;
  std::size_t bytes = 0;
  const auto sort = [&](void* workspace) {
    buffers = {rows.keys.data(), other.data()};
    cub::DeviceSegmentedSort::SortKeys(workspace, bytes, buffers, rows.keys.size(),
                                       rows.offsets.size() - 1, rows.offsets.data(),
                                       rows.offsets.data() + 1, Kokkos::Cuda().cuda_stream());
  };
  sort(nullptr);
  const auto workspace = uninitialized<char>(bytes);
  const double ms = median_ms([&] { sort(workspace.data()); }, runs, [&] { rows.restore(); });
  if (buffers.Current() == other.data()) Kokkos::deep_copy(rows.keys, other);
  return ms;
}
#endif

#ifdef THECA_ENABLE_KOKKOS_KERNELS
void sort_with_kokkos_kernels(const PeerRows& rows) {
#if __has_include(<KokkosSparse_SortCrs.hpp>)
  KokkosSparse::sort_crs_graph(Kokkos::DefaultExecutionSpace(), rows.offsets, rows.keys);
#else
  KokkosKernels::Impl::sort_crs_graph<Kokkos::DefaultExecutionSpace>(rows.offsets, rows.keys);
#endif
}
#endif

/// Whether the rows go up and have the sums of the given ones.
bool is_sorted(const Ragged<int>& sorted, const Ragged<int>& given) {
  const auto rows = sorted.view_device();
  const auto goes_down = KOKKOS_LAMBDA(std::size_t row, std::size_t position, int value) {
    const bool wrong = position > 0 && rows[row][position - 1] > value;
    return wrong ? std::size_t{1} << 60 : static_cast<std::size_t>(value);
  };
  return are_equal(reduce_rows(sorted, std::size_t{0}, Plus(), goes_down),
                   reduce_rows(given, std::size_t{0}));
}

void sort(Comparison& comparison, Shape shape) {
  const auto given = random_rows<int>(shape);
  auto ragged = random_rows<int>(shape);
  const auto restore = [&] { Kokkos::deep_copy(ragged.modify_values(), given.values()); };
  Workspace workspace;
  comparison.theca(median_ms([&] { sort_rows(ragged, Less(), &workspace); }, 7, restore));
  workspace.clear();
  const double allocating = median_ms([&] { sort_rows(ragged); }, 7, restore);
  comparison.figure("alloc_ms", allocating);
  comparison.require(is_sorted(ragged, given), "Theca's rows");

  [[maybe_unused]] const PeerRows rows(given);
#ifdef KOKKOS_ENABLE_CUDA
  comparison.baseline("cub", cub_ms(rows, baseline_runs(shape)));
  comparison.require(are_equal(rows.keys, ragged.values()), "CUB's rows");
#endif
#ifdef THECA_ENABLE_KOKKOS_KERNELS
  const double ms = median_ms([&] { sort_with_kokkos_kernels(rows); }, 3, [&] { rows.restore(); });
  comparison.figure("kernels_ms", ms);
  comparison.figure("vs_kernels", ms / allocating);
  comparison.require(are_equal(rows.keys, ragged.values()), "Kokkos Kernels' rows");
#endif
}

bool add_rows(std::size_t rows, std::uint32_t most) {
  return add_shape(detail::text("sort/", rows, "_rows_up_to_", most), {rows, most}, sort);
}

const bool registered = add_rows(1000, 32) && add_rows(20'000'000, 4) && add_rows(10'000'000, 32) &&
                        add_rows(1'000'000, 200) && add_rows(200'000, 1000) &&
                        add_rows(30'000, 6000) && add_rows(5000, 40'000) &&
                        add_rows(500, 400'000) &&
                        add_shape("sort/one_giant_row", {1'000'000, 32, 10'000'000}, sort);

}  // namespace theca::perf::ragged::sorting
