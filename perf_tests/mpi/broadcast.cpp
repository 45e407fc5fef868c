// A hierarchy from one rank to the devices of all, beside a bare broadcast and upload of its bytes.
#include "hierarchy/baselines.hpp"
#include "mpi/world.hpp"

namespace theca::perf::broadcasts {

template <int level, template <class> class List>
std::size_t bytes_under(const Level<level, List>& node) {
  std::size_t bytes = node.parts.size() * sizeof node.parts[0];
  if constexpr (level > 0)
    for (const auto& part : node.parts) bytes += bytes_under(part);
  return bytes;
}

void compare(Comparison& comparison, const Size& size) {
  const auto host = my_rank() == 0 ? std::make_unique<Reactor>() : nullptr;
  if (host) fill(*host, size);
  struct {
    Census census;
    std::size_t bytes;
  } facts{host ? take_census(*host) : Census(), host ? bytes_under(*host) : 0};
  MPI_Bcast(&facts, sizeof facts, MPI_BYTE, 0, MPI_COMM_WORLD);

  Handle<const Reactor> device;
  const auto drop = [&] { device = {}; };
  comparison.theca(collective_ms([&] { device = broadcast(MPI_COMM_WORLD, 0, host.get()); }, drop));
  require_everywhere(comparison, sum_on_device(device, facts.census.leaves) == facts.census.sum,
                     "the sum");

  // The bytes are flat and pinned already, and there is room for them.
  const Kokkos::View<char*, detail::PinnedSpace> flat("perf::flat", facts.bytes);
  const auto room = uninitialized<char>(facts.bytes);
  const double bcast_ms = collective_ms(
      [&] { MPI_Bcast(flat.data(), static_cast<int>(facts.bytes), MPI_BYTE, 0, MPI_COMM_WORLD); });
  comparison.baseline("bcast_and_copy",
                      bcast_ms + collective_ms([&] { Kokkos::deep_copy(room, flat); }));
  const auto mirror_on_root = [&] {
    if (host) device = theca::mirror(*host).view_device();
  };
  comparison.baseline("bcast_and_mirror", bcast_ms + collective_ms(mirror_on_root, drop));
}

const bool registered =
    add("broadcast/" + medium.name, [](Comparison& c) { compare(c, medium); }) &&
    add("broadcast/" + many.name, [](Comparison& c) { compare(c, many); });

}  // namespace theca::perf::broadcasts
