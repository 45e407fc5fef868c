#include <theca/core/error.hpp>
#include <theca/core/error_slot.hpp>
#include <theca/core/sync_state.hpp>
#include <theca/hierarchy/device_object.hpp>

#include <cstring>

#include "hierarchy/arena_copy.hpp"
#include "hierarchy/buffer.hpp"
#include "hierarchy/mirror_loan.hpp"
#include "hierarchy/reading.hpp"
#include "hierarchy/storage.hpp"
#include "hierarchy/transfer.hpp"

namespace theca::detail {
namespace {

/// One allocation holds the root object, the counters and then the arena.
class ArenaEngine final : public ArenaState {
 public:
  ArenaEngine(std::unique_ptr<Stream> stream, const Schema& schema, std::size_t capacity)
      : stream_(std::move(stream)),
        schema_(schema),
        counters_(align_up(schema[Schema::root_type].size, schema.alignment())),
        arena_(counters_ + schema.alignment()),
        capacity_(capacity) {
    require_buildable(schema);
    const Offset bytes = arena_ + std::min(capacity, most_bytes);
    try {
      storage_->root = allocate_aligned(*stream_, "theca::arena", bytes, schema.alignment());
    } catch (const std::exception& cause) {
      fail("could not allocate an arena of ", capacity, " bytes on the device. Ask for less, or ",
           "free other data. It failed with: ", cause.what());
    }
    stream_->zero(storage_->root.get(), bytes);
  }

  Granted lend(bool writable) override {
    used_bytes();
    if (!writable) return {storage_->root.get(), loan_};
    auto loan = loan_->for_writing();
    sync_.watch(Side::device, loan, {true});
    sync_.marked(Side::device) = {true};
    return {storage_->root.get(), std::move(loan)};
  }

  std::size_t used_bytes() override { return read_counters(own_stream()); }

  void* place_for_root() override {
    sync_.marked(Side::device) = {true};
    return storage_->root.get();
  }

  Arena arena() override {
    own_stream();
    sync_.marked(Side::device) = {true};
    std::byte* root = storage_->root.get();
    return {reinterpret_cast<ArenaCounters*>(root + counters_), root + arena_, capacity_};
  }

  void sync_host(Stream* given) override {
    Stream& own = own_stream();
    Stream& stream = given ? *given : own;
    const ToolsRegion region("theca::sync_host");
    sync_host_and_check([&] {
      const std::size_t bytes = arena_ + read_counters(stream);
      const auto memory = std::make_shared<Buffer<std::byte>>();
      memory->resize(bytes + schema_.alignment());
      std::byte* copy = align_up(memory->begin(), schema_.alignment());
      download(stream, {0, bytes}, copy);
      relocate_arena(schema_, copy, storage_->root.get(), bytes);
      host_ = std::shared_ptr<const void>(memory, copy);
      sync_.clear(Side::device);
    });
  }

  std::shared_ptr<const void> view_host() const override {
    if (need_sync_host()) fail_stale(Side::host, "this DeviceObject");
    return host_;
  }

  bool need_sync_host() const override { return sync_.has_changes(Side::device); }

 private:
  Stream& own_stream() const {
    if (!stream_) fail("this DeviceObject was freed by Kokkos::finalize. Use it before that.");
    return *stream_;
  }

  void download(Stream& stream, Interval offsets, void* to) const {
    const AddressMap addresses{storage_->root.get(), nullptr, arena_ + capacity_};
    transfer(stream, Direction::to_host, addresses, {&offsets, 1},
             [&](Interval some, const std::byte* bytes) {
               std::memcpy(static_cast<std::byte*>(to) + (some.begin - offsets.begin), bytes,
                           some.size());
             });
  }

  std::size_t read_counters(Stream& stream) const {
    ArenaCounters counters;
    download(stream, Interval{0, sizeof counters} + counters_, &counters);
    if (counters.oversized > most_bytes)
      fail("a kernel asked the arena for a negative or overflowing number of elements. Check the ",
           "counts that it passes to allocate.");
    if (counters.requested > capacity_ || counters.oversized != 0)
      fail("the arena has ", capacity_, " bytes, but at least ",
           counters.requested + counters.oversized, " were needed. Pass make_on_device more.");
    return counters.requested;
  }

  std::unique_ptr<Stream> stream_;
  const Schema& schema_;
  Offset counters_, arena_;
  std::size_t capacity_;
  std::shared_ptr<Storage> storage_ = std::make_shared<Storage>();
  std::shared_ptr<MirrorLoan> loan_ = std::make_shared<MirrorLoan>(storage_);
  std::shared_ptr<const void> host_;
  SyncState<Whole> sync_;
  AtFinalize close_{[this] { stream_.reset(); }};
};

}  // namespace

std::shared_ptr<ArenaState> make_arena_state(std::unique_ptr<Stream> stream, Describe describe,
                                             std::size_t capacity) {
  return std::make_shared<ArenaEngine>(std::move(stream), Schema::of(describe), capacity);
}

}  // namespace theca::detail
