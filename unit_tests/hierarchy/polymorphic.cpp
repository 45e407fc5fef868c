#include "hierarchy/models.hpp"
#include "hierarchy/shapes.hpp"

namespace theca::test::shapes {

Scene make_scene() {
  Scene scene;
  scene.owned.push_back(std::make_unique<Square>(2));
  scene.owned.push_back(std::make_unique<Rectangle>(2, 3));
  scene.chosen = &scene.in_place.emplace_back(4, 5);
  return scene;
}

TEST(Polymorphic, BasePointersWorkFromAnotherSourceFile) {
  Scene host = make_scene();
  const auto scene = theca::mirror(host).view_device();
  EXPECT_EQ(area_elsewhere(scene, 0), 4);
  EXPECT_EQ(area_elsewhere(scene, 1), 6);
  EXPECT_EQ(area_elsewhere(scene, -1), 20);
}

KERNEL_TEST(Polymorphic, SyncsKeepTheHostsVtablesAndFollowANewType) {
  Scene host = make_scene();
  auto mirror = theca::mirror(host);
  const auto scene = mirror.modify_device(*host.owned[0]);
  run_kernel(KOKKOS_LAMBDA { get(span(scene->owned)[0])->scale = 10; });
  mirror.sync_host();
  EXPECT_EQ(host.owned[0]->area(), 40);
  EXPECT_EQ(theca::visit(*host.owned[0], [](auto& exact) { return sizeof exact; }), sizeof(Square));

  mirror.modify_host(host.owned[1]);
  host.owned[1] = std::make_unique<Square>(3);
  mirror.sync_device();
  EXPECT_EQ(area_elsewhere(scene, 1), 9);
}

struct Rule {
  virtual ~Rule() = default;
  KOKKOS_FUNCTION virtual double whole(int n) const { return n; }
  KOKKOS_FUNCTION virtual double at(double) const { return 1; }
  KOKKOS_FUNCTION virtual double at(const Pair& pair, int& calls) const noexcept {
    return ++calls + pair.scalar;
  }
  KOKKOS_FUNCTION virtual double at(double) { return 2; }
  KOKKOS_FUNCTION virtual int last(int, int, int, int, int, int, int, int, int, int, int,
                                   int n) const {
    return n;
  }
  THECA_MEMBERS();
};

/// It has overloads that a call through a Rule never reaches.
struct Wider : Rule {
  using Rule::at;
  KOKKOS_FUNCTION double whole(int n) const override { return 10 * n; }
  KOKKOS_FUNCTION double whole(double) const { return -1; }
  KOKKOS_FUNCTION double whole(int) { return -2; }
  KOKKOS_FUNCTION double at(double) const override { return 3; }
  KOKKOS_FUNCTION double at(Pair&, int&) const { return -3; }
  THECA_MEMBERS();
};

THECA_DERIVED(Rule, Rule, Wider);

struct Ruled {
  std::unique_ptr<Rule> rule = std::make_unique<Wider>();
  Pair pair{{}, {}, 5};
  THECA_MEMBERS(rule, pair);
};

KERNEL_TEST(Polymorphic, ACallReachesWhatTheVirtualCallWould) {
  Ruled host;
  const auto device = theca::mirror(host).modify_device();
  EXPECT_EQ(kernel_value(KOKKOS_LAMBDA { return THECA_CALL(*get(device->rule), whole, 2.5); }), 20);
  EXPECT_EQ(kernel_value(KOKKOS_LAMBDA { return THECA_CALL(*get(device->rule), at, 1.0); }), 2);
  EXPECT_EQ(THECA_CALL(std::as_const(*host.rule), at, 1.0), 3);
  EXPECT_EQ(THECA_CALL(*host.rule, last, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12), 12);
  const auto call_twice = KOKKOS_LAMBDA {
    int calls = 0;
    THECA_CALL(*get(device->rule), at, device->pair, calls);
    return THECA_CALL(*get(device->rule), at, device->pair, calls);
  };
  EXPECT_EQ(kernel_value(call_twice), 7);
}

struct Unlisted : Rectangle {
  using Rectangle::Rectangle;
};

TEST(Polymorphic, AnUnlistedTypeIsRefused) {
  Scene host = make_scene();
  host.owned[1] = std::make_unique<Unlisted>(1, 1);
  EXPECT_TRUE(fails_with([&] { static_cast<void>(theca::mirror(host)); },
                         {"Scene::owned points to a Unlisted", "THECA_DERIVED"}));
  auto& sliced = static_cast<Rectangle&>(*host.owned[1]);
  EXPECT_TRUE(fails_with([&] { static_cast<void>(theca::mirror(sliced)); }, {"was passed as a"}));
}

}  // namespace theca::test::shapes
