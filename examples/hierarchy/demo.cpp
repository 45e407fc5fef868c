// Mirrors a seven-level model, checks lookups against the host, and compares with a View per array.
#include <theca/theca.hpp>

#include <cstdint>
#include <cstdio>
#include <vector>

struct Reaction {
  theca::Vector<double> values;
  THECA_MEMBERS(values);
};
struct Nuclide {
  theca::Vector<Reaction> reactions;
  THECA_MEMBERS(reactions);
};
struct Material {
  theca::Vector<Nuclide> nuclides;
  THECA_MEMBERS(nuclides);
};
struct Pin {
  theca::Vector<Material> layers;
  THECA_MEMBERS(layers);
};
struct Assembly {
  theca::Vector<Pin> pins;
  THECA_MEMBERS(pins);
};
struct Core {
  theca::Vector<Assembly> assemblies;
  THECA_MEMBERS(assemblies);
};

struct Plant {
  /// The value that a number leads to, through all seven levels.
  KOKKOS_FUNCTION double look_up(std::uint64_t number) const {
    const auto pick = [&](const auto& list) -> const auto& {
      number = number * 6364136223846793005U + 1;
      return list[(number >> 33) % list.size()];
    };
    const Pin& pin = pick(pick(pick(cores).assemblies).pins);
    return pick(pick(pick(pick(pin.layers).nuclides).reactions).values);
  }

  theca::Vector<Core> cores;
  THECA_MEMBERS(cores);
};

template <class F>
void for_each_reaction(Plant& plant, const F& f) {
  for (Core& core : plant.cores)
    for (Assembly& assembly : core.assemblies)
      for (Pin& pin : assembly.pins)
        for (Material& material : pin.layers)
          for (Nuclide& nuclide : material.nuclides)
            for (Reaction& reaction : nuclide.reactions) f(reaction);
}

Plant make_plant() {
  const Material material{{10, Nuclide{std::vector<Reaction>(5)}}};
  Plant plant{{2, Core{{10, Assembly{{25, Pin{{4, material}}}}}}}};
  std::size_t count = 0;
  for_each_reaction(plant, [&](Reaction& reaction) {
    ++count;
    reaction.values.assign(1 + count % 64, static_cast<double>(count));
  });
  return plant;
}

int allocations = 0;

template <class F>
void measure(const char* way, const F& copy) {
  allocations = 0;
  const Kokkos::Timer timer;
  copy();
  Kokkos::fence();
  std::printf("%-26s %10.1f ms %9d allocations\n", way, timer.seconds() * 1e3, allocations);
}

int count_wrong_lookups(const Plant& host, const theca::Handle<const Plant>& device, int lookups) {
  const Kokkos::View<double*> found("found", lookups);
  Kokkos::parallel_for(
      "look up", lookups, KOKKOS_LAMBDA(int i) { found(i) = device->look_up(i); });
  const auto on_host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), found);
  int wrong = 0;
  for (int i = 0; i < lookups; ++i) wrong += on_host(i) != host.look_up(i);
  return wrong;
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  Kokkos::Tools::Experimental::set_allocate_data_callback(
      [](Kokkos::Tools::SpaceHandle, const char*, const void*, std::uint64_t) { ++allocations; });
  Plant host = make_plant();
  std::printf("A seven-level model on %s\n\n", Kokkos::DefaultExecutionSpace::name());

  theca::Handle<const Plant> device;
  for (const char* call : {"theca::mirror, first call", "theca::mirror"})
    measure(call, [&] { device = theca::mirror(host).view_device(); });

  std::vector<Kokkos::View<double*>> views;
  measure("a View per array of values", [&] {
    for_each_reaction(host, [&](const Reaction& reaction) {
      const Kokkos::View<const double*, Kokkos::HostSpace> values(reaction.values.data(),
                                                                  reaction.values.size());
      views.emplace_back(Kokkos::view_alloc(Kokkos::WithoutInitializing, "values"), values.size());
      Kokkos::deep_copy(views.back(), values);
    });
  });

  constexpr int lookups = 1'000'000;
  const int wrong = count_wrong_lookups(host, device, lookups);
  std::printf("\n%s\n%d lookups in a kernel; %d differ from the host's\n",
              theca::mirror(host).report().c_str(), lookups, wrong);
  return wrong == 0 ? 0 : 1;
}
