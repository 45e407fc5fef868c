#pragma once

#include <theca/core/error.hpp>
#include <theca/core/host_tasks.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/hierarchy/arena.hpp>
#include <theca/hierarchy/describe.hpp>
#include <theca/hierarchy/handle.hpp>

#include <concepts>
#include <cstddef>
#include <memory>
#include <type_traits>

namespace theca {
namespace detail {

/// The engine behind DeviceObject. A null `stream` is the one it was made with.
class ArenaState {
 public:
  virtual ~ArenaState() = default;

  /// Both throw if the arena has overflowed.
  virtual Granted lend(bool writable) = 0;
  virtual std::size_t used_bytes() = 0;

  virtual void* place_for_root() = 0;
  virtual Arena arena() = 0;
  virtual void sync_host(Stream* stream) = 0;
  virtual std::shared_ptr<const void> view_host() const = 0;
  virtual bool need_sync_host() const = 0;
};

/// Zeroed room for the root object and an arena of `capacity` bytes.
std::shared_ptr<ArenaState> make_arena_state(std::unique_ptr<Stream> stream, Describe describe,
                                             std::size_t capacity);

/// A kernel that constructs a T. It is built up one argument at a time, since nvcc's lambdas
/// cannot capture a pack.
template <class T, class... Args>
struct Construct {
  KOKKOS_FUNCTION void operator()(int, const auto&... earlier) const { new (place) T(earlier...); }
  void* place;
};

template <class T, class First, class... Rest>
struct Construct<T, First, Rest...> {
  Construct(void* place, const First& head, const Rest&... tail)
      : first(head), rest{place, tail...} {}
  KOKKOS_FUNCTION void operator()(int, const auto&... earlier) const { rest(0, earlier..., first); }
  First first;
  Construct<T, Rest...> rest;
};

}  // namespace detail

/// An object that is constructed in a kernel, and filled by kernels from an Arena. Copies share.
///
///     auto mesh = theca::make_on_device<Mesh>(arena_bytes, cells);
///     const auto device = mesh.modify_device();
///     const theca::Arena arena = mesh.arena();
///     Kokkos::parallel_for(cells, KOKKOS_LAMBDA(int i) { device->refine(i, arena); });
///     mesh.sync_host();
template <class T, detail::MirrorDevice Device = DefaultDevice>
class DeviceObject {
 public:
  using element_type = T;
  using device_type = Device;
  using execution_space = typename Device::execution_space;

  DeviceObject() = default;

  /// Runs `T(arena, args...)` in a kernel, or `T(args...)` if T takes no arena.
  template <class... Args>
  DeviceObject(const execution_space& exec, std::size_t arena_bytes, const Args&... args)
      : state_(
            detail::make_arena_state(detail::open_stream(exec), detail::describe<T>, arena_bytes)) {
    if constexpr (std::constructible_from<T, const Arena&, const Args&...>) {
      construct(exec, arena(), args...);
    } else {
      static_assert(std::constructible_from<T, const Args&...>,
                    "theca: make_on_device<T>(bytes, args...) needs a KOKKOS_FUNCTION constructor "
                    "T(const theca::Arena&, args...) or T(args...).");
      construct(exec, args...);
    }
    static_cast<void>(used_bytes());
  }

  /// These wait for the instance that it was made with, and throw if the arena has overflowed.
  Handle<const T, Device> view_device() const {
    return Handle<const T, Device>(state().lend(false));
  }
  Handle<T, Device> modify_device() { return Handle<T, Device>(state().lend(true)); }
  std::size_t used_bytes() const { return state().used_bytes(); }

  /// For kernels to allocate from. It is valid while this object or a handle to it lives.
  Arena arena() { return state().arena(); }

  /// Brings a read-only copy of the whole object to the host.
  void sync_host() { state().sync_host(nullptr); }
  void sync_host(const execution_space& exec) {
    state().sync_host(detail::open_stream(exec).get());
  }
  bool need_sync_host() const { return state().need_sync_host(); }
  /// That copy, which later syncs leave as it is.
  std::shared_ptr<const T> view_host() const {
    return std::static_pointer_cast<const T>(state().view_host());
  }

  explicit operator bool() const { return state_ != nullptr; }

 private:
  template <class... Args>
  void construct(const execution_space& exec, const Args&... args) {
    const detail::Construct<T, Args...> kernel{state().place_for_root(), args...};
    if constexpr (detail::host_accessible<Device>)
      detail::run_here("theca::construct", exec, [&] { kernel(0); });
    else
      Kokkos::parallel_for("theca::construct", Kokkos::RangePolicy<execution_space>(exec, 0, 1),
                           kernel);
  }

  detail::ArenaState& state() const {
    if (!state_)
      detail::fail("this DeviceObject is empty. Assign it one from make_on_device first.");
    return *state_;
  }

  std::shared_ptr<detail::ArenaState> state_;
};

/// Constructs a described class on the device, with an arena of `arena_bytes` for its members.
template <class T, detail::MirrorDevice Device = DefaultDevice, class... Args>
[[nodiscard]] DeviceObject<T, Device> make_on_device(std::size_t arena_bytes, const Args&... args) {
  return {typename Device::execution_space(), arena_bytes, args...};
}

template <class T, ExecutionSpace Exec, class... Args>
[[nodiscard]] DeviceObject<T, typename Exec::device_type> make_on_device(const Exec& exec,
                                                                         std::size_t arena_bytes,
                                                                         const Args&... args) {
  return {exec, arena_bytes, args...};
}

}  // namespace theca
