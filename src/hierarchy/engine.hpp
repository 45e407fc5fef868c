#pragma once

#include <theca/core/finalize.hpp>
#include <theca/hierarchy/mirror_state.hpp>

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "hierarchy/image.hpp"
#include "hierarchy/layout.hpp"
#include "hierarchy/lent_arrays.hpp"
#include "hierarchy/marks.hpp"
#include "hierarchy/mirror_loan.hpp"
#include "hierarchy/storage.hpp"
#include "hierarchy/walk.hpp"

namespace theca::detail {

/// A mirror. engine.cpp has its protocol; upload.cpp and download.cpp have its two syncs.
class Engine final : public MirrorState, public std::enable_shared_from_this<Engine> {
 public:
  Engine(std::unique_ptr<Stream> stream, const Schema& schema, std::shared_ptr<void> object);

  std::shared_ptr<void> view_host() const override;
  Granted view_device() override;
  std::shared_ptr<void> modify_host(const Part* part) override;
  Granted modify_device(const Part* part) override;
  void sync_host(Stream* stream) override;
  void sync_device(Stream* stream) override;
  bool need_sync_host() const override;
  bool need_sync_device() const override { return has_changes(Side::host); }
  void clear_sync_state() override;
  std::size_t device_bytes() const override { return storage_->bytes(); }
  std::string report() const override;

  void* device_address(MirrorLoan& loan, const Part& part);

 private:
  // engine.cpp
  void require_open() const;
  Image image_for(const Stream& stream) const {
    return {layout_, storage_->addresses(layout_), !stream.is_host_accessible()};
  }
  std::shared_ptr<MirrorLoan> new_loan();
  Piece locate(const Part* part) const;
  bool has_changes(Side side) const;
  std::unique_ptr<Held> resized_member(Offset slot, const Held& held) const;
  std::optional<Offset> member_newer_on(Side side, Interval offsets) const;
  void require_fresh(Side side) const;
  void mark(Side side, const Piece& part);
  void mark_outdated_members();
  [[noreturn]] void fail_unmarked(const Site& site) const;

  // upload.cpp
  void upload(Stream& stream, std::span<const Interval> region) const;
  void sync_members_to_device(Stream& stream, const IntervalSet& marked);
  IntervalSet upload_marked(Stream& stream);
  IntervalSet readable_parts();
  bool mark_resized_holders(const IntervalSet& parts);
  void mark_changed(std::span<const Site> changed);
  IntervalSet lay_out_anew(Stream& stream);

  // download.cpp
  using Read = void (Image::*)(Interval, const std::byte*) const;
  void download_written(Stream& stream);
  void download(Stream& stream, std::span<const Interval> region, Read read) const;
  IntervalSet reach_of(IntervalSet parts, const IntervalSet& excluded) const;

  // check.cpp
  void check_before_sync() const;
  void check_after_sync(Stream& stream) const;

  std::unique_ptr<Stream> stream_;
  std::shared_ptr<void> object_;
  Layout layout_;
  std::shared_ptr<Storage> storage_ = std::make_shared<Storage>();
  Marks marks_;
  LentArrays lent_;
  bool checking_;
  /// While checking: the image of the host's unmarked parts after the last sync.
  mutable struct {
    IntervalSet region;
    std::vector<std::byte> bytes;
  } last_seen_;
  AtFinalize close_;
};

}  // namespace theca::detail
