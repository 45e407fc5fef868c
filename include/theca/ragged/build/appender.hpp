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
#include <theca/ragged/ragged.hpp>
#include <theca/ragged/walk.hpp>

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

template <class Capacity>
concept RowCapacity = SizesRow<Capacity> || std::integral<Capacity>;

/// Where the rows of an Appender lie. With one capacity for all there are no offsets to look up.
struct RowRooms {
  const std::size_t* offsets;
  std::size_t rows, capacity;

  KOKKOS_FUNCTION std::size_t start(std::size_t row) const {
    return offsets ? offsets[row] : row * capacity;
  }
  KOKKOS_FUNCTION std::size_t room(std::size_t row) const { return start(row + 1) - start(row); }
};

/// The largest capacity of a row. Its counter has 32 bits, so that more counters fit the caches.
inline constexpr std::uint32_t most_appended = 1U << 31;

/// Counts an append, and gives the number before it. A counter stops just above any capacity.
KOKKOS_FORCEINLINE_FUNCTION std::uint32_t count_append(std::uint32_t* counter) {
  const std::uint32_t before = Kokkos::atomic_fetch_add(counter, 1U);
  if (before > most_appended) Kokkos::atomic_fetch_sub(counter, 1U);
  return before;
}

enum class AppendFault : std::uint8_t { no_such_row, full };

/// The values that a row has taken. One that had no room for all is a fault if `needs_all`.
struct AcceptedCount {
  RowRooms rooms;
  const std::uint32_t* counts;
  FaultRecorder faults;
  bool needs_all;

  KOKKOS_FUNCTION std::size_t operator()(std::size_t row) const {
    if (counts[row] <= rooms.room(row)) return counts[row];
    if (needs_all) faults.record(AppendFault::full, row, counts[row], rooms.room(row));
    return rooms.room(row);
  }
};

template <class T>
struct CopyAppended {
  RowRooms rooms;
  const T* from;
  T* to;

  KOKKOS_FUNCTION void operator()(std::size_t row, std::size_t position,
                                  std::size_t element) const {
    new (to + element) T(from[rooms.start(row) + position]);
  }
};

}  // namespace detail

/// What a kernel captures to append to the rows of an Appender. It keeps their memory alive.
template <class T>
class AppenderView {
 public:
  AppenderView() = default;

  KOKKOS_FUNCTION std::size_t size() const { return rooms_.rows; }

  /// Adds a value to a row, from any thread. Gives false if the row is full or does not exist,
  /// which `Appender::compact` then reports.
  KOKKOS_FUNCTION bool append(std::size_t row, const T& value) const {
    if (row >= rooms_.rows) {
      faults_.record(detail::AppendFault::no_such_row, row);
      return false;
    }
    const std::size_t start = rooms_.start(row), room = rooms_.room(row);
    detail::prefetch(values_ + start);  // on a CPU, nothing else overlaps an atomic operation
    const std::size_t position = detail::count_append(counts_ + row);
    if (position >= room) return false;
    new (values_ + start + position) T(value);
    return true;
  }

 private:
  template <class, KokkosDevice>
  friend class Appender;

  detail::RowRooms rooms_{};
  std::uint32_t* counts_ = nullptr;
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
  template <detail::RowCapacity Capacity>
  Appender(const execution_space& exec, const std::string& label, std::size_t rows,
           const Capacity& capacity)
      : state_(detail::share_until_finalize(new State(label))) {
    const detail::RaggedBuilder<execution_space> builder(exec, label, nullptr);
    builder.require_rows(rows);
    std::size_t room = 0;
    if constexpr (std::integral<Capacity>) {
      const auto each = static_cast<std::size_t>(capacity);
      if (each > detail::most_appended)
        detail::fail("the rows of \"", label, "\" were given the size ",
                     static_cast<std::int64_t>(each), ". Give a capacity from 0 to 2^31.");
      state_->rooms = {nullptr, rows, each};
      room = rows > 0 && each > detail::scan_ceiling / rows ? detail::scan_ceiling : rows * each;
    } else {
      state_->offsets = builder.offsets(rows);
      const detail::RowIndex index = builder.scan_sizes(state_->offsets, capacity);
      if (index.longest > detail::most_appended)
        detail::fail("a row of \"", label, "\" was given a size over ", index.longest / 2,
                     ". Give capacities from 0 to 2^31.");
      room = index.elements;
      state_->rooms = {state_->offsets.data(), rows, 0};
    }
    state_->counts = builder.template part<std::uint32_t>("counts", rows);
    state_->values = builder.template part<T>("appended", room);
    clear(exec);
  }
  template <detail::RowCapacity Capacity>
  Appender(const std::string& label, std::size_t rows, const Capacity& capacity)
      : Appender(execution_space(), label, rows, capacity) {}

