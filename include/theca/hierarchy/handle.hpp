#pragma once

#include <theca/core/error.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/lease.hpp>
#include <theca/hierarchy/mirror_state.hpp>
#include <theca/hierarchy/virtual_call.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace theca {
namespace detail {

/// Elements that lie one after another: a vector, a `std::array` or a span.
template <class T>
concept Contiguous = requires(const T& elements) {
  { elements.size() } -> std::convertible_to<std::size_t>;
  requires std::is_pointer_v<decltype(elements.data())>;
};

[[noreturn]] void fail_host_access(bool empty);

}  // namespace detail

/// Points to the device half of an object, and keeps it alive. A lambda captures it by value.
/// `T` is const in a read-only handle.
///
///     auto reactor = mirror.view_device();
///     Kokkos::parallel_for(n, KOKKOS_LAMBDA(int i) { flux(i) = reactor->flux(i); });
template <class T, KokkosDevice Device = DefaultDevice>
class Handle {
  template <class Elements>
  using Element =
      detail::ConstLike<std::remove_cvref_t<decltype(*std::declval<const Elements&>().data())>, T>;

 public:
  Handle() = default;
  explicit Handle(detail::Granted granted)
      : object_(static_cast<T*>(granted.root)), lease_(std::move(granted.loan)) {}

  KOKKOS_FUNCTION Handle(const Handle& other)
      : object_(other.object_), lease_(other.lease_), captured_(other.object_ != nullptr) {}
  KOKKOS_FUNCTION Handle& operator=(const Handle& other) { return *this = Handle(other); }
  Handle(Handle&&) noexcept = default;
  Handle& operator=(Handle&&) noexcept = default;
  ~Handle() = default;

  /// A writable handle can stand in for a read-only one.
  template <class U>
    requires std::is_same_v<const U, T>
  KOKKOS_FUNCTION Handle(const Handle<U, Device>& other)
      : object_(other.object_),
        lease_(other.lease_.read_only()),
        captured_(other.object_ != nullptr) {}

  /// For kernels. On the host it throws, wherever that can be told.
  KOKKOS_FUNCTION T* operator->() const {
#if !THECA_GPU_PASS
    if (!detail::host_accessible<Device> || !captured_) detail::fail_host_access(!object_);
#endif
    return object_;
  }
  KOKKOS_FUNCTION T& operator*() const { return *operator->(); }
  KOKKOS_FUNCTION explicit operator bool() const { return object_ != nullptr; }

  /// The device half of host `elements`, as an unmanaged View. It is valid while this handle
  /// lives, until that array is resized or replaced. A writable handle marks it.
  template <detail::Contiguous Elements>
  auto array(const Elements& elements) const& {
    return Kokkos::View<Element<Elements>*, Device, detail::Unmanaged>(locate(elements),
                                                                       elements.size());
  }

  /// The same as a matrix whose rows lie one after another.
  template <detail::Contiguous Elements>
  auto array(const Elements& elements, std::size_t rows, std::size_t columns) const& {
    if (columns == 0 ? elements.size() != 0
                     : elements.size() % columns != 0 || elements.size() / columns != rows)
      detail::fail("an array of ", elements.size(), " elements cannot be seen as ", rows, " x ",
                   columns, ". Give extents whose product is its size.");
    return Kokkos::View<Element<Elements>**, Kokkos::LayoutRight, Device, detail::Unmanaged>(
        locate(elements), rows, columns);
  }

  template <class... Args>
  void array(const Args&...) && {
    static_assert(sizeof...(Args) == 0,
                  "theca: the View would outlive its handle. Keep the handle in a variable: "
                  "auto device = mirror.modify_device(x); auto view = device.array(x);");
  }

 private:
  template <class, KokkosDevice>
  friend class Handle;

  template <class Elements>
  Element<Elements>* locate(const Elements& elements) const {
    const detail::Part part = detail::part_of(Span(elements.data(), elements.size()));
    return static_cast<Element<Elements>*>(detail::device_address(lease_.loan().get(), part));
  }

  T* object_ = nullptr;
  detail::Lease lease_;
  /// Kernels get copies. So a handle that is not one is being used on the host.
  bool captured_ = false;
};

}  // namespace theca
