#pragma once

#include <theca/core/builder.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/hierarchy/describe.hpp>
#include <theca/hierarchy/handle.hpp>
#include <theca/mpi/ranks.hpp>

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <typeinfo>
#include <utility>

namespace theca {
namespace detail {

/// A kernel that makes the pointers in the root rank's bytes point into this rank's.
struct Rebase {
  std::uintptr_t* words;
  const std::uint64_t* is_pointer;  // a bit for each word
  std::size_t groups;               // of 64 words
  std::uintptr_t shift;
  std::uintptr_t root_faults, own_faults;  // where tables record a failed lookup

  KOKKOS_FUNCTION void operator()(std::size_t group) const {
    std::uintptr_t* word = words + 64 * group;
    for (std::uint64_t bits = is_pointer[group]; bits != 0; bits >>= 1, ++word)
      if (bits & 1) *word = *word == root_faults ? own_faults : *word + shift;
  }
};

struct ReceivedHierarchy {
  Granted granted;
  Rebase rebase;
};

ReceivedHierarchy broadcast_hierarchy(const Ranks& ranks, Stream& stream, int root,
                                      Describe describe, const void* object,
                                      const std::type_info& dynamic_type);

}  // namespace detail

/// Gives every rank a device copy of the root rank's object. The others pass null, and build no
/// host object. The handle owns the copy, which has no host half.
///
///     const auto model = theca::broadcast<Model>(MPI_COMM_WORLD, 0, rank == 0 ? &host : nullptr);
template <class T, ExecutionSpace Exec>
[[nodiscard]] Handle<T, typename Exec::device_type> broadcast(const Exec& exec, MPI_Comm comm,
                                                              int root, const T* object) {
  const detail::ToolsRegion region("theca::broadcast");
  const detail::Ranks ranks(comm);
  const std::type_info& type = object && ranks.rank() == root ? typeid(*object) : typeid(T);
  detail::ReceivedHierarchy received = detail::broadcast_hierarchy(
      ranks, *detail::open_stream(exec), root, detail::describe<T>, object, type);
  if (received.rebase.shift != 0 || received.rebase.root_faults != received.rebase.own_faults) {
    detail::Builder<Exec>{exec}.for_each("theca::rebase", received.rebase.groups, received.rebase);
    detail::fence(exec, "theca::broadcast");
  }
  return Handle<T, typename Exec::device_type>(std::move(received.granted));
}

template <class T>
[[nodiscard]] Handle<T> broadcast(MPI_Comm comm, int root, const T* object) {
  return broadcast<T>(Kokkos::DefaultExecutionSpace(), comm, root, object);
}

}  // namespace theca
