// Messages from and to device memory: in place where MPI can reach it, else through pinned memory.
#include <theca/mpi/ranks.hpp>

#include <algorithm>
#include <optional>

#include "core/threads.hpp"
#include "hierarchy/staging.hpp"
#include "hierarchy/transfer.hpp"

namespace theca::detail {
namespace {

/// MPI counts in `int`.
constexpr std::size_t longest_message = std::size_t{1} << 30;

/// Share number `round` of an array, each of `each` bytes.
template <class Byte>
std::span<Byte> share_of(std::span<Byte> array, std::size_t round, std::size_t each) {
  const std::size_t first = std::min(round * each, array.size());
  return array.subspan(first, std::min(each, array.size() - first));
}

template <class Byte>
std::vector<std::span<Byte>> split_by_rank(Byte* array, const Counts& counts, std::size_t size) {
  std::vector<std::span<Byte>> parts;
  for (const std::uint64_t count : counts) array += parts.emplace_back(array, count * size).size();
  return parts;
}

}  // namespace

StepNumbers Ranks::broadcast(Stream& stream, int root,
                             const std::function<Message(Notice&)>& prepare) const {
  const bool direct = size_ == 1 || is_direct(stream);
  Message message;
  std::optional<Staging> staging;
  const StepNumbers numbers = together([&](Notice& notice) {
    message = prepare(notice);
    if (direct && message.fill && rank_ == root)
      upload(stream, message.arrays[0].data(), message.arrays[0].size(),
             [&](Interval at, std::byte* to) { message.fill(at.begin, at.end, to); });
    direct ? stream.wait() : void(staging.emplace(stream, Staging::Use::with_other_ranks));
  });
  if (size_ == 1) return numbers;

  const bool fills = !direct && message.fill && rank_ == root;
  const std::size_t each = direct ? longest_message : Staging::ring_bytes / 4;
  std::vector<std::span<std::byte>> shares;
  for (const std::span<std::byte> array : message.arrays)
    for (std::size_t round = 0; round * each < array.size(); ++round)
      shares.push_back(share_of(array, round, each));

  // Two buffers take turns, so that a copy runs while MPI moves the share before or after it.
  const auto buffer = [&](std::size_t i) {
    return direct ? shares[i].data() : staging->ring() + i % 2 * each;
  };
  const auto start_copy = [&](Direction direction, std::size_t i) {
    if (direct || i >= shares.size()) return;
    staging->copy(direction,
                  {{segment_for(direction, shares[i].data(), buffer(i), shares[i].size())}});
  };
  const auto finish_copy = [&] {
    if (!direct) staging->finish();
  };
  const auto send = [&](std::size_t i) {
    MPI_Bcast(buffer(i), static_cast<int>(shares[i].size()), MPI_BYTE, root, comm());
  };
  const auto fill_share = [&](std::size_t i, const std::function<void()>& meanwhile) {
    const std::size_t bytes = i < shares.size() ? shares[i].size() : 0, part = 128 << 10;
    for_each_task_beside(meanwhile, ceil_div(bytes, part), [&](std::size_t task) {
      const std::size_t first = task * part, last = std::min(bytes, first + part);
      const std::size_t start = i * each;
      message.fill(start + first, start + last, buffer(i) + first);
    });
  };

  if (fills)
    fill_share(0, [] {});
  else if (rank_ == root)
    start_copy(Direction::to_host, 0);
  for (std::size_t i = 0; i < shares.size(); ++i) {
    if (rank_ != root) send(i);
    finish_copy();
    if (rank_ == root && !fills) {
      start_copy(Direction::to_host, i + 1);
      send(i);
    } else {
      start_copy(Direction::to_device, i);
      if (fills) fill_share(i + 1, [&] { send(i); });
    }
  }
  finish_copy();
  return numbers;
}

void Ranks::exchange(Stream& stream, std::size_t size, const void* sent, const Counts& sent_counts,
                     const std::function<void*()>& room, const Counts& received_counts) const {
  const auto out = split_by_rank(static_cast<const std::byte*>(sent), sent_counts, size);
  std::vector<std::span<std::byte>> in;
  const bool direct = is_direct(stream);
  std::optional<Staging> staging;
  together([&] {
    in = split_by_rank(static_cast<std::byte*>(room()), received_counts, size);
    if (!in[rank_].empty())
      stream.copy(Direction::within_device,
                  {in[rank_].data(), out[rank_].data(), in[rank_].size()});
    direct || size_ == 1 ? stream.wait()
                         : void(staging.emplace(stream, Staging::Use::with_other_ranks));
  });

  // Each pair of ranks cuts its messages alike, so their rounds match with no more agreement.
  const std::size_t each = direct ? longest_message : Staging::ring_bytes / 2 / size_ / 16 * 16;
  std::vector<Segment> downloads, uploads;
  std::vector<MPI_Request> requests;
  for (std::size_t round = 0; round == 0 || !requests.empty(); ++round) {
    downloads.clear();
    uploads.clear();
    requests.clear();
    const auto for_each_peer = [&](const auto& f) {
      for (int step = 1; step < size_; ++step) f((rank_ + step) % size_);
    };
    const auto buffer = [&](int peer, int way) {
      return staging->ring() + (2 * peer + way) * each;
    };
    for_each_peer([&](int peer) {
      const auto incoming = share_of(in[peer], round, each);
      const auto outgoing = share_of(out[peer], round, each);
      if (!direct && !outgoing.empty())
        downloads.push_back({buffer(peer, 0), outgoing.data(), outgoing.size()});
      if (incoming.empty()) return;
      if (!direct) uploads.push_back({incoming.data(), buffer(peer, 1), incoming.size()});
      MPI_Irecv(direct ? incoming.data() : buffer(peer, 1), static_cast<int>(incoming.size()),
                MPI_BYTE, peer, 0, comm(), &requests.emplace_back());
    });
    if (!downloads.empty()) staging->copy_and_finish(Direction::to_host, downloads);
    for_each_peer([&](int peer) {
      if (const auto outgoing = share_of(out[peer], round, each); !outgoing.empty())
        MPI_Isend(direct ? outgoing.data() : buffer(peer, 0), static_cast<int>(outgoing.size()),
                  MPI_BYTE, peer, 0, comm(), &requests.emplace_back());
    });
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
    if (!uploads.empty()) staging->copy_and_finish(Direction::to_device, uploads);
  }
}

}  // namespace theca::detail
