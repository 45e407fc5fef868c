#pragma once
// The one header that knows how Kokkos 3.4, 4.x and 5.x differ.

#include <Kokkos_Core.hpp>

#include <string>

static_assert(KOKKOS_VERSION >= 30400, "theca: Kokkos 3.4 or later is needed.");

#if defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL) || defined(KOKKOS_ENABLE_THREADS) || \
    defined(KOKKOS_ENABLE_HPX)
#error "theca: the backends are CUDA, OpenMP and Serial. Use a Kokkos that enables no other."
#endif

/// 1 while the compiler generates code for a GPU, otherwise 0.
#ifdef __CUDA_ARCH__
#define THECA_GPU_PASS 1
#else
#define THECA_GPU_PASS 0
#endif

/// Goes before a host-device template that host code may hand a host-only callable.
#ifdef __NVCC__
#define THECA_TAKES_HOST_CALLABLES _Pragma("nv_exec_check_disable")
#else
#define THECA_TAKES_HOST_CALLABLES
#endif

namespace theca {

/// A Kokkos execution space, such as `Kokkos::Cuda`.
template <class T>
concept ExecutionSpace = Kokkos::is_execution_space<T>::value;

/// A `Kokkos::Device`, an execution space or a memory space.
template <class T>
concept KokkosDevice = requires {
  typename T::execution_space;
  typename T::memory_space;
};

using DefaultDevice = Kokkos::DefaultExecutionSpace::device_type;

namespace detail {

/// Whether host code can read the memory of `Device`, as on the CPU backends.
template <KokkosDevice Device>
inline constexpr bool host_accessible =
    Kokkos::SpaceAccessibility<Kokkos::HostSpace, typename Device::memory_space>::accessible;

/// Host memory that a GPU reads directly.
#ifdef KOKKOS_ENABLE_CUDA
using PinnedSpace = Kokkos::CudaHostPinnedSpace;
#else
using PinnedSpace = Kokkos::HostSpace;
#endif

using Unmanaged = Kokkos::MemoryTraits<Kokkos::Unmanaged>;

/// Waits for the work of one instance.
template <ExecutionSpace Exec>
void fence(const Exec& exec, [[maybe_unused]] const std::string& label) {
#if KOKKOS_VERSION >= 30500
  exec.fence(label);
#else
  exec.fence();
#endif
}

/// Waits for the work of every instance. Only for allocation and destruction.
inline void fence_all([[maybe_unused]] const std::string& label) {
#if KOKKOS_VERSION >= 30500
  Kokkos::fence(label);
#else
  Kokkos::fence();
#endif
}

/// Shows its lifetime as a region in Kokkos Tools.
class ToolsRegion {
 public:
  explicit ToolsRegion(const char* name) {
    if (Kokkos::Tools::profileLibraryLoaded()) Kokkos::Profiling::pushRegion(name);
  }
  ToolsRegion(const ToolsRegion&) = delete;
  ToolsRegion& operator=(const ToolsRegion&) = delete;
  ~ToolsRegion() { Kokkos::Profiling::popRegion(); }
};

}  // namespace detail
}  // namespace theca
