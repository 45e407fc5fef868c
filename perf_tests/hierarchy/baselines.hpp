#pragma once
// The ways to bring the hierarchy to the device without Theca.

#include <algorithm>
#include <vector>

#include "hierarchy/reactor.hpp"
#include "support/views.hpp"

namespace theca::perf {

template <class T>
using HostSpan = Kokkos::View<const T*, Kokkos::HostSpace, detail::Unmanaged>;

/// Copies each array by itself, and gives where the top one is. `copy` keeps what it allocates.
template <int level, template <class> class List, class Copy>
Span<const std::byte> copy_each_array(const Level<level, List>& node, const Copy& copy) {
  if constexpr (level == 0) {
    return copy(node.parts.data(), node.parts.size() * sizeof(double));
  } else {
    std::vector<Span<const std::byte>> children;
    for (const auto& part : node.parts) children.push_back(copy_each_array(part, copy));
    return copy(children.data(), children.size() * sizeof children[0]);
  }
}

template <class Node>
double view_per_array_ms(const Node& host) {
  std::vector<Kokkos::View<char*>> views;
  return once_ms([&] {
    copy_each_array(host, [&](const void* data, std::size_t bytes) {
      const auto& view = views.emplace_back(uninitialized<char>(bytes));
      Kokkos::deep_copy(view, HostSpan<char>(static_cast<const char*>(data), bytes));
      return Span(reinterpret_cast<const std::byte*>(view.data()), bytes);
    });
  });
}

#ifdef KOKKOS_ENABLE_CUDA
template <class Node>
double cuda_malloc_per_array_ms(const Node& host) {
  std::vector<void*> arrays;
  const double ms = once_ms([&] {
    copy_each_array(host, [&](const void* data, std::size_t bytes) {
      cudaMalloc(&arrays.emplace_back(), bytes);
      cudaMemcpy(arrays.back(), data, bytes, cudaMemcpyHostToDevice);
      return Span(static_cast<const std::byte*>(arrays.back()), bytes);
    });
  });
  for (void* array : arrays) cudaFree(array);
  return ms;
}
#endif

/// Flattened by hand: offsets for each level, and one array of all the values.
// NOLINTNEXTLINE(bugprone-reserved-identifier): in the copy that the compiler writes
struct Flat {
  Kokkos::View<std::uint32_t*> offsets[top + 1];
  Kokkos::View<double*> values;

  template <int level = top>
  KOKKOS_FUNCTION Span<const double> leaf_at(std::uint32_t number, std::uint32_t node = 0) const {
    const std::uint32_t first = offsets[level](node), count = offsets[level](node + 1) - first;
    if constexpr (level == 0)
      return {&values(first), count};
    else
      return leaf_at<level - 1>(number / count, first + number % count);
  }
};

template <int level, template <class> class List>
void append_offsets(const Level<level, List>& node, std::vector<std::uint32_t>* offsets) {
  offsets[level].push_back(offsets[level].back() + node.parts.size());
  if constexpr (level > 0)
    for (const auto& part : node.parts) append_offsets(part, offsets);
}

template <class Node>
Flat flatten(const Node& host) {
  std::vector<std::vector<std::uint32_t>> offsets(top + 1, {0});
  append_offsets(host, offsets.data());
  Flat flat;
  for (int level = 0; level <= top; ++level) {
    flat.offsets[level] = uninitialized<std::uint32_t>(offsets[level].size());
    Kokkos::deep_copy(flat.offsets[level],
                      HostSpan<std::uint32_t>(offsets[level].data(), offsets[level].size()));
  }
  flat.values = uninitialized<double>(offsets[0].back());
  const auto staged = Kokkos::create_mirror_view(flat.values);
  double* next = staged.data();
  for_each_leaf(host,
                [&](const auto& values) { next = std::copy(values.begin(), values.end(), next); });
  Kokkos::deep_copy(flat.values, staged);
  return flat;
}

/// One copy of this many bytes from memory that is pinned already.
inline double pinned_copy_ms(std::size_t bytes) {
  const Kokkos::View<char*, detail::PinnedSpace> pinned("perf::pinned", bytes);
  const auto device = uninitialized<char>(bytes);
  return median_ms([&] { Kokkos::deep_copy(device, pinned); }, 3);
}

}  // namespace theca::perf
