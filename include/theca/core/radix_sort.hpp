#pragma once

#include <theca/core/bits.hpp>
#include <theca/core/builder.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/partition.hpp>
#include <theca/core/scan.hpp>
#include <theca/core/team.hpp>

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

/// The source and the sink of a partition of pairs.
template <SortWord Key, SortWord Value>
struct PairAccess : Pairs<Key, Value> {
  struct Record {
    Key key;
    Value value;
  };
  KOKKOS_FUNCTION Record operator()(std::size_t i) const {
    return {this->keys[i], this->values[i]};
  }
  KOKKOS_FUNCTION void operator()(std::size_t i, const Record& record) const {
    this->keys[i] = record.key;
    this->values[i] = record.value;
  }
};

/// The plan of a partition by one digit of the keys.
struct DigitPass {
  static constexpr bool stable = true;
  std::size_t count, tiles;
  unsigned tile_length;
  std::size_t* offsets;
  BitRange digit;

  KOKKOS_FUNCTION unsigned bins() const { return 1U << (digit.end - digit.first); }
  template <class Record>
  KOKKOS_FUNCTION unsigned bin_of(const Record& record) const {
    return record.key >> digit.first & (bins() - 1);
  }
  KOKKOS_FUNCTION CountedRoute route(std::size_t tile) const {
    return {tile_from(tile * tile_length, count, tile_length), offsets + tile, tiles, 0};
  }
};

template <ExecutionSpace Exec, class Source>
struct CountDigits {
  using Team = detail::Team<Exec, most_bins>;
  using Scratch = BinSizes<Team>;
  Source source;
  DigitPass pass;

  KOKKOS_FUNCTION void operator()(const Team& team, Scratch& sizes) const {
    const CountedRoute route = pass.route(team.index);
    count_bins(team, sizes, pass.bins(), route.range,
               [own = *this](std::size_t i) { return own.pass.bin_of(own.source(i)); });
    team.barrier();
    route.store(team, sizes, pass.bins());
  }
};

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
      constexpr std::size_t shortest = 8192, longest = 1U << 31;
      const int widest = count < shortest ? 8 : cpu_bin_bits;
      const unsigned length = std::clamp(ceil_div(count, exec.concurrency()), shortest, longest);
      const std::size_t tiles = ceil_div(count, length);
      std::size_t* const offsets = reserve(exec, (tiles << widest) + 1);
      for (int left = (bits.end - bits.first + widest - 1) / widest; left > 0; --left) {
        const BitRange digit{bits.first, bits.first + (bits.end - bits.first) / left};
        const DigitPass pass{count, tiles, length, offsets, digit};
        const PairAccess<Key, Value> from{pairs}, to{spare};
        launch_teams("theca::radix_sort::count", exec, tiles,
                     CountDigits<Exec, PairAccess<Key, Value>>{from, pass});
        queue_scan(exec, tiles * pass.bins(), SizesInPlace{offsets}, offsets);
        scatter(exec, tiles, from, to, pass);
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
