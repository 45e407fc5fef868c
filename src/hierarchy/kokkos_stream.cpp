// Stream for each Kokkos backend.
#include <theca/core/dual_array.hpp>
#include <theca/core/error.hpp>
#include <theca/core/finalize.hpp>
#include <theca/core/pool.hpp>
#include <theca/hierarchy/stream.hpp>

#include <cstdint>
#include <cstring>

#include "core/threads.hpp"

namespace theca::detail {

/// Tells how far an instance has come. The portable form can only wait for all of its work.
template <class Exec>
class Milestone {
 public:
  void set(const Exec&) {}
  bool has_passed(const Exec& exec) {
    fence(exec, "theca::transfer");
    return true;
  }
};

#ifdef KOKKOS_ENABLE_CUDA
template <>
class Milestone<Kokkos::Cuda> {
 public:
  Milestone() = default;
  Milestone(const Milestone&) = delete;
  Milestone& operator=(const Milestone&) = delete;
  ~Milestone() {
    if (event_) cudaEventDestroy(event_);
  }

  void set(const Kokkos::Cuda& exec) {
    if (!event_) check(cudaEventCreateWithFlags(&event_, cudaEventDisableTiming));
    check(cudaEventRecord(event_, exec.cuda_stream()));
  }
  bool has_passed(const Kokkos::Cuda&) {
    const cudaError_t status = cudaEventQuery(event_);
    if (status != cudaErrorNotReady) check(status);
    return status == cudaSuccess;
  }

 private:
  static void check(cudaError_t status) {
    if (status != cudaSuccess) fail("a transfer failed: ", cudaGetErrorString(status), '.');
  }

  cudaEvent_t event_ = nullptr;
};
#endif

/// Neighbouring threads of a GPU share each segment.
struct CopySegments {
  static constexpr std::size_t lanes = 32;

  struct alignas(16) Wide {
    std::uint64_t low, high;
  };

  template <class Word>
  KOKKOS_FUNCTION static void copy_as(const Segment& segment, std::size_t lane) {
    const std::size_t words = segment.bytes / sizeof(Word);
    for (std::size_t i = lane; i < words; i += lanes)
      reinterpret_cast<Word*>(segment.to)[i] = reinterpret_cast<const Word*>(segment.from)[i];
    for (std::size_t i = words * sizeof(Word) + lane; i < segment.bytes; i += lanes)
      segment.to[i] = segment.from[i];
  }

  KOKKOS_FUNCTION void operator()(std::size_t thread) const {
    const Segment segment = segments[thread / lanes];
    const std::uintptr_t bits = reinterpret_cast<std::uintptr_t>(segment.to) |
                                reinterpret_cast<std::uintptr_t>(segment.from);
    if (bits % sizeof(Wide) == 0)
      copy_as<Wide>(segment, thread % lanes);
    else if (bits % sizeof(std::uint64_t) == 0)
      copy_as<std::uint64_t>(segment, thread % lanes);
    else
      copy_as<unsigned char>(segment, thread % lanes);
  }

  const Segment* segments;
};

template <class Exec>
class KokkosStream final : public Stream {
  using Memory = typename Exec::memory_space;

 public:
  explicit KokkosStream(const Exec& exec) : exec_(exec) {}

  bool is_host_accessible() const override { return host_accessible<Exec>; }
  const void* instance(const std::type_info& exec) const override {
    return exec == typeid(Exec) ? &exec_ : nullptr;
  }

  std::shared_ptr<std::byte> allocate(const char* label, std::size_t bytes) override {
    // No kernel uses it once it is back in the pool.
    return hold(
        take_array<char, typename Exec::device_type>(exec_, label, bytes, Use::on_this_instance));
  }
  std::shared_ptr<std::byte> allocate_pinned(const char* label, std::size_t bytes) override {
    return hold(Kokkos::View<char*, PinnedSpace>(
        Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string(label)), bytes));
  }

  void zero(std::byte* memory, std::size_t bytes) override {
    // Kokkos fills a CPU's Views one element at a time.
    if constexpr (host_accessible<Exec>)
      for_each_stretch(0, bytes, 128 << 10, [=](auto, auto first, auto last) {
        std::memset(memory + first, 0, last - first);
      });
    else
      initialize_on_gpu(exec_, memory, bytes);
  }

  void copy(Direction direction, const Segment& segment) override {
    if (direction == Direction::within_device) return copy<Memory, Memory>(segment);
    if constexpr (host_accessible<Exec>)
      copy_each({&segment, 1});
    else if (direction == Direction::to_device)
      copy<Memory, PinnedSpace>(segment);
    else
      copy<PinnedSpace, Memory>(segment);
  }

  void copy_each(std::span<const Segment> segments) override {
    if constexpr (host_accessible<Exec>) {
      // A CPU backend stages only in tests, from a parallel region, where Kokkos cannot launch.
      for (const Segment& segment : segments) std::memcpy(segment.to, segment.from, segment.bytes);
    } else {
      Kokkos::parallel_for(
          "theca::copy_segments",
          Kokkos::RangePolicy<Exec>(exec_, 0, segments.size() * CopySegments::lanes),
          CopySegments{segments.data()});
    }
  }

  void set_milestone(int milestone) override { milestones_[milestone].set(exec_); }
  bool has_passed(int milestone) override { return milestones_[milestone].has_passed(exec_); }
  void wait() override { fence(exec_, "theca::transfer"); }

 private:
  template <class Array>
  static std::shared_ptr<std::byte> hold(const Array& array) {
    struct Allocation {
      explicit Allocation(const Array& held) : array(held) {}
      ~Allocation() {
        // A CPU's kernels have finished by the time their launch returns.
        if constexpr (!host_accessible<Exec>) fence_all("theca::free");
      }
      Array array;
    };
    return {std::make_shared<Allocation>(array), reinterpret_cast<std::byte*>(array.data())};
  }

  template <class To, class From>
  void copy(const Segment& segment) {
    copy_bytes<To, From>(exec_, segment.to, segment.from, segment.bytes);
  }

  Exec exec_;
  Milestone<Exec> milestones_[milestones];
};

template <ExecutionSpace Exec>
std::unique_ptr<Stream> open_stream(const Exec& exec) {
  require_kokkos();
  return std::make_unique<KokkosStream<Exec>>(exec);
}

#ifdef KOKKOS_ENABLE_SERIAL
template std::unique_ptr<Stream> open_stream(const Kokkos::Serial&);
#endif
#ifdef KOKKOS_ENABLE_OPENMP
template std::unique_ptr<Stream> open_stream(const Kokkos::OpenMP&);
#endif
#ifdef KOKKOS_ENABLE_CUDA
template std::unique_ptr<Stream> open_stream(const Kokkos::Cuda&);
#endif

}  // namespace theca::detail
