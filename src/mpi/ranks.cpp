#include <theca/core/error.hpp>
#include <theca/mpi/ranks.hpp>

#include <iterator>
#include <limits>
#include <string_view>

#include "hierarchy/environment.hpp"
#include "hierarchy/transfer.hpp"

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

namespace theca::detail {
namespace {

bool is_gpu_aware() {
  if (std::getenv("THECA_GPU_AWARE_MPI")) return is_switched_on("THECA_GPU_AWARE_MPI");
#if (defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT) || defined(MPIX_GPU_SUPPORT_CUDA)
  if (MPIX_Query_cuda_support() == 1) return true;
#endif
  return is_switched_on("MPICH_GPU_SUPPORT_ENABLED");
}

bool mpi_is_running() {
  int initialized = 0, finalized = 0;
  MPI_Initialized(&initialized);
  MPI_Finalized(&finalized);
  return initialized != 0 && finalized == 0;
}

std::string message_of(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const Error& ours) {
    return std::string(std::string_view(ours.what()).substr(std::string_view("theca: ").size()));
  } catch (const std::exception& other) {
    return other.what();
  } catch (...) {
    return "an exception that is no std::exception was thrown.";
  }
}

}  // namespace

struct Ranks::Duplicate {
  explicit Duplicate(MPI_Comm original) {
    MPI_Comm_dup(original, &comm);
    // A failure of MPI itself cannot be told to the other ranks.
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_ARE_FATAL);
    gpu_aware = is_gpu_aware();
    MPI_Allreduce(MPI_IN_PLACE, &gpu_aware, 1, MPI_INT, MPI_MIN, comm);
  }
  Duplicate(const Duplicate&) = delete;
  Duplicate& operator=(const Duplicate&) = delete;
  ~Duplicate() {
    if (mpi_is_running()) MPI_Comm_free(&comm);
  }

  MPI_Comm comm = MPI_COMM_NULL;
  int gpu_aware = 0;
  std::uint64_t objects = 0;
};

Ranks::Ranks(MPI_Comm comm) {
  using Kept = std::shared_ptr<Duplicate>;
  if (!mpi_is_running()) fail("MPI is not running. Call this between MPI_Init and MPI_Finalize.");
  if (comm == MPI_COMM_NULL)
    fail("the communicator is MPI_COMM_NULL. Call this on its ranks only.");
  int is_inter = 0;
  MPI_Comm_test_inter(comm, &is_inter);
  if (is_inter != 0) fail("this is an intercommunicator. Pass one from MPI_Intercomm_merge.");
  static const int key = [] {
    int created = 0;
    MPI_Comm_create_keyval(
        MPI_COMM_NULL_COPY_FN,
        [](MPI_Comm, int, void* kept, void*) {
          delete static_cast<Kept*>(kept);
          return int{MPI_SUCCESS};
        },
        &created, nullptr);
    return created;
  }();
  Kept* kept = nullptr;
  int found = 0;
  MPI_Comm_get_attr(comm, key, &kept, &found);
  if (found == 0) MPI_Comm_set_attr(comm, key, kept = new Kept(std::make_shared<Duplicate>(comm)));
  duplicate_ = *kept;
  MPI_Comm_rank(comm, &rank_);
  MPI_Comm_size(comm, &size_);
}

MPI_Comm Ranks::comm() const { return duplicate_->comm; }

std::uint64_t Ranks::next_number() const { return ++duplicate_->objects; }

bool Ranks::is_direct(const Stream& stream) const {
  return stream.is_host_accessible() ? works_in_place(stream) : duplicate_->gpu_aware != 0;
}

StepNumbers Ranks::agree(const Notice& notice, const std::exception_ptr& error) const {
  // The largest hash and the largest complement tell whether all are equal.
  constexpr std::int64_t unnamed = std::numeric_limits<std::int64_t>::min();
  const bool named = !notice.call.empty();
  const auto hash = static_cast<std::int64_t>(std::hash<std::string>()(notice.call) / 2);
  std::int64_t largest[] = {error ? size_ - rank_ : 0, named ? hash : unnamed,
                            named ? ~hash : unnamed, static_cast<std::int64_t>(notice.numbers[0]),
                            static_cast<std::int64_t>(notice.numbers[1])};
  MPI_Allreduce(MPI_IN_PLACE, largest, std::size(largest), MPI_INT64_T, MPI_MAX, comm());
  const auto [failed_from_end, hashes, complements, first_number, second_number] = largest;

  if (hashes != unnamed && hashes != ~complements) {
    const std::string first = text_from(0, notice.call);
    together([&] {
      if (named && !first.empty() && notice.call != first)
        fail("the call is ", notice.call, ", but on rank 0 it is ", first,
             ". All ranks must make the same call, with the same types.");
    });
  }
  if (failed_from_end == 0)
    return {static_cast<std::uint64_t>(first_number), static_cast<std::uint64_t>(second_number)};
  const int failed = size_ - static_cast<int>(failed_from_end);
  fail("on rank ", failed, ", ", text_from(failed, failed == rank_ ? message_of(error) : ""));
}

std::string Ranks::text_from(int root, std::string text) const {
  std::uint64_t size = text.size();
  MPI_Bcast(&size, 1, MPI_UINT64_T, root, comm());
  text.resize(size);
  broadcast(text, root);
  return text;
}

void Ranks::name_call(Notice& notice, const std::string& call, int root) const {
  notice.call = call + " from rank " + std::to_string(root);
  if (root < 0 || root >= size_)
    fail("the root is ", root, ", but there are ", size_, " ranks. Give one from 0 to ", size_ - 1,
         '.');
}

void Ranks::broadcast(std::string& bytes, int root) const {
  MPI_Bcast(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, root, comm());
}

std::uint64_t Ranks::sum(std::uint64_t mine) const {
  MPI_Allreduce(MPI_IN_PLACE, &mine, 1, MPI_UINT64_T, MPI_SUM, comm());
  return mine;
}

Counts Ranks::swap_counts(const Counts& sent) const {
  Counts received(size_);
  MPI_Alltoall(sent.data(), 1, MPI_UINT64_T, received.data(), 1, MPI_UINT64_T, comm());
  return received;
}

}  // namespace theca::detail
