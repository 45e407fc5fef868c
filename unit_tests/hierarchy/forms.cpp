// The ways to list a member or describe a class.
#include "hierarchy/models.hpp"

namespace legacy {

struct Open {
  int rows, columns;
  double* cells;
};

template <class T>
struct Box {
  std::vector<T> items;
};

class Closed final {
 public:
  explicit Closed(std::vector<int> values) : values_(std::move(values)) {}
  KOKKOS_FUNCTION double total() const { return scale_ * theca::test::sum_of(values_); }

 private:
  double scale_ = 2;
  std::vector<int> values_;
};

}  // namespace legacy

THECA_MEMBERS_OF(legacy::Open, self.rows, self.columns,
                 theca::array(self.cells, self.rows* self.columns));
template <class T>
THECA_MEMBERS_OF(legacy::Box<T>, self.items);
THECA_EXPOSE(legacy::Closed, scale_, closed_scale);
THECA_EXPOSE(legacy::Closed, values_, closed_values);
THECA_MEMBERS_OF(legacy::Closed, closed_scale(self), closed_values(self));

namespace theca::test::forms {

struct Wrapped {
  legacy::Box<legacy::Open> box;
  legacy::Closed closed;
  THECA_MEMBERS(box, closed);
};

KERNEL_TEST(Forms, ClassesThatCannotBeEditedAreDescribedFromOutside) {
  double cells[6] = {0, 0, 0, 0, 0, 5};
  Wrapped host{{{{2, 3, cells}}}, legacy::Closed({10, 20})};
  const auto device = theca::mirror(host).view_device();
  const auto read = KOKKOS_LAMBDA {
    return span(device->box.items)[0].cells[5] + device->closed.total();
  };
  EXPECT_EQ(kernel_value(read), 65);
}

struct Csr {
  int rows;
  int* offsets;
  double* values;
  THECA_MEMBERS(rows, theca::array(offsets, rows + 1), theca::array(values, offsets[rows]));
};

KERNEL_TEST(Forms, ALengthMayReadAnotherArray) {
  int offsets[3] = {0, 1, 3};
  double values[3] = {1, 2, 4};
  Csr host{2, offsets, values};
  auto mirror = theca::mirror(host);
  const auto device = mirror.modify_device();
  run_kernel(KOKKOS_LAMBDA { device->values[2] *= device->offsets[2]; });
  mirror.sync_host();
  EXPECT_EQ(values[2], 12);
}

struct Tables {
  int count = 2, columns = 2;
  int lengths[2] = {1, 3};
  Raw** owned = nullptr;
  Raw** linked = nullptr;
  std::vector<Raw*> in_vector;
  Raw* in_place[2] = {};
  double** matrix = nullptr;
  double** jagged = nullptr;
  std::vector<double*> triangle;
  THECA_MEMBERS(count, columns, lengths, theca::objects(owned, count), theca::links(linked, 1),
                theca::object(in_vector), theca::link(in_place),
                theca::arrays(matrix, count, columns), theca::arrays(jagged, count, lengths),
                theca::arrays(triangle, [](std::size_t row) { return row + 1; }));
};

KERNEL_TEST(Forms, TablesOfPointers) {
  double one = 1, two = 2, block[4] = {0, 0, 0, 4}, short_row[1] = {8}, long_row[3] = {0, 0, 16};
  double top[1] = {0}, bottom[2] = {0, 32};
  Raw first{1, &one}, second{1, &two};
  Raw *owned[2] = {&first, nullptr}, *linked[1] = {&second};
  double *matrix[2] = {block, block + 2}, *jagged[2] = {short_row, long_row};
  Tables host{2,      2,      {1, 3},       owned, linked, {&second}, {nullptr, &first},
              matrix, jagged, {top, bottom}};
  auto mirror = theca::mirror(host);
  const auto t = mirror.view_device();
  const auto sum = KOKKOS_LAMBDA {
    const bool same = t->linked[0] == span(t->in_vector)[0] && t->in_place[1] == t->owned[0];
    if (!same || t->owned[1] || t->in_place[0]) return -1.0;
    return sum_of(*t->owned[0]) + sum_of(*t->linked[0]) + t->matrix[1][1] + t->jagged[0][0] +
           t->jagged[1][2] + span(t->triangle).back()[span(t->triangle).size() - 1];
  };
  EXPECT_EQ(kernel_value(sum), 63);

  double third[3] = {0, 0, 64};
  host.triangle.push_back(third);
  mirror.modify_host(host.triangle);
  mirror.sync_device();
  EXPECT_EQ(kernel_value(sum), 95);
}

struct Empty {};

template <class T>
class Stack {
 public:
  std::vector<T> items{1, 2};

