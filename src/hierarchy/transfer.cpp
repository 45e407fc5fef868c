#include "hierarchy/transfer.hpp"

#include <array>
#include <atomic>
#include <cstring>
#include <exception>
#include <thread>
#include <vector>

#include "core/pages.hpp"
#include "core/threads.hpp"
#include "hierarchy/environment.hpp"
#include "hierarchy/sequence.hpp"
#include "hierarchy/staging.hpp"
#include "hierarchy/streaming_copy.hpp"

namespace theca::detail {
namespace {

constexpr std::size_t chunk_bytes = 256 << 10;

/// Fills staged bytes by way of the core's own cache.
void pack_streaming(const Work& pack, Interval offsets, std::byte* staged) {
  constexpr Offset each = 32 << 10, line = 64;
  alignas(line) std::byte room[each + line];
  std::byte* const packed = room + reinterpret_cast<std::uintptr_t>(staged) % line;
  for (Offset done = 0; done < offsets.size(); done += each) {
    const Interval some = (Interval{done, done + each} + offsets.begin) & offsets;
    pack(some, packed);
    streaming_copy(staged + done, packed, some.size());
  }
}

/// A transfer through the pinned ring. Threads work on chunks in any order, while the calling
/// thread keeps the link busy with long runs of them. On the way up the work is a ring ahead of
/// the copies, and on the way down the copies are a ring ahead of the work.
class Pipeline {
 public:
  Pipeline(Stream& stream, Direction direction, const AddressMap& addresses,
           const Sequence& sequence, const Work& work)
      : stream_(stream),
        staging_(stream),
        direction_(direction),
        addresses_(addresses),
        sequence_(sequence),
        work_(work),
        chunks_(ceil_div(sequence.size(), chunk_bytes)) {}

  void run() {
#pragma omp parallel num_threads(host_threads())
    try {
      if (omp_get_thread_num() == 0)
        drive(omp_get_num_threads() < threads_to_fill_link);
      else
        while (claimed_ < chunks_ && !failed_)
          if (!work_on_next()) std::this_thread::yield();
    } catch (...) {
      if (!failed_.exchange(true)) error_ = std::current_exception();
    }
    staging_.finish();
    if (error_) std::rethrow_exception(error_);
  }

 private:
  static constexpr std::size_t ring = Staging::ring_bytes / chunk_bytes;
  /// In chunks. Shorter copies waste the link, and longer ones hold up the ring.
  static constexpr std::size_t shortest_copy = 8, longest_copy = 16;
  static constexpr int threads_to_fill_link = 8;

  bool uploading() const { return direction_ == Direction::to_device; }

  template <class F>
  void for_each_staged(std::size_t first, std::size_t last, const F& f) const {
    sequence_.for_each({first * chunk_bytes, last * chunk_bytes}, [&](Interval offsets, Offset at) {
      f(offsets, staging_.ring() + at % Staging::ring_bytes);
    });
  }

  void start_copy(std::size_t first, std::size_t last) {
    segments_.clear();
    for_each_staged(first, last, [&](Interval offsets, std::byte* staged) {
      segments_.push_back(
          segment_for(direction_, addresses_(offsets.begin), staged, offsets.size()));
    });
    staging_.copy(direction_, segments_);
  }

  bool work_on_next() {
    std::size_t chunk = claimed_;
    if (chunk >= std::min(chunks_, copied_ + (uploading() ? ring : 0))) return false;
    if (!claimed_.compare_exchange_strong(chunk, chunk + 1)) return true;
    for_each_staged(chunk, chunk + 1, work_);
    done_[chunk % ring] = chunk + 1;
    return true;
  }

  void drive(bool help) {
    std::size_t worked = 0, started = 0;
    std::array<std::size_t, Stream::milestones> ends{};
    int oldest = 0, running = 0;
    while (std::min<std::size_t>(worked, copied_) < chunks_ && !failed_) {
      while (worked < chunks_ && done_[worked % ring] == worked + 1) ++worked;
      if (running > 0 && stream_.has_passed(oldest)) {
        copied_ = ends[oldest];
        oldest = (oldest + 1) % Stream::milestones;
        --running;
      }
      const std::size_t limit = std::min(chunks_, (started / ring + 1) * ring);
      const std::size_t last =
          std::min({limit, worked + (uploading() ? 0 : ring), started + longest_copy});
      const bool worth_it = running == 0 || last == limit || last >= started + shortest_copy;
      if (running < Stream::milestones && last > started && worth_it) {
        start_copy(started, last);
        const int milestone = (oldest + running++) % Stream::milestones;
        stream_.set_milestone(milestone);
        ends[milestone] = started = last;
      } else if (!help || !work_on_next()) {
        std::this_thread::yield();
      }
    }
  }

