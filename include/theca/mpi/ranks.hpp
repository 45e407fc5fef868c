#pragma once

#include <theca/hierarchy/stream.hpp>

#include <mpi.h>

#include <array>
#include <concepts>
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

/// Each is below 2^63.
using StepNumbers = std::array<std::uint64_t, 2>;

/// What a rank tells the others at the end of a step, in the same message as whether it has failed.
struct Notice {
  /// The first step of a call names it. All ranks throw unless they name the same.
  std::string call;
  /// All ranks learn the largest of each.
  StepNumbers numbers{};
};

/// Device memory that a broadcast reads on the root and writes on the other ranks.
struct Message {
  std::vector<std::span<std::byte>> arrays;
  /// For one array that the root has yet to fill, which it does while it sends. It writes the bytes
  /// from `first` to `last` to `to`. Threads call it, and it does not throw.
  std::function<void(std::size_t first, std::size_t last, std::byte* to)> fill;
};

/// Theca's own duplicate of a communicator, and the collective steps that it takes there. Whatever
/// can fail on one rank runs inside `together`, so no rank waits for one that has thrown.
class Ranks {
 public:
  /// Collective the first time. The duplicate is kept on `comm`, and freed with it.
  explicit Ranks(MPI_Comm comm);

  int rank() const { return rank_; }
  int size() const { return size_; }

  /// Runs `f()`, or `f(notice)`. If it throws on any rank, all throw the error of the lowest such
  /// rank.
  template <class F>
  StepNumbers together(const F& f) const {
    Notice notice;
    std::exception_ptr error;
    try {
      if constexpr (std::invocable<F, Notice&>)
        f(notice);
      else
        f();
    } catch (...) {
      error = std::current_exception();
    }
    return agree(notice, error);
  }

  /// A number for a new object that all ranks make together.
  std::uint64_t next_number() const;

  /// Names a call that has a root, and throws unless that is a rank.
  void name_call(Notice& notice, const std::string& call, int root) const;

  /// `bytes` has the same size on all ranks.
  void broadcast(std::string& bytes, int root) const;
  std::uint64_t sum(std::uint64_t mine) const;
  /// What each rank will send here, given what this one sends to each.
  Counts swap_counts(const Counts& sent) const;

  /// These move device memory of any size after the stream's work, and wait for it. They begin with
  /// a step, in which their callback allocates.
  StepNumbers broadcast(Stream& stream, int root,
                        const std::function<Message(Notice&)>& prepare) const;
  /// Both arrays hold elements of `size` bytes, rank after rank.
  void exchange(Stream& stream, std::size_t size, const void* sent, const Counts& sent_counts,
                const std::function<void*()>& room, const Counts& received_counts) const;

 private:
  struct Duplicate;

  StepNumbers agree(const Notice& notice, const std::exception_ptr& error) const;
  std::string text_from(int root, std::string text) const;
  MPI_Comm comm() const;
  /// Whether MPI can be handed the stream's memory.
  bool is_direct(const Stream& stream) const;

  std::shared_ptr<Duplicate> duplicate_;
  int rank_ = 0, size_ = 1;
};

}  // namespace theca::detail
