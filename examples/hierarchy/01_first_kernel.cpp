// From a class of your own to a kernel.
#include <theca/theca.hpp>

#include <memory>
#include <string>
#include <vector>

class Compound {
 public:
  explicit Compound(int points) : points_(points), energy_(new double[points]()) {}
  Compound(const Compound&) = delete;
  ~Compound() { delete[] energy_; }

  KOKKOS_FUNCTION double& energy(int i) { return energy_[i]; }

 private:
  int points_;
  double* energy_;
  THECA_MEMBERS(points_, theca::array(energy_, points_));
};

struct Mixture {
  std::string name;
  std::vector<std::unique_ptr<Compound>> compounds;
  THECA_MEMBERS(theca::host_only(name), compounds);
};

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  Mixture host;
  for (int i = 0; i < 10; ++i) host.compounds.push_back(std::make_unique<Compound>(100));

  auto mirror = theca::mirror(host);
  const auto mixture = mirror.modify_device();
  Kokkos::parallel_for(
      "heat", 10,
      KOKKOS_LAMBDA(int i) { theca::get(theca::span(mixture->compounds)[i])->energy(0) = i; });
  mirror.sync_host();

  return host.compounds[7]->energy(0) == 7 ? 0 : 1;
}
