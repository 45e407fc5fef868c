// Runs a transport program and its port, and checks that their tallies agree after every step.
// docs/tutorial.md goes through the port. Usage: example_transport [neutrons in a step]

#include <cstdio>
#include <cstdlib>
#include <vector>

#include "model.hpp"
#include "original.hpp"
#include "ported.hpp"

namespace {

constexpr int steps = 4;

struct Run {
  std::vector<double> flux;  // for each step, in each region
  std::vector<int> absorptions;
  double seconds;
};

template <class Reactor, class Nuclide>
Run run(int neutrons) {
  auto reactor = model::make_reactor<Reactor, Nuclide>();
  Run result;
  const Kokkos::Timer timer;
  simulate(reactor, steps, neutrons, [&](Reactor& stepped) {
    for (const auto& tally : stepped.tallies) {
      result.flux.push_back(tally.flux);
      result.absorptions.push_back(tally.absorptions);
    }
    model::burn(stepped, neutrons);
  });
  result.seconds = timer.seconds();
  return result;
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const int neutrons = argc > 1 ? std::atoi(argv[1]) : 5000;
  if (neutrons < 1 || neutrons > 100'000'000) {
    std::fprintf(stderr, "Give the number of neutrons in a step, from 1 to 100000000.\n");
    return 2;
  }
  const Run before = run<original::Reactor, original::Nuclide>(neutrons);
  const Run after = run<ported::Reactor, ported::Nuclide>(neutrons);

  // Threads add to a flux in any order, which changes its last bits.
  bool same = before.absorptions == after.absorptions;
  for (std::size_t i = 0; i < before.flux.size(); ++i)
    same = same && std::fabs(after.flux[i] - before.flux[i]) <= 1e-9 * before.flux[i];
  std::printf("%d steps of %d neutrons: original %.3f s, port %.3f s on %s. The tallies %s.\n",
              steps, neutrons, before.seconds, after.seconds, Kokkos::DefaultExecutionSpace::name(),
              same ? "agree" : "DIFFER");
  return same ? 0 : 1;
}
