#pragma once
// Kernels that write and check the terms of mixtures.

#include <theca/core/builder.hpp>
#include <theca/core/error_slot.hpp>
#include <theca/core/span.hpp>
#include <theca/ragged/walk.hpp>
#include <theca/table/sum.hpp>

#include <cstddef>
#include <cstdint>

namespace theca::detail {

/// Writes each `value_of(mixture, k)` to an array.
template <class Value, class ValueOf>
struct WriteEach {
  Value* values;
  ValueOf value_of;
  KOKKOS_FUNCTION void operator()(std::size_t mixture, std::size_t k, std::size_t i) const {
    values[i] = static_cast<Value>(value_of(mixture, k));
  }
};

/// Queues that for every term.
template <ExecutionSpace Exec, class Value, class ValueOf>
void write_each(const char* label, const Exec& exec, const RowIndex& mixtures, Value* values,
                const ValueOf& value_of) {
  visit_elements(label, exec, mixtures, WriteEach<Value, ValueOf>{values, value_of}, Cost::unknown,
                 {values});
}

/// How many workers share a pass that takes under a nanosecond a term.
template <ExecutionSpace Exec>
std::size_t workers_for(const Exec& exec, std::size_t terms) {
  const bool is_short = host_accessible<Exec> && terms <= 8 * longest_light_loop;
  return min_of<std::size_t>(terms, is_short ? 1 : exec.concurrency());
}

/// Finds whether `holds(i)` for every i below `count` < 2^32, each of `workers` taking its share.
template <ExecutionSpace Exec, class Holds>
struct AllOf {
  Holds holds;
  std::size_t count, workers;
  FaultRecorder faults;

  KOKKOS_FUNCTION void operator()(std::size_t worker) const {
    std::uint32_t failures = 0;
    if constexpr (host_accessible<Exec>) {
      const std::size_t end = count * (worker + 1) / workers;
      for (std::size_t i = count * worker / workers; i < end; ++i) failures += !holds(i);
    } else {
      for (std::size_t i = worker; i < count; i += workers) failures += !holds(i);
    }
    if (failures > 0) faults.record(0);
  }
};

/// Waits for that answer. It costs less than a reduction, and on a CPU it vectorizes.
template <ExecutionSpace Exec, class Holds>
bool all_of(const char* label, const Exec& exec, std::size_t count, const Holds& holds) {
  const std::size_t workers = workers_for(exec, count);
  ErrorSlot slot;
  const AllOf<Exec, Holds> check{holds, count, workers, slot.recorder()};
  if constexpr (host_accessible<Exec>)
    run_tasks(label, exec, workers, check);
  else
    Builder<Exec>{exec}.for_each(label, workers, check);
  return !slot.take(exec);
}

/// Waits for `exec`, and throws the fault of a `term_at(i)` that is invalid. It is the slow way.
template <ExecutionSpace Exec, class TermAt>
void refuse_terms(const Exec& exec, const RowIndex& mixtures, std::uint32_t tables,
                  const TermAt& term_at) {
  ErrorSlot slot;
  const FaultRecorder faults = slot.recorder();
  Builder<Exec>{exec}.for_each(
      "theca::mixtures::find_fault", mixtures.rows, KOKKOS_LAMBDA(std::size_t m) {
        for (std::size_t i = mixtures.offsets[m]; i < mixtures.offsets[m + 1]; ++i)
          if (!check_term(term_at(i), tables, m, faults)) return;
      });
  throw_if_faulted(exec, slot);
}

/// Writes each `term_of(mixture, k)`, waits, and throws unless all are valid for so many `tables`.
template <ExecutionSpace Exec, class T, class TermOf>
void write_terms(const Exec& exec, const RowIndex& mixtures, Term<T>* terms, std::uint32_t tables,
                 const TermOf& term_of) {
  write_each("theca::mixtures::terms", exec, mixtures, terms, term_of);
  const auto term_at = KOKKOS_LAMBDA(std::size_t i) { return terms[i]; };
  const auto is_right = KOKKOS_LAMBDA(std::size_t i) { return is_valid(terms[i], tables); };
  if (!all_of("theca::mixtures::check_terms", exec, mixtures.elements, is_right))
    refuse_terms(exec, mixtures, tables, term_at);
  throw_shared_lookup_fault();
}

/// Waits for `exec`, and throws unless `terms` would be valid with these `weights`.
template <ExecutionSpace Exec, class T, class Weight>
void check_weights(const Exec& exec, const RowIndex& mixtures, const Term<T>* terms,
                   std::uint32_t tables, Span<const Weight> weights) {
  const auto term_at = KOKKOS_LAMBDA(std::size_t i) {
    return Term<T>{terms[i].table, static_cast<T>(weights[i])};
  };
  const auto is_right = KOKKOS_LAMBDA(std::size_t i) {
    return is_finite(static_cast<T>(weights[i]));
  };
  if (!all_of("theca::mixtures::check_weights", exec, weights.size(), is_right))
    refuse_terms(exec, mixtures, tables, term_at);
  throw_shared_lookup_fault();
}

template <ExecutionSpace Exec, class T, class Weight>
void store_weights(const Exec& exec, Term<T>* terms, Span<const Weight> weights) {
  constexpr const char* label = "theca::mixtures::store_weights";
  const auto store = KOKKOS_LAMBDA(std::size_t i) { terms[i].weight = static_cast<T>(weights[i]); };
  if (host_accessible<Exec> && workers_for(exec, weights.size()) == 1)
    run_here(label, exec, [&] {
      for (std::size_t i = 0; i < weights.size(); ++i) store(i);
    });
  else
    Builder<Exec>{exec}.for_each(label, weights.size(), store);
  fence(exec, "theca::set_weights");
}

}  // namespace theca::detail
