// Kernels through a handle, beside the same on hand-flattened Views.
#include "hierarchy/baselines.hpp"

namespace theca::perf::kernels {

struct ThroughHandle {
  KOKKOS_FUNCTION Span<const double> leaf_at(std::uint32_t number) const {
    return span(perf::leaf_at(*reactor, number));
  }
  Handle<const Reactor> reactor;
};

/// Each thread goes down all seven levels to a random reaction, and bisects it as a table would.
template <class Source>
double lookups(const Source& source, std::size_t count, std::uint32_t leaves) {
  double total = 0;
  Kokkos::parallel_reduce(
      "perf::lookups", count,
      KOKKOS_LAMBDA(std::size_t i, double& sum) {
        const std::uint64_t random = scramble(i);
        Span<const double> values = source.leaf_at(static_cast<std::uint32_t>(random) % leaves);
        const double wanted = static_cast<double>(random >> 61);
        while (values.size() > 1) {
          const std::size_t half = values.size() / 2;
          values = values.subspan(values[half] < wanted ? values.size() - half : 0, half);
        }
        sum += values[0];
      },
      total);
  return total;
}

/// Each team goes down to one reaction, and reads all of it.
template <class Source>
double sweep(const Source& source, std::uint32_t leaves) {
  using Policy = Kokkos::TeamPolicy<>;
  constexpr int lanes = detail::host_accessible<DefaultDevice> ? 1 : 64;
  double total = 0;
  Kokkos::parallel_reduce(
      "perf::sweep", Policy(leaves, lanes),
      KOKKOS_LAMBDA(const Policy::member_type& team, double& sum) {
        const Span<const double> values = source.leaf_at(team.league_rank());
        for (std::size_t i = team.team_rank(); i < values.size(); i += lanes) sum += values[i];
      },
      total);
  return total;
}

void compare(Comparison& comparison, const Size& size, bool random) {
  Reactor host;
  fill(host, size);
  const auto leaves = static_cast<std::uint32_t>(take_census(host).leaves);
  const std::size_t count = scaled(detail::host_accessible<DefaultDevice> ? 1'000'000 : 20'000'000);
  const auto time = [&](const auto& source, double& result) {
    return median_ms(
        [&] { result = random ? lookups(source, count, leaves) : sweep(source, leaves); });
  };
  double through_handle = 0, by_hand = 0;
  comparison.theca(time(ThroughHandle{theca::mirror(host).view_device()}, through_handle));
  comparison.baseline("by_hand", time(flatten(host), by_hand));
  comparison.require(through_handle == by_hand, "the two sums");
}

const bool registered = [] {
  for (const Size* size : {&medium, &many}) {
    add("kernel_lookups/" + size->name, [=](Comparison& c) { compare(c, *size, true); });
    add("kernel_sweep/" + size->name, [=](Comparison& c) { compare(c, *size, false); });
  }
  return true;
}();

}  // namespace theca::perf::kernels
