#pragma once

#include <concepts>
#include <cstdint>

namespace theca::detail {

/// A Theca container, as a mirror sees one that is a member of a mirrored class. Copies share.
///
/// `kernel_copy()` gives a container that keeps the device arrays alive, and whose bytes, placed in
/// device memory, answer `view_device()` and `modify_device()` inside a kernel on every backend
/// without touching host state. `storage_version()` is unique in the process to those arrays and
/// their sizes, so a mirror knows when to take a new copy.
template <class T>
concept Container = std::copyable<T> &&
                    requires(T& container, const T& constant, typename T::execution_space exec) {
                      { constant.kernel_copy() } -> std::same_as<T>;
                      { constant.storage_version() } -> std::same_as<std::uint64_t>;
                      { constant.need_sync_device() } -> std::same_as<bool>;
                      { constant.need_sync_host() } -> std::same_as<bool>;
                      container.modify_device();
                      container.sync_device(exec);
                      container.sync_host(exec);
                    };

}  // namespace theca::detail
