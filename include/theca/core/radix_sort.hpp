#pragma once

#include <theca/core/builder.hpp>
#include <theca/core/kokkos.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace theca::detail {

template <class T>
concept SortWord = std::same_as<T, std::uint32_t> || std::same_as<T, std::uint64_t>;

/// Keys and their values, in two arrays of one length that something else owns.
template <SortWord Key, SortWord Value>
struct Pairs {
  Key* keys;
  Value* values;
};

/// The bits [first, end) of a key.
struct BitRange {
  int first, end;
};

#ifdef KOKKOS_ENABLE_CUDA
/// CUB's sort, compiled into the library. A null `workspace` only asks for its size in `bytes`.
template <SortWord Key, SortWord Value>
Pairs<Key, Value> cub_radix_sort(const Kokkos::Cuda& exec, Pairs<Key, Value> pairs,
                                 Pairs<Key, Value> spare, std::size_t count, BitRange bits,
                                 void* workspace, std::size_t& bytes);
#endif

/// One stable counting sort by a digit. Each of `chunks` threads counts and moves a stretch of
/// the input, with a row of `cursors` to itself.
template <ExecutionSpace Exec, SortWord Key, SortWord Value>
void sort_by_digit(const Exec& exec, Pairs<Key, Value> from, Pairs<Key, Value> to,
                   std::size_t count, BitRange digit, std::size_t chunks, std::size_t* cursors) {
  const std::size_t digits = std::size_t{1} << (digit.end - digit.first);
  const std::size_t stretch = (count + chunks - 1) / chunks;
  const int shift = digit.first;
  const Kokkos::RangePolicy<Exec> each_chunk(exec, 0, chunks, Kokkos::ChunkSize(1));
  Kokkos::parallel_for(
      "theca::radix_sort::count", each_chunk, KOKKOS_LAMBDA(std::size_t chunk) {
        std::size_t* const tally = cursors + chunk * digits;
        const std::size_t end = chunk + 1 < chunks ? (chunk + 1) * stretch : count;
        for (std::size_t d = 0; d < digits; ++d) tally[d] = 0;
        for (std::size_t i = chunk * stretch; i < end; ++i)
          ++tally[(from.keys[i] >> shift) & (digits - 1)];
      });
  Kokkos::parallel_for(
      "theca::radix_sort::place", Kokkos::RangePolicy<Exec>(exec, 0, 1), KOKKOS_LAMBDA(int) {
        std::size_t before = 0;
        for (std::size_t d = 0; d < digits; ++d)
          for (std::size_t chunk = 0; chunk < chunks; ++chunk) {
            const std::size_t tally = cursors[chunk * digits + d];
            cursors[chunk * digits + d] = before;
            before += tally;
          }
      });
  Kokkos::parallel_for(
      "theca::radix_sort::move", each_chunk, KOKKOS_LAMBDA(std::size_t chunk) {
        std::size_t* const cursor = cursors + chunk * digits;
        const std::size_t end = chunk + 1 < chunks ? (chunk + 1) * stretch : count;
        for (std::size_t i = chunk * stretch; i < end; ++i) {
          const Key key = from.keys[i];
          const std::size_t place = cursor[(key >> shift) & (digits - 1)]++;
          to.keys[place] = key;
          to.values[place] = from.values[i];
        }
      });
}

/// A stable sort of pairs by some bits of their keys. It keeps its workspace, so sorting again
/// allocates nothing. The work is only queued: keep the sorter until `exec` has finished it.
///
///     RadixSorter<Device> sorter;
///     const auto sorted = sorter.sort(exec, Pairs{keys, ids}, Pairs{keys2, ids2}, n, {0, 24});
template <KokkosDevice Device>
class RadixSorter {
  using Exec = typename Device::execution_space;

 public:
  /// Overwrites both `pairs` and `spare`, and returns the one that holds the result.
  template <SortWord Key, SortWord Value>
  Pairs<Key, Value> sort(const Exec& exec, Pairs<Key, Value> pairs, Pairs<Key, Value> spare,
                         std::size_t count, BitRange bits) {
    if (count < 2 || bits.end <= bits.first) return pairs;
#ifdef KOKKOS_ENABLE_CUDA
    if constexpr (std::same_as<Exec, Kokkos::Cuda>) {
      std::size_t bytes = 0;
      cub_radix_sort(exec, pairs, spare, count, bits, nullptr, bytes);
      void* const workspace = reserve(exec, bytes / sizeof(std::size_t) + 1);
      return cub_radix_sort(exec, pairs, spare, count, bits, workspace, bytes);
    } else
#endif
    {
      constexpr std::size_t least_stretch = 8192;
      const int widest = count < least_stretch ? 8 : 11;
      const auto chunks = std::clamp<std::size_t>(count / least_stretch, 1, exec.concurrency());
      std::size_t* const cursors = reserve(exec, chunks << widest);
      for (int left = (bits.end - bits.first + widest - 1) / widest; left > 0; --left) {
        const BitRange digit{bits.first, bits.first + (bits.end - bits.first) / left};
        sort_by_digit(exec, pairs, spare, count, digit, chunks, cursors);
        std::swap(pairs, spare);
        bits.first = digit.end;
      }
      return pairs;
    }
  }

 private:
  std::size_t* reserve(const Exec& exec, std::size_t words) {
    if (workspace_.size() < words)
      workspace_ =
          Builder<Exec>{exec}.template array<std::size_t>("theca::radix_sort::workspace", words);
    return workspace_.data();
  }

  typename Builder<Exec>::template Array<std::size_t> workspace_;
};

}  // namespace theca::detail
