#pragma once

#include <theca/core/bits.hpp>
#include <theca/core/builder.hpp>
#include <theca/core/dual_array.hpp>
#include <theca/core/error.hpp>
#include <theca/core/error_slot.hpp>
#include <theca/core/finalize.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/lease.hpp>
#include <theca/ragged/build/allocate.hpp>
#include <theca/ragged/build/by_element.hpp>
#include <theca/ragged/ragged.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <optional>
#include <string>
#include <utility>

namespace theca {
namespace detail {

struct SameSize {
  std::size_t size;
  KOKKOS_FUNCTION std::size_t operator()(std::size_t) const { return size; }
};

}  // namespace detail

/// What a kernel captures to append to the rows of an Appender. It keeps their memory alive.
template <class T>
class AppenderView {
 public:
  AppenderView() = default;

  KOKKOS_FUNCTION std::size_t size() const { return index_.rows; }

  /// Adds a value to a row, from any thread. Gives false if the row is full or does not exist,
  /// which `Appender::compact` then reports.
  KOKKOS_FUNCTION bool append(std::size_t row, const T& value) const {
    if (row >= index_.rows) {
      faults_.record(0, row);
      return false;
    }
    const std::size_t element = Kokkos::atomic_fetch_add(cursors_ + row, std::size_t{1});
    if (element >= index_.offsets[row + 1]) return false;
    new (values_ + element) T(value);
    return true;
  }

 private:
  template <class, KokkosDevice>
  friend class Appender;

  detail::RowIndex index_{};  // of the capacities
  std::size_t* cursors_ = nullptr;
  T* values_ = nullptr;
  detail::FaultRecorder faults_;
  detail::Lease lease_;
};

/// Rows with fixed capacities, to any of which any thread can append. Copies share.
///
///     theca::Appender<int> cells("cells", cell_count, 64);
///     const auto to = cells.view_device();
///     Kokkos::parallel_for(particles, KOKKOS_LAMBDA(int p) { to.append(cell_of(p), p); });
///     theca::Ragged<int> members = cells.compact();
template <class T, KokkosDevice Device = DefaultDevice>
class Appender {
 public:
  using execution_space = typename Device::execution_space;

  /// `capacity` is one integer for all rows, or a callback that gives that of a row.
  template <class Capacity>
    requires SizesRow<Capacity> || std::integral<Capacity>
  Appender(const execution_space& exec, const std::string& label, std::size_t rows,
           const Capacity& capacity)
      : state_(detail::share_until_finalize(new State(label))) {
    const detail::RaggedBuilder<execution_space> builder(exec, label, nullptr);
    state_->offsets = builder.offsets(rows);
    if constexpr (std::integral<Capacity>)
      state_->index =
          builder.scan_sizes(state_->offsets, detail::SameSize{static_cast<std::size_t>(capacity)});
    else
      state_->index = builder.scan_sizes(state_->offsets, capacity);
    state_->cursors = builder.template part<std::size_t>("cursors", rows);
    state_->values = builder.template part<T>("appended", state_->index.elements);
    clear(exec);
  }
  template <class Capacity>
    requires SizesRow<Capacity> || std::integral<Capacity>
  Appender(const std::string& label, std::size_t rows, const Capacity& capacity)
      : Appender(execution_space(), label, rows, capacity) {}

  std::size_t size() const { return state_->index.rows; }

  AppenderView<T> view_device() const {
    AppenderView<T> view;
    view.index_ = state_->index;
    view.cursors_ = state_->cursors.data();
    view.values_ = state_->values.data();
    view.faults_ = state_->slot.recorder();
    view.lease_ = detail::Lease(std::make_shared<detail::Loan>(state_));
    return view;
  }

  /// Empties every row.
  void clear(const execution_space& exec = {}) {
    using Memory = typename Device::memory_space;
    detail::copy_bytes<Memory, Memory>(exec, state_->cursors.data(), state_->offsets.data(),
                                       size() * sizeof(std::size_t));
    state_->slot.take(exec);
    state_->stray_row.reset();
  }

  /// A copy of what has been appended, without padding. The order within a row is that in which
  /// the threads arrived. Throws if an append has failed since the last `clear`.
  Ragged<T, Device> compact(const execution_space& exec, Workspace* workspace = nullptr) const {
    const detail::RowIndex room = state_->index;
    const std::size_t* const cursors = state_->cursors.data();
    if (const auto fault = state_->slot.take(exec)) state_->stray_row = fault->first;
    if (state_->stray_row)
      detail::fail("a kernel appended to row ", static_cast<std::int64_t>(*state_->stray_row),
                   " of \"", state_->label, "\", which has ", room.rows,
                   " rows. Check the row numbers.");
    const detail::FaultRecorder faults = state_->slot.recorder();
    detail::Builder<execution_space>{exec}.for_each(
        "theca::Appender::check", room.rows, KOKKOS_LAMBDA(std::size_t row) {
          const std::size_t count = cursors[row] - room.offsets[row];
          if (count > room.length(row)) faults.record(0, row, count, room.length(row));
        });
    if (const auto fault = state_->slot.take(exec))
      detail::fail(fault->second, " values were appended to row ", fault->first, " of \"",
                   state_->label, "\", whose capacity is ", fault->third,
                   ". Give it a larger one, or call compact_accepted for the values that fit.");
    return compact_accepted(exec, workspace);
  }
  Ragged<T, Device> compact(Workspace* workspace = nullptr) const {
    return compact(execution_space(), workspace);
  }

  /// The same, for callers that have dealt with the appends that failed.
  Ragged<T, Device> compact_accepted(const execution_space& exec,
                                     Workspace* workspace = nullptr) const {
    const detail::RowIndex room = state_->index;
    const std::size_t* const cursors = state_->cursors.data();
    const T* const appended = state_->values.data();
    const auto size_of = KOKKOS_LAMBDA(std::size_t row) {
      return detail::min_of(cursors[row] - room.offsets[row], room.length(row));
    };
    const auto value_of = KOKKOS_LAMBDA(std::size_t row, std::size_t position) {
      return appended[room.offsets[row] + position];
    };
    return make_ragged<T>(exec, state_->label, room.rows, size_of, value_of, workspace);
  }
  Ragged<T, Device> compact_accepted(Workspace* workspace = nullptr) const {
    return compact_accepted(execution_space(), workspace);
  }

 private:
  struct State {
    explicit State(std::string name) : label(std::move(name)) {}
    // A kernel may have taken an earlier view since the last wait, so the slot must wait again.
    ~State() { slot.recorder(); }

    std::string label;
    detail::ErrorSlot slot;
    std::optional<std::size_t> stray_row;
    detail::RowIndex index = {};
    detail::DualArray<std::size_t, Device> offsets, cursors;
    detail::DualArray<T, Device> values;
  };

  std::shared_ptr<State> state_;
};

}  // namespace theca
