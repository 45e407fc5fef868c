#pragma once

#include <theca/core/error.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/side.hpp>

#include <Kokkos_DualView.hpp>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

namespace theca::detail {

/// Queues a copy between two memory spaces.
template <class ToSpace, class FromSpace, ExecutionSpace Exec>
void copy_bytes(const Exec& exec, void* to, const void* from, std::size_t bytes) {
  if (bytes == 0 || to == from) return;
  using To = Kokkos::View<char*, ToSpace, Unmanaged>;
  using From = Kokkos::View<const char*, FromSpace, Unmanaged>;
  Kokkos::deep_copy(exec, To(static_cast<char*>(to), bytes),
                    From(static_cast<const char*>(from), bytes));
}

/// Queues zeros for GPU memory that kernels will write only in part, so that copying all of it to
/// the host reads nothing uninitialized.
template <ExecutionSpace Exec>
void initialize_on_gpu([[maybe_unused]] const Exec& exec, [[maybe_unused]] void* begin,
                       [[maybe_unused]] std::size_t bytes) {
  if constexpr (!host_accessible<Exec>) {
    using Bytes = Kokkos::View<char*, typename Exec::memory_space, Unmanaged>;
    if (bytes > 0) Kokkos::deep_copy(exec, Bytes(static_cast<char*>(begin), bytes), 0);
  }
}

/// Asks the system to back fresh host memory with huge pages, which fault in faster and make random
/// access cheaper.
void prefer_huge_pages(void* begin, std::size_t bytes);

/// A hash of host memory, which tells whether it has changed.
std::uint64_t fingerprint(const void* begin, std::size_t bytes);

/// More than any machine has, so a larger size is a mistake.
inline constexpr std::size_t most_bytes = std::size_t{1} << 47;

/// The alignment that every Kokkos allocation has.
inline constexpr std::size_t view_alignment = 64;

/// Whether `Kokkos::View<T*>` is an array of T.
template <class T>
concept Viewable = std::is_default_constructible_v<T> && !std::is_pointer_v<T> &&
                   !std::is_array_v<T> && (alignof(T) <= view_alignment);

/// What a View holds in place of any other T.
template <std::size_t Size>
struct Bytes {
  unsigned char bytes[Size];
};

/// An uninitialized device array that becomes a DualView when the host first asks for it. Copies
/// share. Its memory is neither freed nor reused under a kernel that is still running.
///
///     const DualArray<float, Device> weights(exec, "theca::weights", count);
///     float* const on_device = weights.data();
template <class T, KokkosDevice Device>
class DualArray {
  using Stored = std::conditional_t<Viewable<T>, T, Bytes<sizeof(T)>>;
  using Exec = typename Device::execution_space;
  using Memory = typename Device::memory_space;
  using Dual = Kokkos::DualView<Stored*, Kokkos::Device<Exec, Memory>>;
  /// On CPU backends the two halves are the same memory, which needs no DualView.
  static constexpr bool is_one_half = host_accessible<Device>;
  static constexpr std::size_t slack = alignof(T) > view_alignment ? 1 : 0;

 public:
  using DeviceView = typename Dual::t_dev;

  DualArray() = default;

  DualArray(const Exec& exec, const std::string& label, std::size_t size) : size_(size) {
    if (size > most_bytes / sizeof(T))
      fail(label, " would hold ", size, " elements of ", sizeof(T),
           " bytes, which is over the limit of 2^47 bytes. Check the sizes given.");
    if (size > 0) device_ = allocate<DeviceView>(label, size + slack, exec);
  }

  /// Shares a View's elements.
  explicit DualArray(const DeviceView& view)
    requires Viewable<T>
      : device_(view), size_(view.size()) {}

  std::size_t size() const { return size_; }

  /// A GPU array's host address is null until the first copy to it.
  T* data(Side side = Side::device) const {
    if (side == Side::device || is_one_half) return aligned(device_.data());
    return dual_ ? aligned(dual_->view_host().data()) : nullptr;
  }

  DeviceView view() const
    requires Viewable<T>
  {
    if (size_ == device_.size()) return device_;
    return DeviceView(device_, std::pair<std::size_t, std::size_t>(0, size_));
  }

  /// The first `size` elements of the same device allocation, without a host half.
  DualArray first(std::size_t size) const {
    DualArray part;
    part.device_ = device_;
    part.size_ = size;
    return part;
  }

  /// Whether another array or View refers to the device allocation, or none owns it.
  bool is_shared() const { return device_.use_count() != (dual_ ? 2 : 1); }

  bool has_host_half() const { return is_one_half || dual_; }

  void drop_host_half() { dual_.reset(); }

  /// The fingerprint of a host half that is apart from the device's, or else 0.
  std::uint64_t host_fingerprint() const {
    return dual_ ? fingerprint(data(Side::host), size_ * sizeof(T)) : 0;
  }

  /// The host's address, whether or not anything has been copied there.
  T* make_host_half() {
    if (!has_host_half() && size_ > 0)
      dual_.emplace(device_, allocate<typename Dual::t_host>("theca::host_half", device_.size()));
    return data(Side::host);
  }

  /// Queues a copy from the other side.
  void copy_to(Side side, const Exec& exec) {
    if (size_ == 0) return;
    make_host_half();
    using Host = typename Dual::t_host::memory_space;
    if (side == Side::host)
      copy_bytes<Host, Memory>(exec, data(Side::host), data(), size_ * sizeof(T));
    else
      copy_bytes<Memory, Host>(exec, data(), data(Side::host), size_ * sizeof(T));
  }

 private:
  template <class View, class... Instance>
  static View allocate(const std::string& label, std::size_t size, const Instance&... exec) {
    try {
      View view(Kokkos::view_alloc(exec..., Kokkos::WithoutInitializing, label), size);
      if constexpr (host_accessible<typename View::device_type>)
        prefer_huge_pages(view.data(), size * sizeof(T));
      return view;
    } catch (const std::exception& cause) {
      fail(label, " needs ", size * sizeof(T), " bytes, which ", View::memory_space::name(),
           " memory does not have. Free some, or use a smaller input. Kokkos said: ", cause.what());
    }
  }

  // Older Kokkos gives the address of a View of Kokkos::Arrays as that of their first number.
  static T* aligned(void* address) {
    const std::size_t gap = slack * (-reinterpret_cast<std::uintptr_t>(address) % alignof(T));
    return reinterpret_cast<T*>(static_cast<char*>(address) + gap);
  }

  DeviceView device_;
  std::optional<Dual> dual_;
  std::size_t size_ = 0;
};

}  // namespace theca::detail
