// The C++ of the README and of the mirror's pages.
#include "hierarchy/models.hpp"
#include "manual/README/heat.inc"

namespace legacy {
struct Grid {
  int n;
  double* x;
};
template <class T>
struct Box {
  std::vector<T> items;
};
class Closed {
  std::vector<double> values_{4};
};
}  // namespace legacy

#include "manual/mirror/outside.inc"

namespace theca::test::manual {

TEST(Manual, Heat) {
  Material host{{Nuclide{"U-235", {1, 2}}}};
  heat(host);
  EXPECT_EQ(host.nuclides[0].energies, (std::vector<double>{2, 4}));
}

TEST(Manual, ClassesThatYouCannotEdit) {
  double x = 1;
  legacy::Box<std::pair<legacy::Grid, legacy::Closed>> host{{{{1, &x}, {}}}};
  auto mirror = theca::mirror(host);
  x = 2;
  mirror.modify_device(host.items[0].first);
  mirror.sync_host();
  EXPECT_EQ(x, 1);
  EXPECT_NE(mirror.report().find("closed_values"), std::string::npos) << mirror.report();
}

struct Shape {
  virtual ~Shape() = default;
  KOKKOS_FUNCTION virtual double area() const = 0;
};
struct Square : Shape {
  KOKKOS_FUNCTION double area() const override { return width * width; }
  double width = 2;
  THECA_MEMBERS(width);
};
struct Rectangle : Shape {
  KOKKOS_FUNCTION double area() const override { return width * length; }
  double width = 2, length = 3;
  THECA_MEMBERS(width, length);
};

#include "manual/mirror/base_pointers.inc"

KERNEL_TEST(Manual, BasePointers) {
  const auto shape = make_mirror<std::unique_ptr<Shape>>(new Rectangle).view_device();
  EXPECT_EQ(kernel_value(KOKKOS_LAMBDA { return height(get(*shape)); }), 3);
}

struct Model {
  KOKKOS_FUNCTION double score(int i) const { return sources[i]; }
  Vector<double> sources{1}, tally{10, 20}, matrix = Vector<double>(12, 7);
  THECA_MEMBERS(sources, tally, matrix);
};

KERNEL_TEST(Manual, ArraysAsViews) {
  Model host;
  auto mirror = theca::mirror(host);
  double* const p = host.matrix.data();
#include "manual/mirror/arrays.inc"
  EXPECT_EQ(kernel_value(KOKKOS_LAMBDA { return tally(1) + matrix(2, 3); }), 27);
}

KERNEL_TEST(Manual, AStep) {
  Model host;
  auto mirror = theca::mirror(host);
  const double source = 2;
  const int n = 2;
#include "manual/sync/step.inc"
  EXPECT_EQ(host.tally, (Vector<double>{11, 22}));
}

struct Divisors {
  KOKKOS_FUNCTION void find(const Arena& arena, int number) {
    for (int i = 1; i <= number; ++i) size += number % i == 0;
    values = arena.allocate<int>(size).data();
    for (int i = 1, found = 0; i <= number; ++i)
      if (number % i == 0) values[found++] = i;
  }
  int operator[](int i) const { return values[i]; }
  int size;
  int* values;
  THECA_MEMBERS(size, theca::array(values, size));
};

struct Sieve {
  KOKKOS_FUNCTION Sieve(const Arena& arena, int count)
      : size(count), numbers(arena.allocate<Divisors>(count).data()) {}
  KOKKOS_FUNCTION Divisors& of(int number) const { return numbers[number]; }
  int size;
  Divisors* numbers;
  THECA_MEMBERS(size, theca::array(numbers, size));
};

KERNEL_TEST(Manual, AnObjectBuiltByKernels) {
#include "manual/device-objects/sieve.inc"
  EXPECT_EQ(divisor, 13);
  EXPECT_FALSE(built.need_sync_host());
  run_kernel(KOKKOS_LAMBDA { sieve->of(1).values[0] = 0; });
  EXPECT_TRUE(fails_with([&] { built.view_host(); }, {"Call sync_host()"}));
}

struct Field {
  std::vector<float> data{1, 2};
  THECA_MEMBERS(data);
};

KERNEL_TEST(Manual, ArraysThatDoNotOverlap) {
  std::pair<Field, Field> host;
  auto mirror = theca::mirror(host);
  const auto in = mirror.view_device();
  const auto out = mirror.modify_device(host.second);
  const std::size_t n = 2;
#include "manual/device-objects/axpy.inc"
  mirror.sync_host();
  EXPECT_EQ(host.second.data, (std::vector<float>{3, 6}));
}

}  // namespace theca::test::manual
