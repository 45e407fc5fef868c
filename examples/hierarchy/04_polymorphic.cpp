// Base pointers, and virtual functions called in a kernel.
#include <theca/theca.hpp>

#include <memory>
#include <vector>

struct Shape {
  virtual ~Shape() = default;
  KOKKOS_FUNCTION virtual double area() const = 0;
};

struct Square : Shape {
  KOKKOS_FUNCTION double area() const override { return side * side; }
  double side = 2;
  THECA_MEMBERS(side);
};

struct Frame : Square {
  KOKKOS_FUNCTION double area() const override { return Square::area() - hole; }
  double hole = 1;
  THECA_MEMBERS(theca::base<Square>(this), hole);
};

THECA_DERIVED(Shape, Square, Frame);

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  std::vector<std::unique_ptr<Shape>> host;
  host.push_back(std::make_unique<Square>());
  host.push_back(std::make_unique<Frame>());

  const auto mirror = theca::mirror(host);
  const auto shapes = mirror.view_device();
  double area = 0;
  Kokkos::parallel_reduce(
      "area", host.size(),
      KOKKOS_LAMBDA(int i, double& sum) {
        const Shape& shape = *theca::get(theca::span(*shapes)[i]);
        sum += THECA_CALL(shape, area);
      },
      area);
  return area == 7 ? 0 : 1;
}
