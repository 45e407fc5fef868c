#pragma once
// A made-up reactor, built the same way for the original program and for the port.

#include <cmath>
#include <memory>
#include <vector>

namespace model {

/// A nuclide that scatters alike at all energies. Its absorption falls with the neutron's speed,
/// and has a narrow resonance every half decade.
template <class Nuclide>
std::shared_ptr<Nuclide> make_nuclide(const char* name, double mass, double scattering,
                                      double absorption, double resonance) {
  constexpr int points = 4000;
  std::vector<double> energies, barns;
  for (int i = 0; i < points; ++i) {
    const double decade = -2 + 9.0 * i / points, off_peak = 20 * std::sin(2 * M_PI * decade + mass);
    energies.push_back(std::pow(10, decade));
    barns.push_back(absorption * std::sqrt(energies[0] / energies[i]) +
                    resonance / (1 + off_peak * off_peak));
  }
  auto nuclide = std::make_shared<Nuclide>(Nuclide{name, mass, {}});
  nuclide->reactions.push_back(
      {false, {{energies.front(), energies.back()}, {scattering, scattering}}});
  nuclide->reactions.push_back({true, {energies, barns}});
  return nuclide;
}

/// Four assemblies of 17 pins, each with fuel, cladding and water. All share five nuclides.
template <class Reactor, class Nuclide>
Reactor make_reactor() {
  const auto fissile = make_nuclide<Nuclide>("U-235", 235, 12, 600, 40);
  const auto fertile = make_nuclide<Nuclide>("U-238", 238, 9, 3, 30);
  const auto zirconium = make_nuclide<Nuclide>("Zr-90", 90, 6, 0.2, 1);
  const auto oxygen = make_nuclide<Nuclide>("O-16", 16, 4, 0, 0);
  const auto hydrogen = make_nuclide<Nuclide>("H-1", 1, 20, 0.5, 0);
  Reactor reactor{.majorant = 40, .assemblies = {}, .tallies = {}};
  const auto new_tally = [&] {
    reactor.tallies.emplace_back();
    return static_cast<int>(reactor.tallies.size()) - 1;
  };
  for (const double enrichment : {0.02, 0.045, 0.03, 0.04}) {
    auto& pins = reactor.assemblies.emplace_back().pins;
    pins.resize(17);
    for (auto& pin : pins)
      pin.regions = {{0.3, new_tally(), {{fissile, fertile, oxygen}, {enrichment / 2, 0.45, 0.9}}},
                     {0.35, new_tally(), {{zirconium}, {0.9}}},
                     {0.5, new_tally(), {{hydrogen, oxygen}, {1.3, 0.65}}}};
  }
  return reactor;
}

/// Uses up the fissile nuclide of each pin, the faster the more neutrons its fuel has absorbed.
template <class Reactor>
void burn(Reactor& reactor, int neutrons) {
  for (auto& assembly : reactor.assemblies)
    for (auto& pin : assembly.pins) {
      auto& fuel = pin.regions.front();
      fuel.material.densities[0] *=
          std::exp(-10.0 * reactor.tallies[fuel.tally].absorptions / neutrons);
    }
}

}  // namespace model
