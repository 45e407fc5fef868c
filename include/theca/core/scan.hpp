#pragma once

#include <theca/core/bits.hpp>
#include <theca/core/host_tasks.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/mailbox.hpp>

#include <algorithm>
#include <atomic>
#include <concepts>
#include <cstddef>
#include <cstdint>

namespace theca::detail {

/// A scan whose sum passes this gives a total of at least this, and never wraps around.
inline constexpr std::uint64_t scan_ceiling = std::uint64_t{1} << 53;

KOKKOS_INLINE_FUNCTION std::uint64_t capped(std::uint64_t sum) { return min_of(sum, scan_ceiling); }

/// A flag for each power of two, set if a scan's tile needed it to bound its sizes. Flags are only
/// ever stored, so they can lie in a Mailbox.
struct SizeBounds {
  unsigned char needed[64];

  KOKKOS_FUNCTION void record(std::uint64_t largest) {
    if (largest <= 1) return;
    unsigned char& flag = needed[64 - countl_zero(largest - 1)];
#if THECA_GPU_PASS
    flag = 1;
#else
    const std::atomic_ref shared(flag);  // whose cache line moves for each store
    if (shared.load(std::memory_order_relaxed) == 0) shared.store(1, std::memory_order_relaxed);
#endif
  }

  /// The least power of two that no size is over.
  std::uint64_t bound() const {
    unsigned power = 63;
    while (power > 0 && !needed[power]) --power;
    return std::uint64_t{1} << power;
  }
};

/// The passes of a scan. Tiles are scanned apart, each leaving its sum in the entry that follows
/// it; those entries are then scanned in place and added to the rest, so there is no workspace.
template <ExecutionSpace Exec, std::unsigned_integral Offset>
struct TiledScan {
  using Teams = Kokkos::TeamPolicy<Exec>;
  using Team = typename Teams::member_type;
  static constexpr bool on_cpu = host_accessible<Exec>;
  static constexpr unsigned team_size = on_cpu ? 1 : 256;
  static constexpr unsigned per_thread = 7;  // odd, so that threads use different scratch banks

  Offset* offsets;
  std::size_t count, tile, tiles;
  std::uint64_t* total;
  SizeBounds* bounds;

  KOKKOS_FUNCTION std::size_t end_of(std::size_t t) const {
    return t + 1 < tiles ? (t + 1) * tile : count;
  }

  KOKKOS_FUNCTION void finish(std::uint64_t sum) const {
    offsets[0] = 0;
    if (total) *total = sum;
  }

  template <class SizeOf>
  void scan_tiles_by_threads(const Exec& exec, const SizeOf& size_of) const {
    run_tasks("theca::scan::tiles", exec, tiles, [scan = *this, size_of](std::size_t t) {
      Offset* const ends = scan.offsets + 1;
      const std::size_t end = scan.end_of(t);
      std::uint64_t sum = 0, largest = 0;
      for (std::size_t i = t * scan.tile; i < end; ++i) {
        const std::uint64_t size = size_of(i);
        largest = max_of(largest, size);
        sum += size;
        if (__builtin_expect(sum < size, 0)) sum = scan_ceiling;
        ends[i] = static_cast<Offset>(sum);
      }
      if (sum > scan_ceiling) scan.offsets[end] = static_cast<Offset>(sum = scan_ceiling);
      if (scan.bounds) scan.bounds->record(capped(largest));
      if (scan.tiles == 1) scan.finish(sum);
    });
  }

  template <class SizeOf>
  void scan_tiles_by_teams(const Exec& exec, const SizeOf& size_of) const {
    const TiledScan scan = *this;
    const std::size_t bytes = tile * sizeof(std::uint64_t);
    Kokkos::parallel_for(
        "theca::scan::tiles",
        Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<team_size>>(exec, tiles, team_size)
            .set_scratch_size(0, Kokkos::PerTeam(bytes)),
        KOKKOS_LAMBDA(const Team& team) {
          auto* const sums = static_cast<std::uint64_t*>(team.team_scratch(0).get_shmem(bytes));
          const std::size_t first = team.league_rank() * scan.tile;
          const auto length = static_cast<unsigned>(scan.end_of(team.league_rank()) - first);
          const unsigned thread = team.team_rank();
          std::uint64_t largest = 0;
          for (unsigned i = thread; i < scan.tile; i += team_size)
            largest = max_of(largest, sums[i] = i < length ? capped(size_of(first + i)) : 0);
          if (scan.bounds) {
            team.team_reduce(Kokkos::Max<std::uint64_t>(largest));
            if (thread == 0) scan.bounds->record(largest);
          }
          team.team_barrier();
          const auto share = static_cast<unsigned>(scan.tile) / team_size;
          std::uint64_t* const mine = sums + thread * share;
          for (unsigned k = 1; k < share; ++k) mine[k] += mine[k - 1];
          const std::uint64_t before = team.team_scan(capped(mine[share - 1]));
          for (unsigned k = 0; k < share; ++k) mine[k] += before;
          team.team_barrier();
          for (unsigned i = thread; i < length; i += team_size)
            scan.offsets[first + i + 1] = static_cast<Offset>(sums[i]);
          if (scan.tiles == 1 && thread == 0) scan.finish(sums[scan.tile - 1]);
        });
  }

