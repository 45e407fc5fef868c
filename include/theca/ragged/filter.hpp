#pragma once
// Calls that drop values from the rows of a Ragged.

#include <theca/core/bits.hpp>
#include <theca/core/builder.hpp>
#include <theca/core/dual_container.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/scan.hpp>
#include <theca/core/team.hpp>
#include <theca/ragged/build/allocate.hpp>
#include <theca/ragged/for_each.hpp>
#include <theca/ragged/ragged.hpp>
#include <theca/ragged/relation.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <new>

namespace theca {
namespace detail {

/// A bit for each element that stays, and for each word of bits the number set before it.
struct Survivors {
  static constexpr unsigned word_bits = 64;
  std::uint64_t* words;
  std::size_t* before;

  /// One word more than the elements need, so that the end of the last row has a rank too.
  static std::size_t words_for(std::size_t elements) { return elements / word_bits + 1; }
  KOKKOS_FUNCTION static std::uint64_t bit(std::size_t element) {
    return std::uint64_t{1} << element % word_bits;
  }
  KOKKOS_FUNCTION std::uint64_t& word(std::size_t element) const {
    return words[element / word_bits];
  }
  KOKKOS_FUNCTION std::size_t rank(std::size_t element) const {
    return before[element / word_bits] + popcount(word(element) & (bit(element) - 1));
  }
};

/// Each warp takes a few consecutive words, and calls `task(team, first element of the word)`.
template <ExecutionSpace Exec, class Task>
struct EachWord {
  using Team = detail::Team<Exec, 256>;
  static constexpr unsigned per_gpu_warp = 4;
  struct Scratch {};
  std::size_t words;
  Task task;
  std::size_t per_warp = per_gpu_warp;

  KOKKOS_FUNCTION void operator()(const Team& team, Scratch&) const {
    const std::size_t count = Team::on_gpu ? per_gpu_warp : per_warp;
    const std::size_t first = (team.index * Team::warps + team.warp()) * count;
    THECA_UNROLL
    for (std::size_t k = 0; k < count; ++k)
      if (first + k < words) task(team, (first + k) * Survivors::word_bits);
  }

  void run(const char* label, const Exec& exec, Cost cost) {
    constexpr std::size_t light = 4 * longest_light_loop / Survivors::word_bits;
    if (!Team::on_gpu) per_warp = share_of_threads(exec, words, cost == Cost::unknown ? 1 : light);
    launch_teams(label, exec, ceil_div(words, Team::warps * per_warp), *this);
  }
};

template <class Keep>
struct MarkWord {
  Survivors survivors;
  std::size_t elements;
  Keep keep;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t first) const {
    std::uint64_t word = 0;
    THECA_UNROLL
    for (unsigned bit = 0; bit < Survivors::word_bits; bit += Team::lanes) {
      const std::size_t element = first + bit + team.lane();
      word |= std::uint64_t{team.ballot(element < elements && keep(element))} << bit;
    }
    if (team.lane() == 0) survivors.word(first) = word;
  }
};

/// Marks the first elements of some consecutive rows, with an atomic operation for each word.
template <ExecutionSpace Exec>
struct MarkFirsts {
  using Team = detail::Team<Exec, 256>;
  struct Scratch {};
  Survivors survivors;
  RowIndex index;
  std::size_t rows_on_cpu;

  void run(const Exec& exec) const {
    const std::size_t rows = Team::on_gpu ? Team::size : rows_on_cpu;
    launch_teams("theca::filter::mark_firsts", exec, ceil_div(index.rows, rows), *this);
  }

  KOKKOS_FUNCTION void operator()(const Team& team, Scratch&) const {
    const std::size_t rows = Team::on_gpu ? 1 : rows_on_cpu;
    const std::size_t group = team.index * Team::size + team.rank;
    const std::size_t end = min_of((group + 1) * rows, index.rows);
    std::uint64_t bits = 0;
    for (std::size_t row = group * rows; row < end; ++row) {
      const std::size_t first = index.offsets[row], next = index.offsets[row + 1];
      if (next > first) bits |= Survivors::bit(first);
      if (row + 1 < end && &survivors.word(next) == &survivors.word(first)) continue;
      if (bits & ~survivors.word(first)) Kokkos::atomic_fetch_or(&survivors.word(first), bits);
      bits = 0;
    }
  }
};

template <class Value>
struct MoveWord {
  Survivors survivors;
  const Value* from;
  Value* to;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t first) const {
    std::uint64_t word = survivors.word(first);
    Value* place = to + survivors.rank(first);
    if constexpr (Team::on_gpu) {
      THECA_UNROLL
      for (unsigned bit = team.lane(); bit < Survivors::word_bits; bit += Team::lanes) {
        const std::uint64_t mine = Survivors::bit(bit);
        if (word & mine) new (place + popcount(word & (mine - 1))) Value(from[first + bit]);
      }
    } else {
      for (; word != 0; word &= word - 1) new (place++) Value(from[first + countr_zero(word)]);
    }
  }
};

