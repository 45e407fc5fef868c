#pragma once

#include <theca/core/kokkos.hpp>

#include <cstddef>
#include <memory>
#include <span>
#include <typeinfo>

namespace theca::detail {

enum class Direction { to_device, to_host, within_device };

struct Segment {
  std::byte* to;
  const std::byte* from;
  std::size_t bytes;
};

/// All that the engine asks of an execution space instance and its memory.
class Stream {
 public:
  static constexpr int milestones = 2;

  virtual ~Stream() = default;

  /// Whether host code can read and write this device's memory.
  virtual bool is_host_accessible() const = 0;
  /// The instance, if its type is `exec`; otherwise null.
  virtual const void* instance(const std::type_info& exec) const = 0;

  /// Storage in a Kokkos::View, which is freed, or returns to the pool, once no kernel is running.
  virtual std::shared_ptr<std::byte> allocate(const char* label, std::size_t bytes) = 0;
  /// The same in host memory that kernels can reach.
  virtual std::shared_ptr<std::byte> allocate_pinned(const char* label, std::size_t bytes) = 0;

  /// Starts to fill device memory with zeros.
  virtual void zero(std::byte* memory, std::size_t bytes) = 0;
  /// Starts one deep_copy.
  virtual void copy(Direction direction, const Segment& segment) = 0;
  /// Starts one kernel that copies many short segments. The list is in pinned memory.
  virtual void copy_each(std::span<const Segment> segments) = 0;

  /// Puts a milestone after the work started so far.
  virtual void set_milestone(int milestone) = 0;
  virtual bool has_passed(int milestone) = 0;
  virtual void wait() = 0;
};

/// Compiled into the library for each enabled backend.
template <ExecutionSpace Exec>
std::unique_ptr<Stream> open_stream(const Exec& exec);

/// A Kokkos device that keeps its data in its execution space's own memory.
template <class Device>
concept MirrorDevice =
    KokkosDevice<Device> &&
    std::same_as<typename Device::memory_space, typename Device::execution_space::memory_space>;

}  // namespace theca::detail
