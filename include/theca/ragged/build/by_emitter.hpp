#pragma once

#include <theca/core/builder.hpp>
#include <theca/core/error.hpp>
#include <theca/core/error_slot.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/ragged/build/allocate.hpp>
#include <theca/ragged/build/emit_nested.hpp>
#include <theca/ragged/build/emit_rows.hpp>
#include <theca/ragged/build/mistakes.hpp>
#include <theca/ragged/emitter.hpp>
#include <theca/ragged/ragged.hpp>

#include <cstddef>
#include <string>

namespace theca {
namespace detail {

/// Has `f` fill a row. The code of a fault is the level.
template <class T, class F>
struct EmitFlat {
  F f;
  FaultRecorder faults;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Span<T> room, std::size_t row,
                                              Packer<T>* packer) const {
    Emitter<T> emit(room, nullptr, packer);
    f(row, emit);
    if (emit.count() != room.size()) faults.record(0, row, room.size(), emit.count());
  }
};

/// Counts, allocates, and queues the second pass.
template <class T, ExecutionSpace Exec, class F>
ContentsOf<T, typename Exec::device_type> emit_flat(const RaggedBuilder<Exec>& builder,
                                                    std::size_t rows, const F& f,
                                                    FaultRecorder faults) {
  const auto offsets = builder.offsets(rows);
  const RowIndex index = builder.scan_sizes(
      offsets,
      KOKKOS_LAMBDA(std::size_t row) {
        Emitter<T> counter;
        f(row, counter);
        return counter.count();
      },
      Cost::unknown);
  const auto values = builder.template part<T>("values", index.elements);
  emit_rows(builder, EmitRow<T, EmitFlat<T, F>>{index, values.data(), {f, faults}});
  return {{{{offsets, index.longest}}}, values};
}

}  // namespace detail

/// Row i holds what `f(i, emit)` emits. One thread calls `f` to count the row and again to fill
/// it, so `f` must do the same both times; a count that differs throws.
template <class T, ExecutionSpace Exec, EmitsRow<T> F>
detail::RaggedOn<T, Exec> make_ragged(const Exec& exec, const std::string& label, std::size_t rows,
                                      const F& f, Workspace* workspace = nullptr) {
  const detail::RaggedBuilder<Exec> builder(exec, label, workspace);
  detail::ErrorSlot slot;
  detail::ContentsOf<T, typename Exec::device_type> contents;
  constexpr int depth = detail::Nesting<T>::depth;
  if constexpr (depth == 1)
    contents = detail::emit_flat<T>(builder, rows, f, slot.recorder());
  else
    contents = detail::emit_nested<T>(builder, rows, f, slot.recorder());
  if (const auto fault = slot.take(exec))
    detail::fail("row ", fault->first, " of \"", label, "\" emitted ", fault->second,
                 fault->code + 1 == depth ? " values" : " rows", " when it was counted and ",
                 fault->third, " when it was filled. Make the callback do the same both times, or ",
                 "use make_ragged_once, which calls it once.");
  return {label, contents};
}

template <class T, EmitsRow<T> F>
Ragged<T> make_ragged(const std::string& label, std::size_t rows, const F& f,
                      Workspace* workspace = nullptr) {
  return make_ragged<T>(Kokkos::DefaultExecutionSpace(), label, rows, f, workspace);
}

}  // namespace theca
