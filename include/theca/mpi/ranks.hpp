#pragma once

#include <theca/hierarchy/stream.hpp>

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace theca::detail {

/// How many of something go to each rank, or come from each.
using Counts = std::vector<std::uint64_t>;

/// Theca's own duplicate of a communicator, and the collective steps that it takes there. Whatever
/// can fail on one rank runs inside `together`, so no rank waits for one that has thrown.
class Ranks {
 public:
  /// Collective the first time. The duplicate is kept on `comm`, and freed with it.
  explicit Ranks(MPI_Comm comm);

  int rank() const { return rank_; }
  int size() const { return size_; }

  /// Runs `f`. If it throws on any rank, all throw the error of the lowest such rank.
  template <class F>
  void together(const F& f) const {
    std::exception_ptr error;
    try {
      f();
    } catch (...) {
      error = std::current_exception();
    }
    agree(error);
  }

  /// Throws on all ranks unless all give the same description of what they are doing.
  void require_same(const std::string& call) const;
  /// The same for a call that has a root, which must be a rank.
  void require_same(const std::string& call, int root) const;

  void broadcast(std::string& bytes, int root) const;
  std::uint64_t sum(std::uint64_t mine) const;
  /// What each rank will send here, given what this one sends to each.
  Counts swap_counts(const Counts& sent) const;

  /// These move device memory of any size after the stream's work, and wait for it.
  void broadcast(Stream& stream, std::span<const std::span<std::byte>> arrays, int root) const;
  /// Writes the bytes from `first` to `last` of an array to `to`. Threads call it, and it does not
  /// throw.
  using Fill = std::function<void(std::size_t first, std::size_t last, std::byte* to)>;
  /// The same for an array that the root has yet to fill, which it does while it sends.
  void broadcast(Stream& stream, std::span<std::byte> array, int root, const Fill& fill) const;
  /// Both arrays hold elements of `size` bytes, rank after rank.
  void exchange(Stream& stream, std::size_t size, const void* sent, const Counts& sent_counts,
                void* received, const Counts& received_counts) const;

 private:
  struct Duplicate;

  void send_shares(Stream& stream, std::span<const std::span<std::byte>> arrays, int root,
                   const Fill* fill) const;
  void agree(const std::exception_ptr& error) const;
  MPI_Comm comm() const;
  /// Whether MPI can be handed the stream's memory.
  bool is_direct(const Stream& stream) const;

  std::shared_ptr<Duplicate> duplicate_;
  int rank_ = 0, size_ = 1;
};

}  // namespace theca::detail
