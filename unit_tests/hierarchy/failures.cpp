// Each allocation fails in turn.
#include <theca/hierarchy/device_object.hpp>

#include "hierarchy/models.hpp"
#include "support/failures.hpp"

namespace theca::test::failures {

struct Model {
  Pair pair{{1}, {2}, 0};
  std::vector<double> numbers = std::vector<double>(40'000, 1);
  Raw window{2, numbers.data() + 1};
  std::vector<Kokkos::View<int*>> views{Kokkos::View<int*>("test::view", 1)};
  THECA_MEMBERS(pair, numbers, window, views);
};

KOKKOS_INLINE_FUNCTION double sum_of(const Model& model) {
  double sum = test::sum_of(model.pair) + test::sum_of(model.numbers) + test::sum_of(model.window);
  for (const auto& view : span(model.views)) sum += view.size();
  return sum;
}

void set_scalar(const Handle<Model>& device, int value) {
  run_kernel(KOKKOS_LAMBDA { device->pair.scalar = value; });
}

TEST(Failures, MirroringLeavesAnEarlierMirrorWhole) {
  Model host;
  const auto earlier = theca::mirror(host);
  Handle<const Model> device;
  EXPECT_TRUE(survives_failed_allocations(
      [&] { device = theca::mirror(host).view_device(); },
      [&] { EXPECT_EQ(device_sum(earlier.view_device()), sum_of(host)); }));
  EXPECT_EQ(device_sum(device), sum_of(host));
}

/// After a failure, an old handle shows the state before the sync or after it, and the device's own
/// change is still there.
TEST(Failures, GrowthCanBeTriedAgain) {
  for (const std::size_t size : {10, 100'000}) {
    Model host;
    auto mirror = theca::mirror(host);
    const auto device = mirror.view_device();
    set_scalar(mirror.modify_device(host.pair.scalar), 1000);
    const double before = sum_of(host) + 1000;
    host.pair.b.resize(size, 1);
    host.views[0] = Kokkos::View<int*>("test::view", 5);
    const double after = sum_of(host) + 1000;
    const auto attempt = [&] {
      mirror.modify_host(host.pair.b);
      mirror.modify_host(host.views);
      mirror.sync_device();
    };
    EXPECT_TRUE(survives_failed_allocations(attempt, [&] {
      const double sum = device_sum(device);
      EXPECT_TRUE(sum == before || sum == after) << sum;
    }));
    EXPECT_EQ(device_sum(device), after);
    EXPECT_TRUE(survives_failed_allocations([&] { mirror.sync_host(); }));
    EXPECT_EQ(sum_of(host), after);
  }
}

struct Built {
  KOKKOS_FUNCTION explicit Built(const Arena& arena) : raw{3, arena.allocate<double>(3).data()} {
    raw.values[2] = 7;
  }
  Raw raw;
  THECA_MEMBERS(raw);
};

TEST(Failures, ADeviceObjectKeepsItsEarlierHostCopy) {
  DeviceObject<Built> built;
  EXPECT_TRUE(survives_failed_allocations([&] { built = make_on_device<Built>(1000); }));
  built.sync_host();
  EXPECT_TRUE(survives_failed_allocations(
      [&] { built.sync_host(); }, [&] { EXPECT_EQ(test::sum_of(built.view_host()->raw), 7); }));
}

}  // namespace theca::test::failures
