#pragma once

#include <theca/core/container.hpp>
#include <theca/core/container_state.hpp>
#include <theca/core/dual_array.hpp>
#include <theca/core/error_slot.hpp>
#include <theca/core/finalize.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/lease.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

namespace theca::detail {

/// Whether a container's writable views can change an array. The others reach the host once.
enum class ArrayRole : std::uint8_t { fixed, writable };

/// The base of every container: its arrays, shared between copies, and the view and sync protocol.
/// `Contents` holds the arrays and says how to view them:
///
///     struct Contents {
///       using device_type = Device;
///       struct Layout { float* values; std::size_t size; };  // plain data
///       using ConstView = ...;  // both made from (const Layout&, Lease), in kernels too
///       using View = ...;
///       Layout layout(Side side) const { return {values.data(side), values.size()}; }
///       template <class F> void for_each_array(const F& f) { f(values, ArrayRole::writable); }
///       template <class F> void for_each_number(const F& f) {}  // its other data, to be sent
///       DualArray<float, Device> values;
///     };
///
/// `Derived` adds no data. Library code reaches the protected part through `Internals`.
template <class Derived, class Contents>
class DualContainer {
 public:
  using device_type = typename Contents::device_type;
  using execution_space = typename device_type::execution_space;
  using memory_space = typename device_type::memory_space;
  using const_view_type = typename Contents::ConstView;
  using view_type = typename Contents::View;

  /// Empty, and current on both sides.
  DualContainer() : DualContainer({}, Contents()) { state().sync.note_synced(Side::host, {}); }
  /// Only the device half is current.
  DualContainer(std::string label, const Contents& contents)
      : state_(std::make_shared<State>(std::move(label))) {
    replace(contents);
  }
  // There is no move, so no container is ever without a state.
  DualContainer(const DualContainer&) = default;
  DualContainer& operator=(const DualContainer&) = default;

  const std::string& label() const { return state().sync.label(); }

  /// A read-only view for kernels. Throws if the host half has changes.
  KOKKOS_FUNCTION const_view_type view_device() const {
#if !THECA_GPU_PASS
    if (!is_kernel_copy_) return read(Side::device);
#endif
    return {layout(), Lease()};
  }
  /// Marks the device half as changed and gives a writable view for kernels. In a kernel, where
  /// the container is a member of a mirrored object, that object's mark stands for it.
  KOKKOS_FUNCTION view_type modify_device() {
#if !THECA_GPU_PASS
    if (!is_kernel_copy_) return write(Side::device);
#endif
    return {layout(), Lease()};
  }
  /// A read-only view of the half that holds this container: in the device half of a mirror the
  /// device's, and otherwise the host's. It is for methods that run on both sides.
  KOKKOS_FUNCTION const_view_type view_here() const {
#if !THECA_GPU_PASS
    if (!is_kernel_copy_) return read(Side::host);
#endif
    return {layout(), Lease()};
  }
  /// A read-only view for host code. Throws if the device half has changes.
  const_view_type view_host() const { return read(Side::host); }
  /// Marks the host half as changed and gives a writable view for host code.
  view_type modify_host() { return write(Side::host); }

  bool need_sync_host() const { return state().sync.has_changes(Side::device); }
  bool need_sync_device() const { return state().sync.has_changes(Side::host); }

  /// Waits for the work on `exec`, and brings the device's changes to the host.
  void sync_host(const execution_space& exec = {}) {
    sync_host_and_check([&] { sync(Side::host, exec); });
  }
  /// Brings the host's changes to the device. They have arrived when it returns.
  void sync_device(const execution_space& exec = {}) { sync(Side::device, exec); }

  /// See `Container`.
  Derived kernel_copy() const {
    Derived copy = static_cast<const Derived&>(*this);
    DualContainer& base = copy;
    base.layout_ = layout();
    base.state_ = state().sync.share();
    base.is_kernel_copy_ = true;
    return copy;
  }
  std::uint64_t storage_version() const { return state().sync.version(); }

 protected:
  using Layout = typename Contents::Layout;

  /// The device's addresses and sizes, current or not.
  KOKKOS_FUNCTION Layout layout() const {
#if THECA_GPU_PASS
    if (!is_kernel_copy_)
      Kokkos::abort("theca: a kernel captured a container. Capture its view_device() instead.");
#else
    if (!is_kernel_copy_) return contents().layout(Side::device);
#endif
    return layout_;
  }

  const Contents& contents() const { return *state().contents; }
  ContainerState& sync_state() const { return state().sync; }

  /// Gives this container and its copies other arrays, of which only the device half is current.
  void replace(const Contents& contents) {
    auto shared = share_until_finalize(new Contents(contents));
    shared->for_each_array([](auto& array, ArrayRole) { array.drop_host_half(); });
    state().sync.reset(shared);
    state().contents = std::move(shared);
  }

 private:
  friend struct Internals;

  struct State : Loan {
    explicit State(std::string label) : Loan(nullptr), sync(std::move(label)) {}
    ContainerState sync;
    std::shared_ptr<Contents> contents;
  };

  State& state() const {
    if (is_kernel_copy_)
      fail("a container in the device half of a mirror offers only its sizes, view_device() and ",
           "modify_device(). Make other calls on the host object's container.");
    return static_cast<State&>(*state_.loan());
  }

  const_view_type read(Side side) const {
    state().sync.require_current(side);
    return {contents().layout(side), state().sync.share()};
  }

  view_type write(Side side) { return {contents().layout(side), state().sync.write(side)}; }

  void sync(Side side, const execution_space& exec) {
    const auto of_host = [this] { return host_fingerprint(); };
    if (!state().sync.must_copy_to(side, of_host)) return;
    state().contents->for_each_array([&](auto& array, ArrayRole role) {
      if (role == ArrayRole::writable || !array.has_host_half()) array.copy_to(side, exec);
    });
    fence(exec, "theca::sync");
    state().sync.note_synced(side, of_host);
  }

  std::uint64_t host_fingerprint() const {
    std::uint64_t sum = 0;
    state().contents->for_each_array([&](auto& array, ArrayRole role) {
      if (role == ArrayRole::writable) sum = 31 * sum + array.host_fingerprint();
    });
    return sum;
  }

  Lease state_;  // of a State; in a kernel copy, of the arrays alone
  Layout layout_{};
  bool is_kernel_copy_ = false;
};

/// What builders and algorithms may do with a container.
struct Internals {
  /// The arrays, current or not.
  template <class Derived, class Contents>
  static const Contents& contents(const DualContainer<Derived, Contents>& container) {
    return container.contents();
  }
  /// The arrays, for kernels to read. Throws if the host half has changes.
  template <class Derived, class Contents>
  static const Contents& read(const DualContainer<Derived, Contents>& container) {
    container.sync_state().require_current(Side::device);
    return container.contents();
  }
  /// The arrays, for kernels to write. Marks the device half.
  template <class Derived, class Contents>
  static const Contents& write(DualContainer<Derived, Contents>& container) {
    container.sync_state().mark(Side::device);
    return container.contents();
  }
  template <class Derived, class Contents>
  static void replace(DualContainer<Derived, Contents>& container, const Contents& contents) {
    container.replace(contents);
  }
  template <class Derived, class Contents>
  static ContainerState& sync_state(const DualContainer<Derived, Contents>& container) {
    return container.sync_state();
  }
};

}  // namespace theca::detail