  /// Scans the sums of the tiles [first, end) in place, from `sum` on.
  KOKKOS_FUNCTION void scan_sums(std::size_t first, std::size_t end, std::uint64_t sum) const {
    for (std::size_t t = first; t < end; ++t) {
      sum = capped(sum + offsets[end_of(t)]);
      offsets[end_of(t)] = static_cast<Offset>(sum);
    }
    if (first < end && end == tiles) finish(sum);
  }

  /// Adds the sum before a tile to every `team_size`-th of its entries.
  KOKKOS_FUNCTION void add_to_tile(std::size_t t, unsigned thread) const {
    const Offset before = offsets[t * tile];
    for (std::size_t i = t * tile + 1 + thread, end = end_of(t); i < end; i += team_size)
      offsets[i] += before;
  }

  void join_tiles_by_threads(const Exec& exec) const {
    scan_sums(0, tiles, 0);
    // An addition takes a fraction of a nanosecond. Each thread finds its own tile in its cache.
    const std::size_t share = count <= 4 * longest_light_loop ? tiles : 1;
    run_tasks("theca::scan::add", exec, tiles / share, [scan = *this, share](std::size_t task) {
      for (std::size_t t = max_of<std::size_t>(task, 1); t < task + share; ++t)
        scan.add_to_tile(t, 0);
    });
  }

  void join_tiles_by_teams(const Exec& exec) const {
    const TiledScan scan = *this;
    constexpr unsigned threads = 512;
    Kokkos::parallel_for(
        "theca::scan::sums",
        Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<threads>>(exec, 1, threads),
        KOKKOS_LAMBDA(const Team& team) {
          const std::size_t share = ceil_div(scan.tiles, threads);
          const std::size_t first = team.team_rank() * share,
                            end = min_of(first + share, scan.tiles);
          std::uint64_t sum = 0;
          for (std::size_t t = first; t < end; ++t)
            sum = capped(sum + scan.offsets[scan.end_of(t)]);
          scan.scan_sums(first, end, team.team_scan(sum));
        });
    Kokkos::parallel_for(
        "theca::scan::add", Teams(exec, tiles - 1, team_size), KOKKOS_LAMBDA(const Team& team) {
          scan.add_to_tile(team.league_rank() + 1, team.team_rank());
        });
  }
};

/// Queues a scan: `offsets[i]` becomes the sum of `size_of(j)` over j < i, for i up to and
/// including `count`. `size_of` is called once for each j and may read `offsets[j + 1]`, so sizes
/// kept there are scanned in place. The sum, which must fit `Offset`, also goes to `*total`.
/// `bounds`, if given, starts as zeros.
template <ExecutionSpace Exec, class SizeOf, std::unsigned_integral Offset>
void queue_scan(const Exec& exec, std::size_t count, const SizeOf& size_of, Offset* offsets,
                std::uint64_t* total = nullptr, SizeBounds* bounds = nullptr,
                Cost cost = Cost::nanoseconds) {
  using Scan = TiledScan<Exec, Offset>;
  const auto tiled = [&](std::size_t tile) {
    return Scan{offsets, count, tile, std::max<std::size_t>(1, ceil_div(count, tile)),
                total,   bounds};
  };
  if constexpr (Scan::on_cpu) {
    const std::size_t least_tile = cost == Cost::nanoseconds ? longest_light_loop : 1;
    const Scan scan = tiled(std::max(least_tile, ceil_div(count, exec.concurrency())));
    scan.scan_tiles_by_threads(exec, size_of);
    if (scan.tiles > 1) scan.join_tiles_by_threads(exec);
  } else {
    // Small tiles spread a scan of middling length, whose `size_of` may be slow, over the GPU.
    constexpr std::size_t large_tile = Scan::team_size * Scan::per_thread, long_scan = 1 << 19;
    const bool is_short =
        cost == Cost::nanoseconds && count > Scan::team_size && count <= large_tile;
    const Scan scan = tiled(is_short || count >= long_scan ? large_tile : Scan::team_size);
    scan.scan_tiles_by_teams(exec, size_of);
    if (scan.tiles > 1) scan.join_tiles_by_teams(exec);
  }
}

/// Like `queue_scan`, but waits for the sum and returns it.
///
///     const auto total = scan(exec, rows, size_of_row, offsets);
template <ExecutionSpace Exec, class SizeOf, std::unsigned_integral Offset>
std::uint64_t scan(const Exec& exec, std::size_t count, const SizeOf& size_of, Offset* offsets) {
  Mailbox total;
  queue_scan(exec, count, size_of, offsets, total.for_kernels());
  return *total.wait(exec);
}

}  // namespace theca::detail
