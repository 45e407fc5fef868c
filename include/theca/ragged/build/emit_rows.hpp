#pragma once
// The second pass of an emitter: a thread for each row.

#include <theca/core/bits.hpp>
#include <theca/core/builder.hpp>
#include <theca/core/host_tasks.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/span.hpp>
#include <theca/core/team.hpp>
#include <theca/ragged/build/packer.hpp>
#include <theca/ragged/contents.hpp>
#include <theca/ragged/row_blocks.hpp>

#include <cstddef>
#include <new>

namespace theca::detail {

/// Calls `into(room, row, packer)` with the room for a row's values that the first pass counted.
template <class T, class Into>
struct EmitRow {
  RowIndex index;
  T* values;
  Into into;

  KOKKOS_FUNCTION void operator()(std::size_t row, Packer<T>* packer = nullptr) const {
    into({values + index.offsets[row], index.length(row)}, row, packer);
  }

  [[gnu::always_inline]] void whole_row(std::size_t row, std::size_t first,
                                        std::size_t length) const {
    into({values + first, length}, row, nullptr);
  }
};

/// On a GPU, threads that write rows of their own scatter their stores. So a warp emits into
/// scratch, as many rows at a time as fit there, and writes them out together. Longer rows go
/// through a Packer.
template <ExecutionSpace Exec, class T, class Into>
struct EmitThroughScratch {
  using Team = detail::Team<Exec, 128>;
  static constexpr unsigned capacity = 4096 / sizeof(T);
  /// More turns than this would leave too many lanes idle in `f`.
  static constexpr unsigned most_turns = 6;
  struct Scratch {
    alignas(T) unsigned char bytes[Team::warps][capacity * sizeof(T)];
  };
  EmitRow<T, Into> emit;

  KOKKOS_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const RowIndex& index = emit.index;
    const std::size_t row = team.index * Team::size + team.rank;
    const std::size_t begin = index.offsets[min_of(row, index.rows)];
    const std::size_t end = index.offsets[min_of(row + 1, index.rows)];
    const bool is_long = team.shuffle(end, Team::lanes - 1) - team.shuffle(begin, 0) >
                         std::size_t{most_turns} * capacity;
    T* const staged = reinterpret_cast<T*>(scratch.bytes[team.warp()]);

    for (unsigned done = 0; done < Team::lanes;) {
      const bool waiting = team.lane() >= done;
      const std::size_t base = team.shuffle(begin, done);
      const bool fits = waiting && !is_long && end - base <= capacity;
      const unsigned fitting = popcount(team.ballot(fits));
      if (fitting == 0) {
        Packer<T> packer;
        if (waiting && row < index.rows) emit(row, &packer);
        packer.flush();
        return;
      }
      if (fits && row < index.rows)
        emit.into(
            {staged + static_cast<unsigned>(begin - base), static_cast<unsigned>(end - begin)}, row,
            nullptr);
      done += fitting;
      const auto count = static_cast<unsigned>(team.shuffle(end, done - 1) - base);
      team.warp_barrier();
      for (unsigned i = team.lane(); i < count; i += Team::lanes)
        new (emit.values + base + i) T(staged[i]);
      team.warp_barrier();
    }
  }
};

template <ExecutionSpace Exec, class T, class Into>
  requires host_accessible<Exec>
void emit_rows(const Builder<Exec>& builder, const EmitRow<T, Into>& emit) {
  const std::size_t rows = emit.index.rows, share = share_of_threads(builder.exec, rows, 1);
  run_tasks("theca::make_ragged::emit", builder.exec, ceil_div(rows, share), [=](std::size_t task) {
    for_rows(emit.index.offsets, task * share, min_of((task + 1) * share, rows), {emit.values},
             emit);
  });
}

template <ExecutionSpace Exec, class T, class Into>
void emit_rows(const Builder<Exec>& builder, const EmitRow<T, Into>& emit) {
  constexpr const char* label = "theca::make_ragged::emit";
  // Larger values fill whole sectors of memory without help, and few threads do not saturate it.
  if constexpr (sizeof(T) <= 32) {
    using Kernel = EmitThroughScratch<Exec, T, Into>;
    constexpr std::size_t least_staged_rows = 2048;
    if (emit.index.rows >= least_staged_rows)
      return launch_teams(label, builder.exec, ceil_div(emit.index.rows, Kernel::Team::size),
                          Kernel{emit});
  }
  builder.for_each(label, emit.index.rows, emit);
}

}  // namespace theca::detail