  std::size_t size() const { return state_->rooms.rows; }

  AppenderView<T> view_device() const {
    AppenderView<T> view;
    view.rooms_ = state_->rooms;
    view.counts_ = state_->counts.data();
    view.values_ = state_->values.data();
    view.faults_ = state_->slot.recorder();
    view.lease_ = detail::Lease(std::make_shared<detail::Loan>(state_));
    return view;
  }

  /// Empties every row.
  void clear(const execution_space& exec = {}) {
    detail::Builder<execution_space>{exec}.clear(state_->counts);
    state_->slot.take(exec);
    state_->stray_row.reset();
  }

  /// A copy of what has been appended, without padding. The order within a row is that in which
  /// the threads arrived. Throws if an append has failed since the last `clear`.
  Ragged<T, Device> compact(const execution_space& exec, Workspace* workspace = nullptr) const {
    return gather(exec, workspace, true);
  }
  Ragged<T, Device> compact(Workspace* workspace = nullptr) const {
    return compact(execution_space(), workspace);
  }

  /// The same, for callers that have dealt with the appends that failed.
  Ragged<T, Device> compact_accepted(const execution_space& exec,
                                     Workspace* workspace = nullptr) const {
    return gather(exec, workspace, false);
  }
  Ragged<T, Device> compact_accepted(Workspace* workspace = nullptr) const {
    return compact_accepted(execution_space(), workspace);
  }

 private:
  Ragged<T, Device> gather(const execution_space& exec, Workspace* workspace,
                           bool needs_all) const {
    const detail::RaggedBuilder<execution_space> builder(exec, state_->label, workspace);
    const auto offsets = builder.offsets(size());
    const detail::RowIndex index =
        builder.scan_sizes(offsets, detail::AcceptedCount{state_->rooms, state_->counts.data(),
                                                          state_->slot.recorder(), needs_all});
    // A row that does not exist leaves no other trace, so it is remembered until `clear`.
    const auto fault = state_->slot.take(exec);
    if (fault && detail::AppendFault(fault->code) == detail::AppendFault::no_such_row)
      state_->stray_row = fault->first;
    if (needs_all && state_->stray_row)
      detail::fail("a kernel appended to row ", static_cast<std::int64_t>(*state_->stray_row),
                   " of \"", state_->label, "\", which has ", size(),
                   " rows. Check the row numbers.");
    if (needs_all && fault)
      detail::fail(fault->second > detail::most_appended ? "at least " : "", fault->second,
                   " values were appended to row ", fault->first, " of \"", state_->label,
                   "\", whose capacity is ", fault->third,
                   ". Give it a larger one, or call compact_accepted for the values that fit.");
    const auto values = builder.template part<T>("values", index.elements);
    detail::visit_elements(
        "theca::Appender::compact", exec, index,
        detail::CopyAppended<T>{state_->rooms, state_->values.data(), values.data()},
        detail::Cost::nanoseconds, {values.data()});
    return builder.finish(offsets, values, index.longest);
  }

  struct State {
    explicit State(std::string name) : label(std::move(name)) {}
    // A kernel may have taken an earlier view since the last wait, so the slot must wait again.
    ~State() { slot.recorder(); }

    std::string label;
    detail::ErrorSlot slot;
    std::optional<std::size_t> stray_row;
    detail::RowRooms rooms = {};
    detail::DualArray<std::size_t, Device> offsets;
    detail::DualArray<std::uint32_t, Device> counts;
    detail::DualArray<T, Device> values;
  };

  std::shared_ptr<State> state_;
};

}  // namespace theca
