#pragma once
// The ways in which host code fills a new device array. It has arrived when `upload` returns.

#include <theca/table/room.hpp>

#include <cstddef>
#include <vector>

#include "hierarchy/transfer.hpp"
#include "table/raw_bytes.hpp"

namespace theca::detail {

void upload(Stream& stream, std::byte* device, std::size_t bytes, const void* from);

template <class T>
void upload(Stream& stream, const Room& room, const std::vector<T>& values) {
  const std::size_t bytes = values.size() * sizeof(T);
  upload(stream, room(bytes), bytes, values.data());
}

/// Host arrays that go to the device one after another.
class Pieces {
 public:
  explicit Pieces(std::size_t expected) { pieces_.reserve(expected); }

  template <class T>
  void append(const T* values, std::size_t count) {
    if (count > 0)
      pieces_.push_back({reinterpret_cast<const std::byte*>(values), bytes() + count * sizeof(T)});
  }

  std::size_t bytes() const { return pieces_.empty() ? 0 : pieces_.back().end; }
  void upload(Stream& stream, const Room& room) const;

 private:
  struct Piece {
    const std::byte* start;
    std::size_t end;  ///< in the whole
  };

  std::vector<Piece> pieces_;
};

/// An array that the host writes in any order: in place if it can, or else in a buffer.
template <class T>
class HostImage {
 public:
  HostImage(Stream& stream, const Room& room, std::size_t size)
      : stream_(stream), bytes_(size * sizeof(T)), device_(room(bytes_)) {
    if (works_in_place(stream))
      fault_in(device_, device_ + bytes_);
    else
      buffer_ = raw_bytes(bytes_);
  }

  T* data() {
    return buffer_.empty() ? reinterpret_cast<T*>(device_) : reinterpret_cast<T*>(buffer_.data());
  }
  void upload() {
    if (!buffer_.empty()) detail::upload(stream_, device_, bytes_, buffer_.data());
  }

 private:
  Stream& stream_;
  std::size_t bytes_;
  std::byte* device_;
  std::vector<RawBytes> buffer_;
};

}  // namespace theca::detail
