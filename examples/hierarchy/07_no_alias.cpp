// A kernel over members of two objects, compiled as if its pointers were __restrict__.
#include <theca/theca.hpp>

#include <vector>

struct Geometry {
  std::vector<float> data = std::vector<float>(1000, 1);
  THECA_MEMBERS(data);
};

struct Scene {
  Geometry first, second;
  THECA_MEMBERS(first, second);
};

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  Scene host;
  auto mirror = theca::mirror(host);
  const auto in = mirror.view_device();
  const auto out = mirror.modify_device(host.second);

  theca::parallel_for_disjoint(
      "axpy", 1000, KOKKOS_LAMBDA(std::size_t i, const float* x, float* y) { y[i] += 2 * x[i]; },
      in.array(host.first.data), out.array(host.second.data));

  mirror.sync_host();
  return host.second.data.back() == 3 ? 0 : 1;
}
