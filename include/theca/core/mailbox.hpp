#pragma once

#include <theca/core/kokkos.hpp>

#include <cstddef>
#include <cstdint>

namespace theca::detail {

/// A few words that kernels write and the host reads after a fence, with no copy. They start as
/// zero and come from a pool, so taking one costs no allocation.
///
///     Mailbox box;
///     std::uint64_t* const answer = box.for_kernels();  // a kernel on exec writes *answer
///     const std::uint64_t result = box.wait(exec)[0];
class Mailbox {
 public:
  static constexpr std::size_t words = 32;

  Mailbox();
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;
  ~Mailbox();

  std::uint64_t* for_kernels() {
    in_flight_ = true;
    return words_;
  }

  template <ExecutionSpace Exec>
  std::uint64_t* wait([[maybe_unused]] const Exec& exec) {
    // A CPU's kernels have finished by the time their launch returns.
    if constexpr (!host_accessible<Exec>) fence(exec, "theca::wait_for_result");
    in_flight_ = false;
    return words_;
  }

 private:
  std::uint64_t* words_;
  bool in_flight_ = false;
};

}  // namespace theca::detail