/// Leaves `ragged` with the elements that `keep(element)` accepts, and with the first of each row
/// if `keep_firsts`. If that is all of them, it keeps its arrays.
template <ExecutionSpace Exec, class T, KokkosDevice Device, class Keep>
void keep_elements(const RaggedBuilder<Exec>& builder, Ragged<T, Device>& ragged, const Keep& keep,
                   Cost cost, bool keep_firsts) {
  auto contents = Internals::read(ragged);
  const RowIndex index = contents.last_level();
  if (index.elements == 0) return;
  const std::size_t words = Survivors::words_for(index.elements);
  const auto memory =
      builder.template temporary<std::size_t>("theca::filter::survivors", 2 * words + 1);
  const Survivors survivors{memory.data(), memory.data() + words};

  EachWord<Exec, MarkWord<Keep>>{words, {survivors, index.elements, keep}}.run(
      "theca::filter::mark", builder.exec, cost);
  if (keep_firsts)
    MarkFirsts<Exec>{survivors, index,
                     share_of_threads(builder.exec, index.rows, longest_light_loop)}
        .run(builder.exec);
  const std::size_t kept = scan(
      builder.exec, words, KOKKOS_LAMBDA(std::size_t w) { return popcount(survivors.words[w]); },
      survivors.before);
  if (kept == index.elements) return;

  const auto offsets = builder.offsets(index.rows);
  const auto values = builder.template part<ValueOf<T>>("values", kept);
  std::size_t* const new_offsets = offsets.data();
  builder.for_each_light(
      "theca::filter::offsets", index.rows + 1,
      KOKKOS_LAMBDA(std::size_t row) { new_offsets[row] = survivors.rank(index.offsets[row]); });
  EachWord<Exec, MoveWord<ValueOf<T>>>{words, {survivors, contents.values.data(), values.data()}}
      .run("theca::filter::move", builder.exec, Cost::nanoseconds);
  contents.levels.back() = {offsets, index.longest};
  contents.values = values;
  Internals::replace(ragged, contents);
}

template <class Value, class F>
struct AtElement {
  const Value* values;
  F f;
  KOKKOS_FUNCTION bool operator()(std::size_t element) const { return f(values[element]); }
};

struct IsSet {
  KOKKOS_FUNCTION bool operator()(bool flag) const { return flag; }
};

template <class Value, class Equal>
struct DiffersFromPrevious {
  const Value* values;
  Equal equal;
  KOKKOS_FUNCTION bool operator()(std::size_t element) const {
    return element == 0 || !equal(values[element - 1], values[element]);
  }
};

}  // namespace detail

/// Drops the values for which `keep` gives false, and keeps the order of the rest.
template <class T, KokkosDevice Device, TakesValue<const detail::ValueOf<T>> Keep>
void filter_rows(const detail::ExecOf<Device>& exec, Ragged<T, Device> ragged, const Keep& keep,
                 Workspace* workspace = nullptr) {
  using Value = detail::ValueOf<T>;
  const detail::RaggedBuilder<detail::ExecOf<Device>> builder(exec, ragged.label(), workspace);
  const auto& contents = detail::Internals::read(ragged);
  const Value* const values = contents.values.data();
  if constexpr (detail::TakesValueAlone<Keep, const Value>) {
    detail::keep_elements(builder, ragged, detail::AtElement<Value, Keep>{values, keep},
                          detail::Cost::unknown, false);
  } else {
    const auto flags =
        builder.template temporary<bool>("theca::filter::flags", contents.values.size());
    detail::write_results(exec, contents.last_level(), values, flags.data(), keep);
    detail::keep_elements(builder, ragged, detail::AtElement<bool, detail::IsSet>{flags.data(), {}},
                          detail::Cost::nanoseconds, false);
  }
}

template <class T, KokkosDevice Device, TakesValue<const detail::ValueOf<T>> Keep>
void filter_rows(Ragged<T, Device> ragged, const Keep& keep, Workspace* workspace = nullptr) {
  filter_rows(detail::ExecOf<Device>(), ragged, keep, workspace);
}

/// Drops each value that equals the one before it in its row. By default all NaNs are equal.
template <class T, KokkosDevice Device, Relation<detail::ValueOf<T>> Same = Equal>
void unique_rows(const detail::ExecOf<Device>& exec, Ragged<T, Device> ragged,
                 const Same& equal = {}, Workspace* workspace = nullptr) {
  const detail::RaggedBuilder<detail::ExecOf<Device>> builder(exec, ragged.label(), workspace);
  const detail::DiffersFromPrevious<detail::ValueOf<T>, Same> differs{
      detail::Internals::read(ragged).values.data(), equal};
  const auto cost = std::same_as<Same, Equal> ? detail::Cost::nanoseconds : detail::Cost::unknown;
  detail::keep_elements(builder, ragged, differs, cost, true);
}

template <class T, KokkosDevice Device, Relation<detail::ValueOf<T>> Same = Equal>
void unique_rows(Ragged<T, Device> ragged, const Same& equal = {}, Workspace* workspace = nullptr) {
  unique_rows(detail::ExecOf<Device>(), ragged, equal, workspace);
}

}  // namespace theca
