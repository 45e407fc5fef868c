#pragma once

#include <theca/core/error.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/hierarchy/describe.hpp>
#include <theca/hierarchy/handle.hpp>
#include <theca/hierarchy/mirror_state.hpp>

#include <concepts>
#include <cstddef>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

namespace theca {
namespace detail {

/// What Mirror and MirrorRef have in common: DualView's protocol, for a whole hierarchy.
template <class T, MirrorDevice Device>
class MirrorBase {
  static constexpr bool writable = !std::is_const_v<T>;

 public:
  using element_type = T;
  using device_type = Device;
  using execution_space = typename Device::execution_space;

  /// Read-only access to one side. Throws if the other side has changes that are not synced.
  Handle<const T, Device> view_device() const {
    return Handle<const T, Device>(state().view_device());
  }
  std::shared_ptr<const T> view_host() const { return host_pointer(state().view_host()); }

  /// Marks the whole object, or one part of the host object and all that the part reaches, as
  /// changed on one side. Throws if any of that is marked on the other.
  Handle<T, Device> modify_device()
    requires writable
  {
    return Handle<T, Device>(state().modify_device(nullptr));
  }
  template <class P>
    requires writable
  Handle<T, Device> modify_device(const P& part) {
    const Part marked = part_of(part);
    return Handle<T, Device>(state().modify_device(&marked));
  }
  std::shared_ptr<T> modify_host() { return host_pointer(state().modify_host(nullptr)); }
  template <class P>
  std::shared_ptr<T> modify_host(const P& part) {
    const Part marked = part_of(part);
    return host_pointer(state().modify_host(&marked));
  }

  /// Moves what is marked, after the instance's earlier work, and waits for it. The instance
  /// defaults to the one that the mirror was made with.
  void sync_device() { state().sync_device(nullptr); }
  void sync_device(const execution_space& exec) { state().sync_device(open_stream(exec).get()); }
  void sync_host() { state().sync_host(nullptr); }
  void sync_host(const execution_space& exec) { state().sync_host(open_stream(exec).get()); }

  bool need_sync_device() const { return state().need_sync_device(); }
  bool need_sync_host() const { return state().need_sync_host(); }

  /// Forgets the marks of both sides, and moves nothing.
  void clear_sync_state() { state().clear_sync_state(); }

  /// The size of the device half, room for growth included.
  std::size_t device_bytes() const { return state().device_bytes(); }
  /// A tree of the members, with their counts, bytes and marks.
  std::string report() const { return state().report(); }

  explicit operator bool() const { return state_ != nullptr; }

 protected:
  MirrorBase() = default;

  template <class Owner>
  MirrorBase(const execution_space& exec, T* object, const std::shared_ptr<Owner>& owner) {
    if (!object) fail("cannot mirror a null pointer. Make the object first.");
    using Object = std::remove_cv_t<T>;
    state_ = make_mirror_state(open_stream(exec), describe<Object>,
                               std::shared_ptr<void>(owner, const_cast<Object*>(object)),
                               typeid(*object));
  }

 private:
  MirrorState& state() const {
    if (!state_) fail("this Mirror is empty. Assign it one from make_mirror or mirror first.");
    return *state_;
  }
  static std::shared_ptr<T> host_pointer(const std::shared_ptr<void>& object) {
    return {object, static_cast<T*>(object.get())};
  }

  std::shared_ptr<MirrorState> state_;
};

}  // namespace detail

/// A host object, which it owns, and its copy on the device. Copies of a Mirror share both.
///
///     theca::Mirror<Grid> grid = theca::make_mirror<Grid>(rows, columns);
template <class T, detail::MirrorDevice Device = DefaultDevice>
class Mirror : public detail::MirrorBase<T, Device> {
 public:
  Mirror() = default;
  Mirror(const typename Device::execution_space& exec, const std::shared_ptr<T>& object)
      : detail::MirrorBase<T, Device>(exec, object.get(), object) {}
};

/// The device copy of a host object that it borrows. It cannot be moved away from that object.
///
///     auto mirror = theca::mirror(reactor);
template <class T, detail::MirrorDevice Device = DefaultDevice>
class MirrorRef : public detail::MirrorBase<T, Device> {
 public:
  MirrorRef(const typename Device::execution_space& exec, T& object)
      : detail::MirrorBase<T, Device>(exec, std::addressof(object), std::shared_ptr<void>()) {}
  MirrorRef(const MirrorRef&) = delete;
  MirrorRef& operator=(const MirrorRef&) = delete;
};

namespace detail {

template <class Device, class Source>
auto mirror_on(const typename Device::execution_space& exec, Source&& source) {
  if constexpr (is_instance<std::remove_cvref_t<Source>, std::shared_ptr>) {
    return Mirror<Pointee<std::remove_cvref_t<Source>>, Device>(exec, source);
  } else {
    static_assert(!std::is_pointer_v<std::remove_cvref_t<Source>>,
                  "theca: mirror takes an object, not a pointer to it. Write theca::mirror(*p), or "
                  "theca::mirror(*this).");
    static_assert(std::is_lvalue_reference_v<Source>,
                  "theca: mirror(x) borrows x, so x cannot be a temporary. Use "
                  "theca::make_mirror<T>(std::move(x)), which owns its object.");
    return MirrorRef<std::remove_reference_t<Source>, Device>(exec, source);
  }
}

}  // namespace detail

/// Copies an object, and all that it reaches, to the device. A `shared_ptr` gives a Mirror, and
/// any other lvalue a MirrorRef.
template <detail::MirrorDevice Device = DefaultDevice, class Source>
[[nodiscard]] auto mirror(Source&& source) {
  return detail::mirror_on<Device>({}, std::forward<Source>(source));
}

template <ExecutionSpace Exec, class Source>
[[nodiscard]] auto mirror(const Exec& exec, Source&& source) {
  return detail::mirror_on<typename Exec::device_type>(exec, std::forward<Source>(source));
}

/// Makes a `T` from the arguments on the host, and mirrors it.
template <class T, detail::MirrorDevice Device = DefaultDevice, class... Args>
  requires std::constructible_from<T, Args...>
[[nodiscard]] Mirror<T, Device> make_mirror(Args&&... args) {
  return {{}, std::make_shared<T>(std::forward<Args>(args)...)};
}

template <class T, ExecutionSpace Exec, class... Args>
  requires(std::constructible_from<T, Args...> && !std::constructible_from<T, Exec, Args...>)
[[nodiscard]] auto make_mirror(const Exec& exec, Args&&... args) {
  return mirror(exec, std::make_shared<T>(std::forward<Args>(args)...));
}

}  // namespace theca
