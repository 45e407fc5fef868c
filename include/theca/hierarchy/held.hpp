#pragma once
// Members that manage device memory themselves: Views, DualViews and Theca's containers.

#include <theca/core/container.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/hierarchy/stream.hpp>

#include <cstdint>
#include <type_traits>

namespace theca::detail {

/// A mirror's own reference to what such a member refers to.
class Held {
 public:
  virtual ~Held() = default;

  /// The bytes that stand for the member on the device.
  virtual const void* image() const = 0;
  virtual std::size_t size() const = 0;
  /// Whether the host member still refers to what the image does.
  virtual bool matches(const void* member) const = 0;

  /// Whether it has two halves. The rest of this interface is for those that do.
  virtual bool is_dual() const { return false; }
  /// Whether its device arrays have been replaced since the image was made.
  virtual bool is_outdated() const { return false; }
  /// Whether it refuses access to a stale host half by itself.
  virtual bool guards_host_half() const { return false; }
  virtual bool need_sync_device() const { return false; }
  virtual bool need_sync_host() const { return false; }
  /// `marked` says that the mirror's marks reach the member. Its own marks come first, as they do
  /// in `mark_device`.
  virtual void sync_device(Stream& /*stream*/, bool /*marked*/) {}
  virtual void mark_device() {}
  virtual void sync_host(Stream& /*stream*/) {}
};

template <class T>
concept DualView = requires(T& dual) {
  typename T::t_dev;
  typename T::t_host;
  dual.need_sync_device();
};

template <class T>
concept SelfManaged = Kokkos::is_view<T>::value || DualView<T> || Container<T>;

/// A View's own `==` overlooks strides.
template <class View>
bool is_same_view(const View& a, const View& b) {
  bool same = a == b;
  for (unsigned r = 0; r != View::rank; ++r) same = same && a.stride(r) == b.stride(r);
  return same;
}

template <class View>
class HeldView final : public Held {
 public:
  explicit HeldView(const View& view) : view_(view) {}
  const void* image() const override { return &view_; }
  std::size_t size() const override { return sizeof(View); }
  bool matches(const void* member) const override {
    return is_same_view(*static_cast<const View*>(member), view_);
  }

 private:
  View view_;
};

/// What DualViews and containers share.
template <class T>
class HeldDual : public Held {
 public:
  explicit HeldDual(const T& member) : dual_(member) {}
  std::size_t size() const override { return sizeof(T); }
  bool is_dual() const override { return true; }
  bool need_sync_device() const override { return dual_.need_sync_device(); }
  bool need_sync_host() const override { return dual_.need_sync_host(); }

  void sync_device(Stream& stream, bool marked) override {
    // A container knows by itself whether a view may have written its host half.
    if constexpr (DualView<T>)
      if (marked && !need_sync_host()) dual_.modify_host();
    if (marked || need_sync_device())
      on_instance(stream, [&](const Exec& exec) { dual_.sync_device(exec); });
  }

  void mark_device() override {
    if (!need_sync_device() && !need_sync_host()) static_cast<void>(dual_.modify_device());
  }

  void sync_host(Stream& stream) override {
    if (need_sync_host()) on_instance(stream, [&](const Exec& exec) { dual_.sync_host(exec); });
  }

 protected:
  T dual_;

 private:
  using Exec = typename T::execution_space;

  /// The mirror waits for its own instance. A member of another space is waited for here.
  template <class F>
  static void on_instance(Stream& stream, const F& sync) {
    if (const void* same = stream.instance(typeid(Exec)))
      return sync(*static_cast<const Exec*>(same));
    sync(Exec());
    fence(Exec(), "theca::sync_member");
  }
};

template <class T>
class HeldDualView final : public HeldDual<T> {
 public:
  using HeldDual<T>::HeldDual;
  const void* image() const override { return &this->dual_; }
  bool matches(const void* member) const override {
    const T& other = *static_cast<const T*>(member);
    return is_same_view(other.view_device(), this->dual_.view_device()) &&
           is_same_view(other.view_host(), this->dual_.view_host());
  }
};

template <class T>
class HeldContainer final : public HeldDual<T> {
 public:
  explicit HeldContainer(const T& member)
      : HeldDual<T>(member), image_(member.kernel_copy()), version_(member.storage_version()) {}
  const void* image() const override { return &image_; }
  bool matches(const void* member) const override {
    return static_cast<const T*>(member)->storage_version() == version_;
  }
  bool guards_host_half() const override { return true; }
  bool is_outdated() const override { return !matches(&this->dual_); }

 private:
  T image_;
  std::uint64_t version_;
};

template <SelfManaged T>
std::unique_ptr<Held> hold(const void* member) {
  using Holder = std::conditional_t<Container<T>, HeldContainer<T>,
                                    std::conditional_t<DualView<T>, HeldDualView<T>, HeldView<T>>>;
  return std::make_unique<Holder>(*static_cast<const T*>(member));
}

/// Whether a GPU kernel cannot follow the member.
template <SelfManaged T>
inline constexpr bool out_of_gpu_reach = [] {
  if constexpr (Container<T>)
    return host_accessible<typename T::execution_space>;
  else
    return std::is_same_v<typename T::memory_space, Kokkos::HostSpace>;
}();

}  // namespace theca::detail