  Stream& stream_;
  Staging staging_;
  Direction direction_;
  const AddressMap& addresses_;
  const Sequence& sequence_;
  const Work& work_;
  std::size_t chunks_;
  std::vector<Segment> segments_;

  std::atomic<std::size_t> claimed_ = 0, copied_ = 0;
  std::array<std::atomic<std::size_t>, ring> done_{};  // one past the last chunk in each place
  std::atomic<bool> failed_ = false;
  std::exception_ptr error_;
};

}  // namespace

bool works_in_place(const Stream& stream) {
  static const bool always_stage = is_switched_on("THECA_STAGE");
  return stream.is_host_accessible() && !always_stage;
}

bool is_short(std::span<const Interval> region) {
  if (region.size() > 64) return false;
  Offset bytes = 0;
  for (const Interval interval : region) bytes += interval.size();
  return bytes <= chunk_bytes;
}

void transfer_short(Stream& stream, Direction direction, const AddressMap& addresses,
                    std::span<const Interval> region, std::initializer_list<const Work*> passes) {
  const auto run_passes = [&](const auto& for_each_stretch) {
    for (const Work* work : passes) for_each_stretch(*work);
  };
  if (region.empty()) return;
  if (works_in_place(stream)) {
    stream.wait();
    return run_passes([&](const Work& work) {
      addresses.for_each_stretch(region, [&](Interval at) { work(at, addresses(at.begin)); });
    });
  }
  Staging staging(stream);
  const auto for_each_staged = [&](const auto& f) {
    std::byte* next = staging.ring();
    addresses.for_each_stretch(region, [&](Interval offsets) {
      next = align_up(next, Sequence::word) + offsets.begin % Sequence::word;
      f(offsets, next);
      next += offsets.size();
    });
  };
  std::vector<Segment> segments;
  for_each_staged([&](Interval offsets, std::byte* staged) {
    segments.push_back(segment_for(direction, addresses(offsets.begin), staged, offsets.size()));
  });
  if (direction == Direction::to_device) run_passes(for_each_staged);
  staging.copy_and_finish(direction, segments);
  if (direction == Direction::to_host) run_passes(for_each_staged);
}

void transfer(Stream& stream, Direction direction, const AddressMap& addresses,
              std::span<const Interval> region, const Work& work, Arrays arrays) {
  if (is_short(region)) return transfer_short(stream, direction, addresses, region, {&work});
  std::vector<Interval> stretches;
  addresses.for_each_stretch(region, [&](Interval stretch) { stretches.push_back(stretch); });
  if (!works_in_place(stream)) {
    // Many threads that copy long arrays are held back by memory, which the caches then relieve.
    const bool cached =
        direction == Direction::to_host || (arrays == Arrays::long_ones && host_threads() >= 12);
    const Work streaming = [&](Interval at, std::byte* staged) {
      pack_streaming(work, at, staged);
    };
    return Pipeline(stream, direction, addresses, Sequence(stretches, 0), cached ? work : streaming)
        .run();
  }
  stream.wait();
  Sequence(stretches).in_parallel(
      [&](std::size_t, Interval offsets) { work(offsets, addresses(offsets.begin)); });
}

void upload(Stream& stream, std::byte* device, std::size_t bytes, const Work& write) {
  if (bytes == 0) return;
  const Interval all{0, bytes};
  if (works_in_place(stream)) {
    if (is_short({&all, 1})) return write(all, device);
    fault_in(device, device + bytes);
  }
  transfer(stream, Direction::to_device, {device, device + bytes, bytes}, {&all, 1}, write);
}

void move_on_device(Stream& stream, std::span<const Segment> segments) {
  if (works_in_place(stream)) {
    stream.wait();
    for_each_stretch(0, segments.size(), 1024, [&](auto, auto first, auto last) {
      for (const Segment& segment : segments.subspan(first, last - first))
        std::memcpy(segment.to, segment.from, segment.bytes);
    });
    return;
  }
  Staging(stream).copy_and_finish(Direction::within_device, segments);
}

}  // namespace theca::detail
