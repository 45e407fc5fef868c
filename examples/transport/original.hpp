#pragma once
// Neutrons in a slab reactor: Reactor > Assembly > Pin > Region > Material > Nuclide > Reaction.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace original {

struct Curve {
  std::vector<double> x, y;
  double operator()(double at) const {
    if (at <= x.front()) return y.front();
    if (at >= x.back()) return y.back();
    const auto i = std::upper_bound(x.begin(), x.end(), at) - x.begin() - 1;
    return y[i] + (at - x[i]) / (x[i + 1] - x[i]) * (y[i + 1] - y[i]);
  }
};

struct Reaction {
  bool absorbs;
  Curve barns;
};

struct Nuclide {
  std::string name;
  double mass;
  std::vector<Reaction> reactions;
};

struct Material {
  std::vector<std::shared_ptr<Nuclide>> nuclides;
  std::vector<double> densities;
};

struct Region {
  double outer_edge;
  int tally;
  Material material;
};

struct Pin {
  std::vector<Region> regions;
};

struct Assembly {
  std::vector<Pin> pins;
};

struct Tally {
  double flux = 0;
  int absorptions = 0;
};

struct Reactor {
  double majorant;  // no material's cross section is larger
  std::vector<Assembly> assemblies;
  std::vector<Tally> tallies;
};

/// The next number of a neutron's own random sequence, from (0, 1).
inline double draw(std::uint64_t& state) {
  state = state * 6364136223846793005 + 1442695040888963407;
  return (static_cast<double>(state >> 12) + 0.5) * 0x1p-52;
}

/// `x` is in assembly widths, and the reactor repeats.
inline const Region& locate(const Reactor& reactor, double x) {
  const double cell = std::floor(x);
  const auto count = static_cast<int>(reactor.assemblies.size());
  const Assembly& assembly = reactor.assemblies[(static_cast<int>(cell) % count + count) % count];
  const double in_pins = (x - cell) * assembly.pins.size();
  const Pin& pin = assembly.pins[static_cast<int>(in_pins) % assembly.pins.size()];
  const double from_centre = std::fabs(in_pins - std::floor(in_pins) - 0.5);
  for (const Region& region : pin.regions)
    if (from_centre < region.outer_edge) return region;
  return pin.regions.back();
}

struct Collision {
  const Nuclide* nuclide = nullptr;  // null if nothing happened
  bool absorbed = false;
};

/// The reaction at which the summed cross sections pass `target`.
inline Collision collide(const Material& material, double energy, double target) {
  for (std::size_t n = 0; n < material.nuclides.size(); ++n) {
    const Nuclide* nuclide = material.nuclides[n].get();
    for (const Reaction& reaction : nuclide->reactions) {
      target -= material.densities[n] * reaction.barns(energy);
      if (target < 0) return {nuclide, reaction.absorbs};
    }
  }
  return {};
}

/// Follows one neutron from birth to absorption, by delta tracking.
inline void follow(Reactor& reactor, std::uint64_t neutron) {
  std::uint64_t random = neutron * 0x9e3779b97f4a7c15;
  double x = draw(random) * reactor.assemblies.size();
  double direction = 2 * draw(random) - 1, energy = 2e6;
  while (true) {
    x -= direction * std::log(draw(random)) / reactor.majorant;
    const Region& region = locate(reactor, x);
    const Collision collision = collide(region.material, energy, draw(random) * reactor.majorant);
    Tally& tally = reactor.tallies[region.tally];
    tally.flux += 1 / reactor.majorant;
    if (collision.absorbed) {
      tally.absorptions += 1;
      return;
    }
    if (!collision.nuclide) continue;
    const double mass = collision.nuclide->mass;
    energy *= 1 - draw(random) * 4 * mass / ((mass + 1) * (mass + 1));
    direction = 2 * draw(random) - 1;
  }
}

/// Each step follows new neutrons, then lets `feedback` read the tallies and change the materials.
inline void simulate(Reactor& reactor, int steps, int neutrons,
                     const std::function<void(Reactor&)>& feedback) {
  for (int step = 0; step < steps; ++step) {
    const std::uint64_t first = std::uint64_t{1} * step * neutrons;
    for (int i = 0; i < neutrons; ++i) follow(reactor, first + i);
    feedback(reactor);
  }
}

}  // namespace original
