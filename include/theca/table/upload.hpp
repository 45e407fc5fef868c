#pragma once

#include <theca/core/builder.hpp>
#include <theca/hierarchy/stream.hpp>

#include <cstddef>
#include <vector>

namespace theca::detail {

/// Host arrays that go to the device one after another, as one array.
class Pieces {
 public:
  Pieces() = default;
  template <class T>
  Pieces(const std::vector<T>& values) {
    append(values.data(), values.size());
  }

  template <class T>
  void append(const T* values, std::size_t count) {
    if (count == 0) return;
    starts_.push_back(reinterpret_cast<const std::byte*>(values));
    ends_.push_back(bytes() + count * sizeof(T));
  }

  std::size_t bytes() const { return ends_.empty() ? 0 : ends_.back(); }

  /// A new device array of them, which has arrived when it returns.
  template <class T, ExecutionSpace Exec>
  DualArray<T, typename Exec::device_type> upload(const Exec& exec, const char* label) const {
    auto array = Builder<Exec>{exec}.template array<T>(label, bytes() / sizeof(T));
    if (bytes() > 0) copy_to(*open_stream(exec), reinterpret_cast<std::byte*>(array.data()));
    return array;
  }

 private:
  void copy_to(Stream& stream, std::byte* device) const;

  std::vector<const std::byte*> starts_;
  std::vector<std::size_t> ends_;  // in the whole
};

template <class T, ExecutionSpace Exec>
auto uploaded(const Exec& exec, const char* label, const std::vector<T>& values) {
  return Pieces(values).upload<T>(exec, label);
}

}  // namespace theca::detail
