#include <theca/core/error.hpp>
#include <theca/mpi/ranks.hpp>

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
};

Ranks::Ranks(MPI_Comm comm) {
  using Kept = std::shared_ptr<Duplicate>;
  if (!mpi_is_running()) fail("MPI is not running. Call this between MPI_Init and MPI_Finalize.");
  if (comm == MPI_COMM_NULL)
    fail("the communicator is MPI_COMM_NULL. Call this on its ranks only.");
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

bool Ranks::is_direct(const Stream& stream) const {
  return stream.is_host_accessible() ? works_in_place(stream) : duplicate_->gpu_aware != 0;
}

void Ranks::agree(const std::exception_ptr& error) const {
  int first = error ? rank_ : size_;
  MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, comm());
  if (first == size_) return;
  std::string message = first == rank_ ? message_of(error) : "";
  broadcast(message, first);
  fail("on rank ", first, ", ", message);
}

void Ranks::require_same(const std::string& call) const {
  // The least hash and the least complement tell whether all are equal.
  const std::uint64_t hash = std::hash<std::string>()(call);
  std::uint64_t least[] = {hash, ~hash};
  MPI_Allreduce(MPI_IN_PLACE, least, 2, MPI_UINT64_T, MPI_MIN, comm());
  if (least[0] == ~least[1]) return;
  std::string first = call;
  broadcast(first, 0);
  together([&] {
    if (call != first)
      fail("the call is ", call, ", but on rank 0 it is ", first,
           ". All ranks must make the same call, with the same types.");
  });
}

void Ranks::require_same(const std::string& call, int root) const {
  require_same(call + " from rank " + std::to_string(root));
  if (root < 0 || root >= size_)
    fail("the root is ", root, ", but there are ", size_, " ranks. Give one from 0 to ", size_ - 1,
         '.');
}

void Ranks::broadcast(std::string& bytes, int root) const {
  int size = static_cast<int>(bytes.size());
  MPI_Bcast(&size, 1, MPI_INT, root, comm());
  bytes.resize(size);
  MPI_Bcast(bytes.data(), size, MPI_BYTE, root, comm());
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
