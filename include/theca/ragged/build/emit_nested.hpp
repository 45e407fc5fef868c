#pragma once
// The two passes of an emitter of rows of rows.

#include <theca/core/dual_array.hpp>
#include <theca/core/error_slot.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/ragged/build/allocate.hpp>
#include <theca/ragged/build/emit_rows.hpp>
#include <theca/ragged/contents.hpp>
#include <theca/ragged/emitter.hpp>

#include <array>
#include <cstddef>

namespace theca::detail {

/// Calls `f` for an outermost row. The code of a fault is the level whose count differed.
template <class T, class F>
struct EmitNested {
  using Value = ValueOf<T>;
  static constexpr int depth = Nesting<T>::depth;

  F f;
  FaultRecorder faults;
  /// For each level, where each outermost row starts in what that level's offsets point into.
  std::size_t* firsts[depth] = {};
  std::size_t* inner_offsets[depth - 1] = {};

  KOKKOS_FORCEINLINE_FUNCTION void run(std::size_t row, const NestedRoom<Value>& room,
                                       std::size_t* counts) const {
    Emitter<T> emit(room);
    f(row, emit);
    emit.count_levels(counts);
  }

  /// Leaves the counts where a scan finds them.
  KOKKOS_FUNCTION void count(std::size_t row) const {
    const std::size_t none[depth] = {};
    std::size_t counts[depth];
    run(row, {inner_offsets, none, none, {}, nullptr}, counts);
    for (int level = 0; level < depth; ++level) firsts[level][row + 1] = counts[level];
  }

  /// Fills a row.
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Span<Value> room, std::size_t row,
                                              Packer<Value>* packer) const {
    std::size_t starts[depth], sizes[depth], counts[depth];
    for (int level = 0; level < depth; ++level) {
      starts[level] = firsts[level][row];
      sizes[level] = firsts[level][row + 1] - starts[level];
    }
    run(row, {inner_offsets, starts, sizes, room, packer}, counts);
    for (int level = 0; level < depth; ++level)
      if (counts[level] != sizes[level]) faults.record(level, row, sizes[level], counts[level]);
  }

  KOKKOS_FUNCTION void close_levels(std::size_t rows) const {
    for (int level = 0; level + 1 < depth; ++level)
      inner_offsets[level][firsts[level][rows]] = firsts[level + 1][rows];
  }
};

/// Counts, allocates, and queues the second pass.
template <class T, ExecutionSpace Exec, class F>
ContentsOf<T, typename Exec::device_type> emit_nested(const RaggedBuilder<Exec>& builder,
                                                      std::size_t rows, const F& f,
                                                      FaultRecorder faults) {
  constexpr int depth = Nesting<T>::depth;
  EmitNested<T, F> emit{f, faults};
  std::array<DualArray<std::size_t, typename Exec::device_type>, depth> firsts;
  for (int level = 0; level < depth; ++level) {
    firsts[level] = level == 0 ? builder.offsets(rows)
                               : builder.template temporary<std::size_t>(
                                     "theca::make_ragged::firsts", rows + 1);
    emit.firsts[level] = firsts[level].data();
  }
  builder.for_each(
      "theca::make_ragged::count", rows, KOKKOS_LAMBDA(std::size_t row) { emit.count(row); });

  ContentsOf<T, typename Exec::device_type> contents;
  contents.levels[0].array = firsts[0];
  for (int level = 0; level + 1 < depth; ++level) {
    contents.levels[level + 1].array =
        builder.offsets(builder.scan_in_place(firsts[level]).elements);
    emit.inner_offsets[level] = contents.levels[level + 1].array.data();
  }
  const RowIndex index = builder.scan_in_place(firsts.back());
  contents.levels.back().longest = index.longest;  // an innermost row is part of an outermost one
  contents.values = builder.template part<ValueOf<T>>("values", index.elements);
  emit_rows(builder, EmitRow<ValueOf<T>, EmitNested<T, F>>{index, contents.values.data(), emit});
  builder.for_each_light(
      "theca::make_ragged::close", 1, KOKKOS_LAMBDA(std::size_t) { emit.close_levels(rows); });
  return contents;
}

}  // namespace theca::detail
