// The same kernel on a mirrored hierarchy of seven levels, with the header for everything.
#include <theca/theca.hpp>

struct Reaction {
  int points;
  double* values;
  THECA_MEMBERS(points, theca::array(values, points));
};
struct Nuclide {
  std::string name;
  std::vector<Reaction> reactions;
  THECA_MEMBERS(theca::host_only(name), reactions);
};
struct Material {
  double density;
  std::vector<std::shared_ptr<Nuclide>> nuclides;
  THECA_MEMBERS(density, nuclides);
};
struct Pin {
  std::unique_ptr<Material> fuel;
  THECA_MEMBERS(fuel);
};
struct Assembly {
  theca::Vector<Pin> pins;
  THECA_MEMBERS(pins);
};
struct Core {
  theca::Vector<Assembly> assemblies;
  THECA_MEMBERS(assemblies);
};
struct Reactor {
  Core core;
  theca::Vector<double> tally;
  THECA_MEMBERS(core, tally);
};

double total(Reactor& host, int count) {
  auto mirror = theca::mirror(host);
  const auto reactor = mirror.modify_device(host.tally);
  double result = 0;
  Kokkos::parallel_reduce(
      "total", count,
      KOKKOS_LAMBDA(int i, double& sum) {
        for (const Pin& pin : reactor->core.assemblies[i].pins)
          for (const auto& nuclide : theca::span(theca::get(pin.fuel)->nuclides))
            for (const Reaction& reaction : theca::span(theca::get(nuclide)->reactions))
              reactor->tally[i] += reaction.values[0];
        sum += reactor->tally[i];
      },
      result);
  mirror.sync_host();
  return result;
}
