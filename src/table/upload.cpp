#include <theca/table/upload.hpp>

#include <algorithm>
#include <cstring>

#include "hierarchy/transfer.hpp"

namespace theca::detail {

void Pieces::copy_to(Stream& stream, std::byte* device) const {
  const Interval all{0, bytes()};
  const AddressMap addresses{device, device + bytes(), bytes()};
  transfer(stream, Direction::to_device, addresses, {&all, 1}, [&](Interval part, std::byte* to) {
    std::size_t i = std::upper_bound(ends_.begin(), ends_.end(), part.begin) - ends_.begin();
    for (Offset at = part.begin; at < part.end; at = ends_[i++])
      std::memcpy(to + (at - part.begin), starts_[i] + (at - (i == 0 ? 0 : ends_[i - 1])),
                  std::min(ends_[i], part.end) - at);
  });
}

}  // namespace theca::detail
