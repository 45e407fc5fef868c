#pragma once

#include <theca/core/error_slot.hpp>

#include <cstddef>
#include <string>

namespace theca::detail {

/// Tells the host, once, that kernels have found a concurrent container full. If the container goes
/// before the host has been told, it prints the error.
class Refusals {
 public:
  Refusals(std::string label, std::size_t keys, std::size_t values);
  ~Refusals();

  FaultRecorder recorder() { return slot_.recorder(); }

  /// The problem with the inserts refused since the last call, or nothing. It waits only if there
  /// is one.
  std::string take();
  /// Throws what `take` gives.
  void check();

 private:
  std::string label_;
  std::size_t keys_, values_;
  ErrorSlot slot_;
};

}  // namespace theca::detail
