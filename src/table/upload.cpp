#include "table/upload.hpp"

#include <algorithm>
#include <cstring>

namespace theca::detail {

void upload(Stream& stream, std::byte* device, std::size_t bytes, const void* from) {
  upload(stream, device, bytes, [from](Interval part, std::byte* to) {
    std::memcpy(to, static_cast<const std::byte*>(from) + part.begin, part.size());
  });
}

void Pieces::upload(Stream& stream, const Room& room) const {
  detail::upload(stream, room(bytes()), bytes(), [this](Interval part, std::byte* to) {
    std::size_t i =
        std::ranges::upper_bound(pieces_, part.begin, {}, &Piece::end) - pieces_.begin();
    for (Offset at = part.begin; at < part.end; at = pieces_[i++].end)
      std::memcpy(to + (at - part.begin),
                  pieces_[i].start + (at - (i == 0 ? 0 : pieces_[i - 1].end)),
                  std::min(pieces_[i].end, part.end) - at);
  });
}

}  // namespace theca::detail
