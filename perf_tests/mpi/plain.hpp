#pragma once
// Messages between Views with bare MPI, by way of the host.

#include <numeric>
#include <vector>

#include "hierarchy/baselines.hpp"
#include "mpi/world.hpp"

namespace theca::perf::plain {

/// Uninitialized room on the host, which on a CPU is the View itself.
template <class T>
auto host_room(const Kokkos::View<T*>& view) {
  if constexpr (detail::host_accessible<DefaultDevice>)
    return view;
  else
    return Kokkos::View<T*, Kokkos::HostSpace>(
        Kokkos::view_alloc(Kokkos::WithoutInitializing, "perf::host"), view.size());
}

inline std::size_t broadcast_size(std::uint64_t size) {
  MPI_Bcast(&size, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
  return size;
}

template <class T>
void broadcast_elements(T* elements, std::size_t size) {
  MPI_Bcast(elements, static_cast<int>(size * sizeof(T)), MPI_BYTE, 0, MPI_COMM_WORLD);
}

/// Brings the root's vector to every rank's device.
template <class T>
void broadcast(std::vector<T>& sent) {
  const auto device = uninitialized<T>(broadcast_size(sent.size()));
  const auto staged = host_room(device);
  T* const host = my_rank() == 0 ? sent.data() : staged.data();
  broadcast_elements(host, device.size());
  Kokkos::deep_copy(device, HostSpan<T>(host, device.size()));
}

/// The same for the root's View.
template <class T>
void broadcast(const Kokkos::View<T*>& sent) {
  const bool sends = my_rank() == 0;
  const std::size_t size = broadcast_size(sent.size());
  const auto device = sends ? sent : uninitialized<T>(size);
  const auto staged = host_room(device);
  if (sends) Kokkos::deep_copy(staged, device);
  broadcast_elements(staged.data(), size);
  if (!sends) Kokkos::deep_copy(device, staged);
}

using Words = Kokkos::View<std::uint64_t*>;

/// Sends `counts[r]` elements to each rank r, and leaves in `counts` how many came from each.
template <class T>
Kokkos::View<T*> exchange(const Kokkos::View<T*>& sent, std::vector<int>& counts) {
  std::vector<int> got(counts.size()), starts(counts.size()), got_starts(counts.size());
  MPI_Alltoall(counts.data(), 1, MPI_INT, got.data(), 1, MPI_INT, MPI_COMM_WORLD);
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
  std::exclusive_scan(got.begin(), got.end(), got_starts.begin(), 0);
  auto received = uninitialized<T>(got_starts.back() + got.back());
  const auto out = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), sent);
  const auto in = host_room(received);
  MPI_Datatype type = std::is_same_v<T, bool> ? MPI_CXX_BOOL : MPI_UINT64_T;
  MPI_Alltoallv(out.data(), counts.data(), starts.data(), type, in.data(), got.data(),
                got_starts.data(), type, MPI_COMM_WORLD);
  Kokkos::deep_copy(received, in);
  counts = got;
  return received;
}

/// Where each key goes in a message that is ordered by owner: a scan for each rank.
struct Routes {
  Kokkos::View<std::size_t*> places;
  std::vector<int> counts;
};

inline Routes route(const Words& keys) {
  const auto places = uninitialized<std::size_t>(keys.size());
  std::vector<int> counts(ranks());
  std::size_t start = 0;
  for (int rank = 0, all = ranks(); rank < all; start += counts[rank++])
    Kokkos::parallel_scan(
        "perf::route", keys.size(),
        KOKKOS_LAMBDA(std::size_t i, int& count, bool last) {
          if (owner_of(keys(i), all) != rank) return;
          if (last) places(i) = start + count;
          ++count;
        },
        counts[rank]);
  return {places, counts};
}

inline Words in_order(const Words& words, const Kokkos::View<std::size_t*>& places) {
  Words ordered = uninitialized<std::uint64_t>(words.size());
  Kokkos::parallel_for(
      "perf::order", words.size(), KOKKOS_LAMBDA(std::size_t i) { ordered(places(i)) = words(i); });
  return ordered;
}

/// Rows of words, one after another.
struct Rows {
  KOKKOS_FUNCTION Span<const std::uint64_t> operator[](std::size_t i) const {
    return {values.data() + offsets(i), offsets(i + 1) - offsets(i)};
  }
  Kokkos::View<const std::size_t*> offsets;
  Words values;
};

/// Row i is `rows[from(i)]`. A thread copies each.
inline Rows gather(const Rows& rows, const Kokkos::View<std::size_t*>& from) {
  const auto offsets = uninitialized<std::size_t>(from.size() + 1);
  const auto length_of = KOKKOS_LAMBDA(std::size_t i) { return rows[from(i)].size(); };
  const Words values = uninitialized<std::uint64_t>(plain_scan(offsets, length_of));
  Kokkos::parallel_for(
      "perf::gather", from.size(), KOKKOS_LAMBDA(std::size_t i) {
        std::size_t next = offsets(i);
        for (const std::uint64_t value : rows[from(i)]) values(next++) = value;
      });
  return {offsets, values};
}

/// Sends `counts[r]` rows to each rank r: their lengths, and then their values.
inline Rows exchange_rows(const Rows& rows, std::vector<int> counts) {
  const Words lengths = uninitialized<std::uint64_t>(rows.offsets.size() - 1);
  Kokkos::parallel_for(
      "perf::lengths", lengths.size(),
      KOKKOS_LAMBDA(std::size_t i) { lengths(i) = rows[i].size(); });
  std::vector<int> value_counts;
  std::size_t row = 0, end = 0;
  for (const int count : counts) {
    const std::size_t start = end;
    Kokkos::deep_copy(end, Kokkos::subview(rows.offsets, row += count));
    value_counts.push_back(static_cast<int>(end - start));
  }
  const Words got = exchange(lengths, counts);
  const auto length_of = KOKKOS_LAMBDA(std::size_t i) { return got(i); };
  const auto offsets = uninitialized<std::size_t>(got.size() + 1);
  plain_scan(offsets, length_of);
  return {offsets, exchange(rows.values, value_counts)};
}

}  // namespace theca::perf::plain
