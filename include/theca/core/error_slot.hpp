#pragma once

#include <theca/core/kokkos.hpp>
#include <theca/core/mailbox.hpp>

#include <cstdint>
#include <functional>
#include <optional>

namespace theca::detail {

/// What a kernel found wrong: a code of the caller's choice, and the values for the message.
struct Fault {
  std::uint64_t code, first, second, third;
};

/// What a kernel captures to report a Fault. The first one is kept.
class FaultRecorder {
 public:
  FaultRecorder() = default;
  KOKKOS_FUNCTION explicit FaultRecorder(std::uint64_t* words) : words_(words) {}

  /// Where it records; null for a default-constructed one.
  KOKKOS_FUNCTION std::uint64_t* words() const { return words_; }

  template <class Code>
  KOKKOS_FUNCTION void record(Code code, std::uint64_t first = 0, std::uint64_t second = 0,
                              std::uint64_t third = 0) const {
    if (state() != empty) return;
    if (Kokkos::atomic_compare_exchange(words_, std::uint64_t{empty}, std::uint64_t{begun}) !=
        empty)
      return;
    words_[1] = static_cast<std::uint64_t>(code);
    words_[2] = first;
    words_[3] = second;
    words_[4] = third;
    order_accesses();
    state() = whole;
  }

  /// Empties the record, unless a running kernel has yet to finish writing it.
  std::optional<Fault> take() const {
    if (state() != whole) return std::nullopt;
    order_accesses();
    const Fault fault{words_[1], words_[2], words_[3], words_[4]};
    order_accesses();
    state() = empty;
    return fault;
  }

 private:
  enum State : std::uint8_t { empty, begun, whole };

  KOKKOS_FUNCTION volatile std::uint64_t& state() const { return *words_; }

  /// Kokkos's fence does not order a GPU's writes as the host sees them.
  KOKKOS_FUNCTION static void order_accesses() {
#if THECA_GPU_PASS
    __threadfence_system();
#else
    Kokkos::memory_fence();
#endif
  }

  std::uint64_t* words_ = nullptr;
};

/// Carries an error from a kernel to the host, which words and throws it. It costs a kernel
/// nothing until something goes wrong.
///
///     ErrorSlot slot;
///     const FaultRecorder faults = slot.recorder();  // in a kernel: faults.record(full, row)
///     if (const auto fault = slot.take(exec)) fail("row ", fault->first, " is full.");
class ErrorSlot {
 public:
  FaultRecorder recorder() { return FaultRecorder(box_.for_kernels()); }

  /// Whether a kernel has begun to record a Fault. It does not wait.
  bool is_pending() { return *static_cast<volatile std::uint64_t*>(box_.for_kernels()) != 0; }

  /// Waits for the work on `exec`, and empties the slot.
  template <ExecutionSpace Exec>
  std::optional<Fault> take(const Exec& exec) {
    return FaultRecorder(box_.wait(exec)).take();
  }

 private:
  Mailbox box_;
};

/// Has every `sync_host` end with `check`, which throws what users' own kernels have recorded.
void end_host_syncs_with(void (*check)());

/// Calls `sync`, and then throws an error that a user's kernel has recorded. One `sync_host` may be
/// a part of another. Only the outermost checks, so that all the data has arrived when it throws.
void sync_host_and_check(const std::function<void()>& sync);

}  // namespace theca::detail
