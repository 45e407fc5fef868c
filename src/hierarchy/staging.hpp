#pragma once

#include <theca/hierarchy/stream.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace theca::detail {

inline Segment segment_for(Direction direction, std::byte* device, std::byte* staged,
                           Offset bytes) {
  return direction == Direction::to_device ? Segment{device, staged, bytes}
                                           : Segment{staged, device, bytes};
}

/// The use, for one transfer, of the process's pinned pool. The pool is allocated once, since
/// pinning memory takes longer than copying it, and is freed at Kokkos::finalize.
class Staging {
 public:
  static constexpr std::size_t ring_bytes = std::size_t{32} << 20;

  /// One that waits for other ranks may take for ever if their threads wait for this one's. So
  /// nothing waits for its end: other transfers pin memory of their own meanwhile.
  enum class Use : std::uint8_t { none, local, with_other_ranks };

  /// Waits for the stream first, so that no other thread's transfer waits behind its kernels.
  explicit Staging(Stream& stream, Use use = Use::local);
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging();

  std::byte* ring() const { return ring_; }

  /// Starts the copies: a deep_copy for each long segment, and one kernel for many short ones.
  void copy(Direction direction, std::span<const Segment> segments);
  /// Waits for them.
  void finish();
  void copy_and_finish(Direction direction, std::span<const Segment> segments) {
    copy(direction, segments);
    finish();
  }

 private:
  void launch_listed();

  Stream& stream_;
  std::shared_ptr<std::byte> own_memory_;  // or null, if it has the pool
  std::byte* ring_;
  Segment* list_;
  std::size_t launched_ = 0, listed_ = 0;
  bool busy_ = false;
};

}  // namespace theca::detail
