// A bulk lookup in a distributed Dict, beside the bare exchanges and the local lookup in it.
#include "hierarchy/baselines.hpp"
#include "mpi/world.hpp"

namespace theca::perf::distributed {

using Keys = Kokkos::View<std::uint64_t*>;
constexpr std::size_t row_length = 4;

/// Random keys below `range`. With `own`, only ones that this rank holds.
Keys random_keys(std::size_t count, std::uint64_t range, bool own) {
  Keys keys = uninitialized<std::uint64_t>(count);
  const int rank = my_rank(), all = ranks();
  Kokkos::parallel_for(
      "perf::keys", count, KOKKOS_LAMBDA(std::size_t i) {
        std::uint64_t random = scramble(i + rank * count);
        while (own && owner_of(random % range, all) != rank) random = scramble(random);
        keys(i) = random % range;
      });
  return keys;
}

/// An all-to-all of `words` of 8 bytes from each rank; on a GPU, by way of pinned memory.
double exchange_ms(std::size_t words) {
  const std::size_t each = words / ranks(), all = each * ranks();
  const Keys sent("perf::sent", all), received("perf::received", all);
  const auto out = Kokkos::create_mirror_view(detail::PinnedSpace(), sent);
  const auto in = Kokkos::create_mirror_view(detail::PinnedSpace(), received);
  return collective_ms([&] {
    Kokkos::deep_copy(out, sent);
    MPI_Alltoall(out.data(), static_cast<int>(each), MPI_UINT64_T, in.data(),
                 static_cast<int>(each), MPI_UINT64_T, MPI_COMM_WORLD);
    Kokkos::deep_copy(received, in);
  });
}

void lookups(Comparison& comparison) {
  const std::size_t count = scaled(detail::host_accessible<DefaultDevice> ? 2'000'000 : 10'000'000);
  const std::size_t first = my_rank() * count, range = ranks() * count;
  const Keys keys = uninitialized<std::uint64_t>(count);
  Kokkos::parallel_for(
      "perf::keys", count, KOKKOS_LAMBDA(std::size_t i) { keys(i) = first + i; });
  const auto rows = make_ragged<std::uint64_t>(
      "rows", count, KOKKOS_LAMBDA(std::size_t) { return row_length; },
      KOKKOS_LAMBDA(std::size_t i, std::size_t j) { return first + i + j; });
  const auto dict = make_dict(MPI_COMM_WORLD, "dict", keys, rows);

  const Keys wanted = random_keys(count, range, false), own = random_keys(count, range, true);
  Workspace workspace;
  Ragged<std::uint64_t> found;
  const auto drop = [&] { found = {}; };
  comparison.figure("with_allocation_ms", collective_ms([&] { found = dict.find(wanted); }, drop));
  comparison.theca(collective_ms([&] { found = dict.find(wanted, &workspace); }, drop));
  std::size_t right = 0;
  {
    const auto view = found.view_device();
    Kokkos::parallel_reduce(
        "perf::check", count,
        KOKKOS_LAMBDA(std::size_t i, std::size_t & sum) {
          sum += view[i].size() == row_length && view[i][1] == wanted(i) + 1;
        },
        right);
  }
  require_everywhere(comparison, right == count, "the rows");

  // Keys go out; lengths and values come back.
  const double exchanges_ms = 2 * exchange_ms(count) + exchange_ms(count * row_length);
  const double local_ms = collective_ms([&] { found = find(dict.local(), own, &workspace); }, drop);
  comparison.figure("local_ms", local_ms);
  comparison.baseline("exchanges_and_local", exchanges_ms + local_ms);
}

const bool registered = add("distributed_find", lookups);

}  // namespace theca::perf::distributed
