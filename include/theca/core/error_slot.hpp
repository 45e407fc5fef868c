#pragma once

#include <theca/core/kokkos.hpp>
#include <theca/core/mailbox.hpp>

#include <cstdint>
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
    if (*static_cast<volatile std::uint64_t*>(words_) != 0) return;
    if (Kokkos::atomic_compare_exchange(words_, std::uint64_t{0}, std::uint64_t{1}) != 0) return;
    words_[1] = static_cast<std::uint64_t>(code);
    words_[2] = first;
    words_[3] = second;
    words_[4] = third;
  }

  /// Empties the record. The kernels that write it must have finished.
  std::optional<Fault> take() const {
    if (words_[0] == 0) return std::nullopt;
    const Fault fault{words_[1], words_[2], words_[3], words_[4]};
    words_[0] = 0;
    return fault;
  }

 private:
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

}  // namespace theca::detail
