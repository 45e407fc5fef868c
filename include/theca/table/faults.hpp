#pragma once
// What a lookup does when it cannot answer.

#include <theca/core/bits.hpp>
#include <theca/core/error_slot.hpp>

#include <cstdint>

namespace theca {
namespace detail {

/// The comments give the values that go with each.
enum class LookupFault : std::uint8_t {
  outside,          ///< x, the end that it is beyond, the table
  unknown_table,    ///< the table, how many there are, the mixture
  unknown_mixture,  ///< the mixture, how many there are, the query
  bad_weight,       ///< the weight, its table, the mixture
};

/// Stands for a table, mixture or query that has no number.
inline constexpr std::uint64_t unnumbered = ~std::uint64_t{0};

/// A real number as one of a Fault's values.
KOKKOS_INLINE_FUNCTION std::uint64_t fault_value(double x) { return bit_cast<std::uint64_t>(x); }

[[noreturn]] void throw_lookup_fault(const Fault& fault);

/// Where lookups in users' kernels record their faults: one slot for the process.
FaultRecorder shared_lookup_recorder();
void throw_shared_lookup_fault();

/// Waits for `exec`, and throws what its kernels left in `slot`, or else what a user's kernel did.
template <ExecutionSpace Exec>
void throw_if_faulted(const Exec& exec, ErrorSlot& slot) {
  if (const auto fault = slot.take(exec)) throw_lookup_fault(*fault);
  throw_shared_lookup_fault();
}

/// Records a fault, or throws it if there is nowhere to record it, as in host code.
KOKKOS_INLINE_FUNCTION __attribute__((cold)) void report(FaultRecorder recorder, LookupFault code,
                                                         std::uint64_t first, std::uint64_t second,
                                                         std::uint64_t third) {
#if !THECA_GPU_PASS
  if (!recorder.words())
    throw_lookup_fault({static_cast<std::uint64_t>(code), first, second, third});
#endif
  recorder.record(code, first, second, third);
}

}  // namespace detail

/// A lookup that fails in your own kernel gives NaN and records why. This waits for the work on
/// `exec`, then throws the first such error, from any table or kernel. So does every `sync_host`,
/// once its data has arrived.
template <ExecutionSpace Exec = Kokkos::DefaultExecutionSpace>
void check_lookups(const Exec& exec = {}) {
  detail::fence(exec, "theca::check_lookups");
  detail::throw_shared_lookup_fault();
}

}  // namespace theca
