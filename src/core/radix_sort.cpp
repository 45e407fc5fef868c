// CUB is compiled here, once, so that no user's source file pays for it.

#include <theca/core/error.hpp>
#include <theca/core/radix_sort.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <cub/device/device_radix_sort.cuh>

namespace theca::detail {

template <SortWord Key, SortWord Value>
Pairs<Key, Value> cub_radix_sort(const Kokkos::Cuda& exec, Pairs<Key, Value> pairs,
                                 Pairs<Key, Value> spare, std::size_t count, BitRange bits,
                                 void* workspace, std::size_t& bytes) {
  const ToolsRegion region("theca::radix_sort");
  cub::DoubleBuffer<Key> keys(pairs.keys, spare.keys);
  cub::DoubleBuffer<Value> values(pairs.values, spare.values);
  const cudaError_t status = cub::DeviceRadixSort::SortPairs(
      workspace, bytes, keys, values, count, bits.first, bits.end, exec.cuda_stream());
  if (status != cudaSuccess)
    fail("sorting ", count, " pairs on the GPU failed: ", cudaGetErrorString(status), ".");
  return {keys.Current(), values.Current()};
}

#define THECA_INSTANTIATE_SORT(Key, Value)                                                   \
  template Pairs<Key, Value> cub_radix_sort(const Kokkos::Cuda&, Pairs<Key, Value>,          \
                                            Pairs<Key, Value>, std::size_t, BitRange, void*, \
                                            std::size_t&)
THECA_INSTANTIATE_SORT(std::uint32_t, std::uint32_t);
THECA_INSTANTIATE_SORT(std::uint32_t, std::uint64_t);
THECA_INSTANTIATE_SORT(std::uint64_t, std::uint32_t);
THECA_INSTANTIATE_SORT(std::uint64_t, std::uint64_t);
#undef THECA_INSTANTIATE_SORT

}  // namespace theca::detail
#endif
