#pragma once
// Puts pairs into rows by a counting sort: all of them on a CPU, and few on a GPU.

#include <theca/core/bits.hpp>
#include <theca/core/builder.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/team.hpp>
#include <theca/ragged/build/pairs/pairs.hpp>

#include <algorithm>
#include <cstddef>
#include <new>

namespace theca::detail {

/// The input is cut into chunks, each with a counter of its own for every row. Where memory allows
/// fewer chunks than there are threads, several threads read a chunk, each for a range of rows.
template <ExecutionSpace Exec, class Input>
struct PairChunks {
  using Team = detail::Team<Exec, 32>;
  using T = typename Input::value_type;
  static constexpr unsigned gpu_row_bits = 16;

  Input pairs;
  std::size_t chunks, ranges = 1;
  std::size_t* counters = nullptr;  // of all chunks but the last, which uses the offsets

  PairChunks(const Exec& exec, const Input& given) : pairs(given) {
    const std::size_t least_work = Team::on_gpu ? 2 * Team::lanes : 2 * longest_light_loop;
    const std::size_t workers = std::clamp<std::size_t>(pairs.count / least_work, 1,
                                                        Team::on_gpu ? 32 : exec.concurrency());
    const std::size_t affordable =
        1 + pairs.spare_bytes() / (sizeof(std::size_t) * (pairs.rows + 1));
    if (!Team::on_gpu) ranges = ceil_div(workers, affordable);
    chunks = std::min(workers / ranges, affordable);
  }

  /// A warp takes its chunk a step at a time, so a long one is slower than sorting.
  bool is_fast() const {
    constexpr std::size_t longest_chunk = 2048;
    return !Team::on_gpu ||
           (pairs.rows <= 8 * longest_chunk && pairs.count <= chunks * longest_chunk);
  }

  /// The rows and the pairs of one team.
  struct Share {
    std::size_t first_row, row_count, first, end;
    std::size_t* counters;
    KOKKOS_FUNCTION bool has(std::size_t row) const { return row - first_row < row_count; }
  };
  KOKKOS_FUNCTION Share share_of(const Team& team, std::size_t* of_last_chunk) const {
    const std::size_t chunk = team.index / ranges, length = ceil_div(pairs.count, chunks);
    const std::size_t range = ceil_div(pairs.rows, ranges);
    const std::size_t first_row = min_of(team.index % ranges * range, pairs.rows);
    return {first_row, min_of(range, pairs.rows - first_row), chunk * length,
            min_of((chunk + 1) * length, pairs.count),
            chunk + 1 < chunks ? counters + chunk * pairs.rows : of_last_chunk};
  }

  /// Counts each pair of a share in input order. With `to`, it copies the pair's value there, at
  /// its row's counter.
  KOKKOS_FORCEINLINE_FUNCTION void count_off(const Team& team, const Share share, T* to) const {
    const Input own = pairs;
    // A CPU asks early for the counters and places that its nearer caches cannot hold.
    constexpr std::size_t ahead = 16, cached_rows = 4096;
    const bool fetches = ranges == 1 && own.rows > cached_rows;
    for (std::size_t first = share.first; first < share.end; first += Team::lanes) {
      const std::size_t i = first + team.lane();
      if (!Team::on_gpu && fetches && i + 2 * ahead < share.end) {
        if (const std::size_t row = own.row(i + 2 * ahead); share.has(row))
          prefetch(share.counters + row);
        if (const std::size_t row = own.row(i + ahead); to && share.has(row))
          prefetch(to + share.counters[row]);
      }
      const bool is_ours = i < share.end && own.check(i) && share.has(own.row(i));
      const std::size_t row = is_ours ? own.row(i) : 0;
      const Peers peers = team.template peers<gpu_row_bits>(static_cast<unsigned>(row), is_ours);
      const std::size_t before = is_ours ? share.counters[row] + peers.before : 0;
      team.warp_barrier();
      if (is_ours && peers.before + 1 == peers.count) share.counters[row] = before + 1;
      team.warp_barrier();
      if (is_ours && to) new (to + before) T(own.input[i]);
    }
  }

  struct Count {
    using Team = PairChunks::Team;
    struct Scratch {};
    PairChunks all;
    KOKKOS_FUNCTION void operator()(const Team& team, Scratch&) const {
      const Share share = all.share_of(team, all.pairs.counts());
      if (team.index == 0 && team.lane() == 0) all.pairs.offsets[0] = 0;
      for (std::size_t k = team.lane(); k < share.row_count; k += Team::lanes)
        share.counters[share.first_row + k] = 0;
      team.warp_barrier();
      all.count_off(team, share, nullptr);
    }
  };

  struct Place {
    using Team = PairChunks::Team;
    struct Scratch {};
    PairChunks all;
    KOKKOS_FUNCTION void operator()(const Team& team, Scratch&) const {
      all.count_off(team, all.share_of(team, all.pairs.cursors()), all.pairs.values);
    }
  };

  KOKKOS_FUNCTION std::size_t size_of(std::size_t row) const {
    std::size_t size = pairs.counts()[row];
    for (std::size_t chunk = 0; chunk + 1 < chunks; ++chunk)
      size += counters[chunk * pairs.rows + row];
    return size;
  }

  /// Turns the counts of a row into the places where its chunks start.
  KOKKOS_FUNCTION void open(std::size_t row) const {
    std::size_t place = pairs.cursors()[row];
    for (std::size_t chunk = 0; chunk + 1 < chunks; ++chunk) {
      std::size_t& counter = counters[chunk * pairs.rows + row];
      const std::size_t size = counter;
      counter = place;
      place += size;
    }
    pairs.cursors()[row] = place;
  }
};

template <ExecutionSpace Exec, class Input>
void place_by_counting(const Builder<Exec>& builder, PairChunks<Exec, Input> all) {
  using Chunks = PairChunks<Exec, Input>;
  const std::size_t rows = all.pairs.rows, teams = all.chunks * all.ranges;
  const auto counters = builder.template temporary<std::size_t>(
      "theca::make_ragged_from_pairs::chunk_counters", (all.chunks - 1) * rows);
  all.counters = counters.data();
  launch_teams("theca::make_ragged_from_pairs::count", builder.exec, teams,
               typename Chunks::Count{all});
  all.pairs.find_starts(
      builder.exec, KOKKOS_LAMBDA(std::size_t row) { return all.size_of(row); });
  builder.for_each_light(
      "theca::make_ragged_from_pairs::open", all.chunks > 1 ? rows : 0,
      KOKKOS_LAMBDA(std::size_t row) { all.open(row); });
  launch_teams("theca::make_ragged_from_pairs::place", builder.exec, teams,
               typename Chunks::Place{all});
}

}  // namespace theca::detail