 private:
  char mark_ = 0;
  THECA_MEMBERS(items, mark_);
};

struct Mass {
  double mass = 4;
};

class Body : Empty, public Stack<int>, private Mass {
 public:
  KOKKOS_FUNCTION double total() const { return sum_of(items) + mass + charge + sum_of(more); }
  char charge = 8;  // in the tail padding of a base, or in padding of its own
  std::vector<float> more{16};
  THECA_MEMBERS(theca::base<Stack<int>>(this), theca::base<Mass>(this), charge, more);
};

KERNEL_TEST(Forms, BaseClassesAndClassTemplates) {
  Body host;
  auto mirror = theca::mirror(host);
  const auto device = mirror.modify_device();
  const auto kernel = KOKKOS_LAMBDA {
    const double total = device->total();
    span(device->items)[0] = 9;
    device->charge = 9;
    return total;
  };
  EXPECT_EQ(kernel_value(kernel), 31);
  mirror.sync_host();
  EXPECT_EQ(host.total(), 40);
}

struct Geometry {
  float* data;
  THECA_MEMBERS(theca::on_device(data));
};

KERNEL_TEST(Forms, DataOnTheDeviceKeepsItsAddress) {
  const auto data = to_view<float>({1, 2});
  Geometry host{data.data()};
  auto mirror = theca::mirror(host);
  const auto device = mirror.modify_device();
  run_kernel(KOKKOS_LAMBDA { device->data[1] = 7; });
  mirror.sync_host();
  EXPECT_EQ(host.data, data.data());
  EXPECT_EQ(to_vector(data), (std::vector<float>{1, 7}));
}

struct SharedGeometry {
  std::shared_ptr<float> data;
  THECA_MEMBERS(theca::on_device(data));
};

KERNEL_TEST(Forms, ASmartPointerToDataOnTheDeviceKeepsItsAddress) {
  const auto data = to_view<float>({1, 2});
  SharedGeometry host{{data.data(), [data](float*) {}}};
  const auto device = theca::mirror(host).view_device();
  float* const first = data.data();
  EXPECT_EQ(kernel_value(KOKKOS_LAMBDA { return theca::get(device->data) == first; }), 1);
}

struct Solver : Stack<int> {
  int step = 0;  // in the tail padding of its base
};

TEST(Forms, AMirroredBaseLeavesTheRestOfItsObjectAlone) {
  Solver solver;
  static_assert(sizeof solver == sizeof(Stack<int>));
  auto mirror = theca::mirror(static_cast<Stack<int>&>(solver));
  solver.step = 3;
  mirror.modify_device();
  mirror.sync_host();
  EXPECT_EQ(solver.step, 3);
}

class Counter {
  double total_ = 0;
  int count_ = 0;
  THECA_MEMBERS(total_, count_);
};
struct HitCounter : Counter {
  int hits = 0;
  THECA_MEMBERS(theca::base<Counter>(this), hits);
};

KERNEL_TEST(Forms, AnObjectThatWasKnownByItsBaseComesBackWhole) {
  const auto counter = std::make_shared<HitCounter>();
  std::pair<std::shared_ptr<Counter>, std::shared_ptr<HitCounter>> host{counter, nullptr};
  auto mirror = theca::mirror(host);
  mirror.modify_host(host.second = counter);
  mirror.sync_device();
  const auto device = mirror.modify_device();
  run_kernel(KOKKOS_LAMBDA { theca::get(device->second)->hits = 42; });
  mirror.sync_host();
  EXPECT_EQ(counter->hits, 42);
}

struct Printable {
  virtual ~Printable() = default;
};
struct Countable {
  virtual ~Countable() = default;
};
struct Both : Printable, Countable {
  Vector<int> values{1, 2};
  THECA_MEMBERS(theca::base<Countable>(this), values);
};

KERNEL_TEST(Forms, AnInterfaceNeedsNoListOfItsOwn) {
  Both host;
  auto mirror = theca::mirror(host);
  std::vector<int>& values = host.values;
  values.push_back(4);
  mirror.modify_host(values);
  mirror.sync_device();
  const auto device = mirror.view_device();
  EXPECT_EQ(kernel_value(KOKKOS_LAMBDA { return sum_of(device->values); }), 7);
}

struct Point {
  double x = 0, y = 0;
  THECA_MEMBERS(x, y);
};
struct Large {
  Point points[100][100];
  Raw raws[100];
  std::array<std::vector<int>, 200> rows;
  THECA_MEMBERS(points, raws, rows);
};

KERNEL_TEST(Forms, PartsOfLongArraysInPlace) {
  auto mirror = make_mirror<Large>();
  Large& host = *mirror.modify_host();
  mirror.sync_device();
  double value = 2;
  mirror.modify_host(host.points[70][3].y = 1);
  host.raws[90] = {1, &value};
  mirror.modify_host(host.raws[90].size);
  for (const int row : {27, 28, 199}) mirror.modify_host(host.rows[row] = {4});
  mirror.sync_device();
  const auto device = mirror.view_device();
  const auto sum = KOKKOS_LAMBDA {
    double total = device->points[70][3].y + sum_of(device->raws[90]);
    for (const std::vector<int>& row : span(device->rows)) total += sum_of(row);
    return total;
  };
  EXPECT_EQ(kernel_value(sum), 15);
}

}  // namespace theca::test::forms
