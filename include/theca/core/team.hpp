#pragma once
// Tile kernels written once: a block of warps on a GPU, one thread with a large tile on a CPU.

#include <theca/core/bits.hpp>
#include <theca/core/host_tasks.hpp>
#include <theca/core/kokkos.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

/// Unrolls the next loop in GPU code, so that the arrays it indexes stay in registers.
#if THECA_GPU_PASS
#define THECA_UNROLL _Pragma("unroll")
#define THECA_NO_UNROLL _Pragma("unroll 1")
#else
#define THECA_UNROLL
#define THECA_NO_UNROLL
#endif

namespace theca::detail {

#if THECA_GPU_PASS
__device__ __forceinline__ unsigned own_lane() {
  unsigned lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  return lane;
}

/// Masks of the lanes that arrive together with the same address: all, and those below the caller.
struct LanesAtAddress {
  __device__ __forceinline__ explicit LanesAtAddress(const void* address)
      : all(__match_any_sync(__activemask(), reinterpret_cast<std::uint64_t>(address))),
        below(all & ((1U << own_lane()) - 1)) {}

  unsigned all, below;
};

/// The `value` of another lane. All lanes in the mask `among` call it.
template <class T>
__device__ __forceinline__ T shuffle_among(unsigned among, T value, unsigned lane) {
  unsigned words[ceil_div(sizeof(T), sizeof(unsigned))] = {};
  std::memcpy(words, &value, sizeof(T));
  for (unsigned& word : words) word = __shfl_sync(among, word, lane);
  std::memcpy(&value, words, sizeof(T));
  return value;
}
#endif

/// The lanes of a warp that hold the same value as the caller, the caller included.
struct Peers {
  unsigned before, count;
};

/// One thread's handle on its team, which has `GpuThreads` threads on a GPU and one elsewhere.
/// `PerMultiprocessor` teams should fit a GPU's multiprocessor at once.
template <ExecutionSpace Exec, unsigned GpuThreads, unsigned PerMultiprocessor = 1>
struct Team {
  static constexpr bool on_gpu = !host_accessible<Exec>;
  static constexpr unsigned size = on_gpu ? GpuThreads : 1;
  static constexpr unsigned lanes = on_gpu ? 32 : 1;
  static constexpr unsigned warps = size / lanes;
  using Bounds = Kokkos::LaunchBounds<size, PerMultiprocessor>;
  using ScanScratch = unsigned[warps];

  std::size_t index;  // of the team
  unsigned rank;      // of the thread

  KOKKOS_FUNCTION unsigned lane() const { return rank % lanes; }
  KOKKOS_FUNCTION unsigned warp() const { return rank / lanes; }

  KOKKOS_FUNCTION void barrier() const {
#if THECA_GPU_PASS
    __syncthreads();
#endif
  }
  KOKKOS_FUNCTION void warp_barrier() const {
#if THECA_GPU_PASS
    __syncwarp();
#endif
  }

  /// A barrier that gives the number of threads at which `holds`.
  KOKKOS_FUNCTION unsigned barrier_count(bool holds) const {
#if THECA_GPU_PASS
    return __syncthreads_count(holds);
#else
    return holds;
#endif
  }

  /// A bit for each lane at which `holds`. The whole warp calls it.
  KOKKOS_FUNCTION unsigned ballot(bool holds) const {
#if THECA_GPU_PASS
    return __ballot_sync(~0U, holds);
#else
    return holds;
#endif
  }

  /// The `value` of the lane `from`, which wraps around. The whole warp calls it.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T shuffle(const T& value, [[maybe_unused]] unsigned from) const {
#if THECA_GPU_PASS
    return shuffle_among(~0U, value, from);
#else
    return value;
#endif
  }

  /// For an array of a thread that is only partly written. On a GPU, an element without a value
  /// would take up a register all through the kernel.
  template <class T, unsigned N>
  KOKKOS_FORCEINLINE_FUNCTION static void reset([[maybe_unused]] T (&items)[N]) {
#if THECA_GPU_PASS
    for (T& item : items) item = {};
#endif
  }

  /// Adds to a counter in the team's scratch and gives its earlier value.
  KOKKOS_FUNCTION unsigned fetch_add(unsigned& counter, unsigned amount) const {
#if THECA_GPU_PASS
    return atomicAdd(&counter, amount);
#else
    return (counter += amount) - amount;
#endif
  }

  /// Among the lanes that take part, those with the same low `Bits` bits. The whole warp calls it.
  template <unsigned Bits>
  KOKKOS_FUNCTION Peers peers([[maybe_unused]] unsigned value,
                              [[maybe_unused]] bool takes_part) const {
#if THECA_GPU_PASS
    // A vote for each bit is faster than the match instruction when most values differ.
    unsigned same = __ballot_sync(~0U, takes_part);
    THECA_UNROLL
    for (unsigned bit = 0; bit < Bits; ++bit) {
      unsigned agree;  // in assembly, which takes a third of the instructions
      asm volatile(
          "{ .reg .pred set; setp.ne.u32 set, %1, 0; vote.sync.ballot.b32 %0, set, -1;"
          "  @!set not.b32 %0, %0; }"
          : "=r"(agree)
          : "r"(value & 1U << bit));
      same &= agree;
    }
    return {popcount(same & ((1U << lane()) - 1)), popcount(same)};
#else
    return {0, 1};
#endif
  }

