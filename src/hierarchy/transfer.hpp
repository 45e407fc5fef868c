#pragma once
// Moves stretches of a device half, while threads pack or unpack them.

#include <theca/hierarchy/stream.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <span>

#include "hierarchy/address_map.hpp"

namespace theca::detail {

/// Fills or reads the bytes of some offsets. Called from many threads at once.
using Work = std::function<void(Interval offsets, std::byte* bytes)>;

/// What most of the bytes of an upload are in.
enum class Arrays : std::uint8_t { short_ones, long_ones };

/// Whether the host works on device memory itself. THECA_STAGE=1 makes a CPU act as a GPU does.
bool works_in_place(const Stream& stream);

/// Uploads or downloads `region` after the stream's earlier work, and waits for that.
void transfer(Stream& stream, Direction direction, const AddressMap& addresses,
              std::span<const Interval> region, const Work& work,
              Arrays arrays = Arrays::short_ones);

/// Whether a transfer of `region` is one copy, and too little work to share among threads.
bool is_short(std::span<const Interval> region);

/// The transfer of such a region. Each pass works on all of it before the next begins.
void transfer_short(Stream& stream, Direction direction, const AddressMap& addresses,
                    std::span<const Interval> region, std::initializer_list<const Work*> passes);

/// Has threads write each stretch of a new array: in place, or on its way through pinned memory.
void upload(Stream& stream, std::byte* device, std::size_t bytes, const Work& write);

/// Copies within the device, and waits for that.
void move_on_device(Stream& stream, std::span<const Segment> segments);

}  // namespace theca::detail
