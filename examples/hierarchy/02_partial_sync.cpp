// Each time step moves only what changed: one parameter up and the tallies down.
#include <theca/theca.hpp>

#include <cstdio>
#include <vector>

struct Model {
  theca::Vector<double> large_table = std::vector<double>(1'000'000, 1.0);
  theca::Vector<double> sources;
  theca::Vector<double> tally = std::vector<double>(4);
  THECA_MEMBERS(large_table, sources, tally);
};

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  Model host;
  auto mirror = theca::mirror(host);
  const auto model = mirror.modify_device(host.tally);

  for (int step = 1; step <= 3; ++step) {
    host.sources.push_back(step);
    mirror.modify_host(host.sources);
    if (step == 1) std::fputs(mirror.report().c_str(), stdout);
    mirror.sync_device();

    Kokkos::parallel_for(
        "score", host.tally.size(), KOKKOS_LAMBDA(int i) {
          for (const double source : model->sources)
            model->tally[i] += source * model->large_table[i];
        });
    mirror.sync_host();
  }

  try {
    std::printf("%g\n", model->tally[0]);  // a mistake: this is the device's half
  } catch (const theca::Error& error) {
    std::puts(error.what());
  }
  return host.tally[0] == 10 ? 0 : 1;
}