  /// Calls `store(i, sum of size_of(j) over j < i)` for each i below `count`, which is at most
  /// `GpuThreads`, and gives the whole sum. All threads call it; a barrier must follow.
  template <class SizeOf, class Store>
  KOKKOS_FORCEINLINE_FUNCTION unsigned scan(unsigned count, [[maybe_unused]] ScanScratch& scratch,
                                            const SizeOf& size_of, const Store& store) const {
    unsigned total = 0;
#if THECA_GPU_PASS
    const unsigned own = rank < count ? size_of(rank) : 0;
    const unsigned in_warp = warp_prefix<lanes>(own);
    if (lane() == lanes - 1) scratch[warp()] = in_warp;
    barrier();
    const unsigned up_to_warp = warp_prefix<warps>(scratch[lane() % warps]);
    const unsigned before_warp = __shfl_sync(~0U, up_to_warp, warp()) - scratch[warp()];
    total = __shfl_sync(~0U, up_to_warp, warps - 1);
    if (rank < count) store(rank, before_warp + in_warp - own);
#else
    for (unsigned i = 0; i < count; ++i) {
      const unsigned own = size_of(i);
      store(i, total);
      total += own;
    }
#endif
    return total;
  }

 private:
#if THECA_GPU_PASS
  /// The sum over this lane and those below it, right in the first `Width` lanes.
  template <unsigned Width>
  KOKKOS_FUNCTION unsigned warp_prefix(unsigned sum) const {
    THECA_UNROLL
    for (unsigned step = 1; step < Width; step *= 2) {
      const unsigned below = __shfl_up_sync(~0U, sum, step);
      if (lane() >= step) sum += below;
    }
    return sum;
  }
#endif
};

/// Calls `apply(value)`. Threads of a warp that arrive together with the same `address` first merge
/// their values by `op`, and one of them applies the result. Any kernel can call it.
template <class T, class Op, class Apply>
KOKKOS_FORCEINLINE_FUNCTION void merge_in_warp([[maybe_unused]] const void* address, T value,
                                               [[maybe_unused]] const Op& op, const Apply& apply) {
#if THECA_GPU_PASS
  const auto [same, below] = LanesAtAddress(address);
  const bool leads = below == 0;
  for (unsigned rest = same & (same - 1); rest != 0; rest &= rest - 1) {
    const T other = shuffle_among(same, value, __ffs(rest) - 1);
    if (leads) value = op(value, other);
  }
  if (leads) apply(value);
  __syncwarp(same);
#else
  apply(value);
#endif
}

/// Calls `f()`. Threads of a warp that arrive together with the same `address` do so one by one.
template <class F>
KOKKOS_FORCEINLINE_FUNCTION void take_turns_in_warp([[maybe_unused]] const void* address,
                                                    const F& f) {
#if THECA_GPU_PASS
  const auto [same, below] = LanesAtAddress(address);
  for (unsigned turn = 0; turn < popcount(same); ++turn) {
    if (turn == popcount(below)) f();
    __syncwarp(same);
  }
#else
  f();
#endif
}

/// Gives each team of a kernel its `Scratch`.
template <ExecutionSpace Exec, class Kernel>
struct TeamLaunch {
  using Scratch = typename Kernel::Scratch;
  using Member = typename Kokkos::TeamPolicy<Exec>::member_type;
  static constexpr std::size_t scratch_bytes = sizeof(Scratch) + alignof(Scratch);
  Kernel kernel;

  KOKKOS_FUNCTION void operator()(const Member& member) const {
    void* const scratch = member.team_scratch(0).get_shmem_aligned(
        sizeof(Scratch), static_cast<std::ptrdiff_t>(alignof(Scratch)));
#if THECA_GPU_PASS
    __builtin_assume(__isShared(scratch));
#endif
    kernel({static_cast<unsigned>(member.league_rank()), static_cast<unsigned>(member.team_rank())},
           *static_cast<Scratch*>(scratch));
  }

  void operator()(std::size_t index) const {
    Scratch scratch;
    kernel({index, 0}, scratch);
  }
};

/// What a multiprocessor holds, on the GPUs that Kokkos was built for.
struct Multiprocessor {
  std::size_t scratch_bytes, threads;
};
#if defined(KOKKOS_ARCH_HOPPER90) || defined(KOKKOS_ARCH_BLACKWELL100)
inline constexpr Multiprocessor multiprocessor{228 << 10, 2048};
#elif defined(KOKKOS_ARCH_AMPERE80)
inline constexpr Multiprocessor multiprocessor{164 << 10, 2048};
#else
inline constexpr Multiprocessor multiprocessor{64 << 10, 1024};
#endif

/// Kokkos refuses a launch whose bounds name more teams than fit. It adds scratch of its own.
template <class Bounds, std::size_t threads, std::size_t scratch_bytes>
using FittingBounds =
    Kokkos::LaunchBounds<Bounds::maxTperB,
                         std::min<std::size_t>(
                             {Bounds::minBperSM, multiprocessor.threads / threads,
                              multiprocessor.scratch_bytes / (scratch_bytes + 8 * (threads + 4))})>;

/// Queues `kernel(team, scratch)` for `teams` teams. `Kernel` names its `Team` and its `Scratch`,
/// which starts uninitialized.
template <ExecutionSpace Exec, class Kernel>
void launch_teams(const char* label, const Exec& exec, std::size_t teams, const Kernel& kernel) {
  using Threads = typename Kernel::Team;
  using Launch = TeamLaunch<Exec, Kernel>;
  if (teams == 0) return;
  if constexpr (Threads::on_gpu) {
    using Bounds = FittingBounds<typename Threads::Bounds, Threads::size, Launch::scratch_bytes>;
    using Policy = Kokkos::TeamPolicy<Exec, Bounds>;
    Kokkos::parallel_for(label,
                         Policy(exec, static_cast<int>(teams), Threads::size)
                             .set_scratch_size(0, Kokkos::PerTeam(Launch::scratch_bytes)),
                         Launch{kernel});
  } else {
    run_tasks(label, exec, teams, Launch{kernel});
  }
}

}  // namespace theca::detail
