// Each kind of member arrives on the device, and its values come back.
#include <complex>
#include <map>
#include <string>

#include "hierarchy/models.hpp"

namespace theca::test::members {

class Child {
 public:
  KOKKOS_FUNCTION int get(int i) const { return values_[i]; }

 private:
  Vector<int> values_{1, 2};
  THECA_MEMBERS(values_);
};

class Parent {
 public:
  explicit Parent(int count) : count_(count), children_(std::make_unique<Child[]>(count)) {}
  KOKKOS_FUNCTION int count() const { return count_; }
  KOKKOS_FUNCTION const Child& child(int i) const { return theca::get(children_)[i]; }

 private:
  int count_;
  std::unique_ptr<Child[]> children_;
  THECA_MEMBERS(count_, theca::array(children_, count_));
};

KERNEL_TEST(Members, PrivateChildrenAreReadThroughGetters) {
  std::vector<Parent> host;
  host.reserve(10);
  for (int i = 0; i < 10; ++i) host.emplace_back(i);
  const auto mirror = theca::mirror(host);
  const auto parents = mirror.view_device();
  const auto sum = KOKKOS_LAMBDA {
    int total = 0;
    for (const Parent& parent : span(*parents))
      for (int i = 0; i < parent.count(); ++i)
        total += parent.child(i).get(0) + parent.child(i).get(1);
    return total;
  };
  EXPECT_EQ(kernel_value(sum), 135);
}

TEST(Members, ABorrowedStackArraySurvivesItsMirror) {
  double stack[3] = {1, 2, 4};
  std::vector<Raw> host{{3, stack}};
  {
    auto mirror = theca::mirror(host);
    for (int round = 0; round < 2; ++round) {
      mirror.modify_host();
      mirror.sync_device();
      EXPECT_EQ(device_sum(mirror.view_device()), 7);
    }
  }
  EXPECT_EQ(host[0].values, stack);
  EXPECT_EQ(sum_of(host), 7);
}

enum class Phase : char { solid, liquid };
struct Point {
  float x, y;
  struct {
    short tags[3];
  } inner;
};
union Overlay {
  int whole;
  char bytes[4];
};

struct Values {
  bool flag = true;
  Phase phase = Phase::liquid;
  double grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
  Kokkos::Array<int, 2> kokkos_array{{7, 8}};
  std::array<long, 2> std_array{9, 10};
  Kokkos::pair<int, double> kokkos_pair{11, 12};
  std::pair<char, float> std_pair{13, 14};
  Kokkos::complex<double> kokkos_complex{15, 16};
  std::complex<float> std_complex{17, 18};
  Point point{19, 20, {{21, 22, 23}}};
  std::optional<int> some = 24, none;
  Overlay overlay{25};
  THECA_MEMBERS(flag, phase, grid, kokkos_array, std_array, kokkos_pair, std_pair, kokkos_complex,
                std_complex, point, some, none, theca::bytes(overlay));
};

KERNEL_TEST(Members, ValuesOfEveryKindGoBothWays) {
  auto mirror = make_mirror<Values>();
  const auto device = mirror.modify_device();
  const auto read_and_write = KOKKOS_LAMBDA {
    Values& v = *device;
    v.grid[0][1] = span(v.std_array)[0] = *get(v.some) = v.point.inner.tags[2] = 50;
    v.std_pair.second = 51;
    return v.flag + (v.phase == Phase::liquid) + v.grid[1][2] + v.kokkos_array[1] +
           span(v.std_array)[1] + v.kokkos_pair.second + v.std_pair.first +
           v.kokkos_complex.imag() + v.point.y + (get(v.none) == nullptr) + v.overlay.whole;
  };
  EXPECT_EQ(kernel_value(read_and_write), 1 + 1 + 6 + 8 + 10 + 12 + 13 + 16 + 20 + 1 + 25);
  mirror.sync_host();
  const auto host = mirror.view_host();
  EXPECT_EQ(host->grid[0][1] + host->std_array[0] + *host->some + host->point.inner.tags[2], 200);
  EXPECT_EQ(host->std_pair.second, 51);
  EXPECT_EQ(host->std_complex, std::complex<float>(17, 18));
}

struct Holders {
  std::unique_ptr<Pair> unique, no_unique;
  std::shared_ptr<const Pair> shared, no_shared;
  std::optional<Pair> engaged;
  std::optional<Raw> disengaged;
  std::array<std::vector<int>, 2> in_array;
  std::pair<int, std::vector<int>> in_pair;
  THECA_MEMBERS(unique, no_unique, shared, no_shared, engaged, disengaged, in_array, in_pair);
};

KERNEL_TEST(Members, SmartPointersAndOptionalsAreFollowedAndNullStaysNull) {
  Holders host;
  host.unique = std::make_unique<Pair>(Pair{{1}, {2}, 4});
  host.shared = std::make_shared<Pair>(Pair{{8}, {}, 16});
  host.engaged = Pair{{32}, {64}, 0};
  host.in_array[1] = {128};
  host.in_pair.second = {256};
  auto mirror = theca::mirror(host);
  const auto device = mirror.view_device();
  const auto sum = KOKKOS_LAMBDA {
    if (get(device->no_unique) || get(device->no_shared)) return -1.0;
    const Raw* raw = get(device->disengaged);
    const Pair* engaged = get(device->engaged);
    return sum_of(*get(device->unique)) + sum_of(*get(device->shared)) +
           (engaged ? sum_of(*engaged) : 0) + sum_of(span(device->in_array)[1]) +
           sum_of(device->in_pair.second) + (raw ? sum_of(*raw) : 0);
  };
  EXPECT_EQ(kernel_value(sum), 511);

  double late = 1000;
  host.disengaged = Raw{1, &late};
  host.engaged.reset();
  mirror.modify_host(host.disengaged);
  mirror.modify_host(host.engaged);
  mirror.sync_device();
  EXPECT_EQ(kernel_value(sum), 1511 - 96);
}

struct Named {
  char before = 1;
  char secret = 2;
  std::string name = "a name that is too long for a short string";
  std::map<int, int> lookup{{1, 2}};
  int after = 3;
  THECA_MEMBERS(before, theca::host_only(secret), theca::host_only(name), theca::host_only(lookup),
                after);
};

KERNEL_TEST(Members, HostOnlyMembersAreNeitherSentNorOverwritten) {
  Named host;
  auto mirror = theca::mirror(host);
  const auto device = mirror.modify_device();
  const auto kernel = KOKKOS_LAMBDA {
    device->before = device->after = 9;
    return device->secret;
  };
  EXPECT_EQ(kernel_value(kernel), 0);
  host.name = "renamed";
  mirror.sync_host();
  EXPECT_EQ(host.before + host.after, 18);
  EXPECT_EQ(host.secret, 2);
  EXPECT_EQ(host.name, "renamed");
  EXPECT_EQ(host.lookup.at(1), 2);
}

struct alignas(1024) Wide {
  int value;
};
struct alignas(512) Aligned {
  std::vector<char> odd;
  std::vector<Wide> wide;
  THECA_MEMBERS(odd, wide);
};

KERNEL_TEST(Members, AnyAlignmentHolds) {
  std::vector<Aligned> host(3, Aligned{{1, 2, 3}, {{4}, {5}}});
  auto mirror = theca::mirror(host);
  const auto device = mirror.view_device();
  const auto misaligned = KOKKOS_LAMBDA {
    std::uintptr_t bits = 0;
    for (const Aligned& one : span(*device))
      bits |= reinterpret_cast<std::uintptr_t>(&one) % 512 |
              reinterpret_cast<std::uintptr_t>(span(one.wide).data()) % 1024;
    return static_cast<double>(bits);
  };
  EXPECT_EQ(kernel_value(misaligned), 0);
  host[1].wide.resize(3);
  mirror.modify_host(host[1]);
  mirror.sync_device();
  EXPECT_EQ(kernel_value(misaligned), 0);
}

struct Constants {
  const double* table;
  std::vector<int> scratch;
  THECA_MEMBERS(theca::array(table, 3), scratch);
};

KERNEL_TEST(Members, ReadOnlyMemoryIsNotWritten) {
  static const double table[3] = {1, 2, 3};
  Constants host{table, {0}};
  auto mirror = theca::mirror(host);
  const auto device = mirror.modify_device();
  run_kernel(KOKKOS_LAMBDA { span(device->scratch)[0] = static_cast<int>(device->table[2]); });
  mirror.sync_host();
  EXPECT_EQ(host.scratch[0], 3);
}

KERNEL_TEST(Members, MoreThanTheStagingRingGoesBothWays) {
  // Rows whose headers and values straddle every boundary of a transfer.
  std::vector<std::vector<int>> host(70'001, std::vector<int>(37));
  host[5].resize(15'000'001);
  int next = 0;
  for (auto& row : host) std::iota(row.begin(), row.end(), std::exchange(next, next + row.size()));
  auto mirror = theca::mirror(host);
  const auto rows = mirror.modify_device();
  const auto negate = KOKKOS_LAMBDA(std::size_t row, std::size_t i) {
    span(span(*rows)[row])[i] *= -1;
  };
  Kokkos::parallel_for(
      "test::negate", host.size() * 37, KOKKOS_LAMBDA(int i) { negate(i / 37, i % 37); });
  Kokkos::parallel_for(
      "test::negate", host[5].size() - 37, KOKKOS_LAMBDA(int i) { negate(5, 37 + i); });
  mirror.sync_host();
  std::size_t wrong = 0;
  next = 0;
  for (const auto& row : host)
    for (const int value : row) wrong += value != next--;
  EXPECT_EQ(wrong, 0U);
}

KERNEL_TEST(Members, AConstObjectAndAnotherDeviceCanBeMirrored) {
  const Pair host{{1}, {2}, 3};
  EXPECT_EQ(device_sum(theca::mirror(host).view_device()), 6);

  using Cpu = Kokkos::DefaultHostExecutionSpace;
  const auto on_cpu = theca::mirror<Cpu>(host).view_device();
  double sum = 0;
  Kokkos::parallel_reduce(
      Kokkos::RangePolicy<Cpu>(0, 1), [=](int, double& part) { part += sum_of(*on_cpu); }, sum);
  EXPECT_EQ(sum, 6);
}

}  // namespace theca::test::members
