#pragma once

#include <theca/core/builder.hpp>
#include <theca/hierarchy/stream.hpp>

#include <cstddef>
#include <functional>

namespace theca::detail {

/// Allocates a device array of so many bytes, for code that is no template to fill.
using Room = std::function<std::byte*(std::size_t bytes)>;

/// The Room that becomes `array`.
template <ExecutionSpace Exec, class T, class Device>
Room room_in(const Exec& exec, const char* label, DualArray<T, Device>& array) {
  return [&exec, label, &array](std::size_t bytes) {
    array = Builder<Exec>{exec}.template array<T>(label, bytes / sizeof(T));
    return reinterpret_cast<std::byte*>(array.data());
  };
}

}  // namespace theca::detail
