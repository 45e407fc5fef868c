// Storage is freed once, at the right time, whatever fails.
#include <thread>

#include "hierarchy/models.hpp"

namespace theca::test::lifetime {

static_assert(!std::is_move_constructible_v<MirrorRef<Pair>>);

TEST(Lifetime, MadeAndDroppedAThousandTimes) {
  const auto before = live_bytes("theca::mirror");
  Cube host{{{1, 2}, {3}}, {{4}}};
  for (int i = 0; i < 1000; ++i) {
    const auto mirror = theca::mirror(host);
    ASSERT_GT(live_bytes("theca::mirror"), before);
  }
  EXPECT_EQ(live_bytes("theca::mirror"), before);
}

TEST(Lifetime, TheDeviceHalfIsTwoAllocations) {
  Cube host(50, {{1}, {2}});
  static_cast<void>(theca::mirror(host));
  const Activity activity;
  const auto mirror = theca::mirror(host);
  EXPECT_EQ(activity.allocations,
            (std::vector<std::string>{"theca::mirror", "theca::mirror_root"}));
}

TEST(Lifetime, CopiesShareAndAHandleOutlivesThem) {
  const auto before = live_bytes("theca::mirror");
  Handle<const Pair> device;
  {
    const auto object = std::make_shared<Pair>();
    Mirror<Pair> first = theca::mirror(object), second;
    second = first;
    first.modify_host()->a = {1, 2};
    second.sync_device();
    device = first.view_device();
  }
  EXPECT_EQ(device_sum(device), 3);
  device = {};
  EXPECT_EQ(live_bytes("theca::mirror"), before);
}

KERNEL_TEST(Lifetime, StorageIsNotFreedUnderASlowKernel) {
  const Kokkos::View<int> total("test::total");
  {
    const auto ones = make_mirror<std::vector<int>>(1'000'000, 1).view_device();
    Kokkos::parallel_for(
        "test::slow", 1000, KOKKOS_LAMBDA(int i) {
          int sum = slowly(0);
          for (const int one : span(*ones).subspan(1000 * i, 1000)) sum += one;
          Kokkos::atomic_add(&total(), sum);
        });
  }
  const auto twos = make_mirror<std::vector<int>>(1'000'000, 2);
  EXPECT_EQ(kernel_value(KOKKOS_LAMBDA { return total(); }), 1'000'000);
}

TEST(Lifetime, ThreadsUseMirrorsOfTheirOwn) {
  std::vector<Mirror<Pair>> mirrors(4);
  {
    std::vector<std::jthread> threads;
    threads.reserve(mirrors.size());
    for (Mirror<Pair>& mirror : mirrors)
      threads.emplace_back([&mirror] {
        for (int round = 0; round < 20; ++round) {
          mirror = make_mirror<Pair>(Pair{{1}, {2}, 0});
          mirror.modify_host()->scalar = round;
          mirror.sync_device();
          mirror.modify_device();
          mirror.sync_host();
        }
      });
  }
  for (const Mirror<Pair>& mirror : mirrors) EXPECT_EQ(device_sum(mirror.view_device()), 22);
}

/// The default instance, but one of its allocations fails.
class FailingStream final : public detail::Stream {
  using Bytes = std::shared_ptr<std::byte>;

 public:
  explicit FailingStream(int successes) : successes_(successes) {}

  Bytes allocate(const std::string& label, std::size_t bytes) override {
    if (successes_-- == 0) throw std::runtime_error("out of memory");
    return real_->allocate(label, bytes);
  }
  Bytes allocate_pinned(const std::string& label, std::size_t bytes) override {
    return real_->allocate_pinned(label, bytes);
  }
  bool is_host_accessible() const override { return real_->is_host_accessible(); }
  const void* instance(const std::type_info& exec) const override { return real_->instance(exec); }
  void zero(std::byte* memory, std::size_t bytes) override { real_->zero(memory, bytes); }
  void copy(detail::Direction way, const detail::Segment& one) override { real_->copy(way, one); }
  void copy_each(std::span<const detail::Segment> many) override { real_->copy_each(many); }
  void set_milestone(int milestone) override { real_->set_milestone(milestone); }
  bool has_passed(int milestone) override { return real_->has_passed(milestone); }
  void wait() override { real_->wait(); }

 private:
  int successes_;
  std::unique_ptr<Stream> real_ = detail::open_stream(Kokkos::DefaultExecutionSpace());
};

TEST(Lifetime, EachAllocationMayFail) {
  const auto earlier = make_mirror<Pair>(Pair{{5}, {}, 0});
  const auto before = live_bytes("theca::mirror");
  const auto host = std::make_shared<Pair>(Pair{{1}, std::vector<int>(100, 1), 0});
  const auto make = [&](int successes) {
    return detail::make_mirror_state(std::make_unique<FailingStream>(successes),
                                     detail::describe<Pair>, host, typeid(Pair));
  };
  for (const int successes : {0, 1})
    EXPECT_TRUE(fails_with([&] { make(successes); }, {"could not allocate", "Pair::b"}));

  for (const int successes : {2, 3}) {
    host->b.resize(100);
    const auto state = make(successes);
    const Handle<const Pair> device(state->view_device());
    host->b.resize(100'000);
    host->b.back() = 1000;
    const detail::Part part = detail::part_of(host->b);
    state->modify_host(&part);
    EXPECT_TRUE(
        fails_with([&] { state->sync_device(nullptr); }, {"could not allocate", "Pair::b"}));
    EXPECT_EQ(device_sum(device), 101);
    state->sync_device(nullptr);
    EXPECT_EQ(device_sum(device), 1101);
  }
  EXPECT_EQ(live_bytes("theca::mirror"), before);
  EXPECT_EQ(device_sum(earlier.view_device()), 5);
}

#ifndef __SANITIZE_ADDRESS__  // which ends the program at such a request
struct Huge {
  char* bytes;
  THECA_MEMBERS(theca::array(bytes, std::size_t{1} << 46));
};

TEST(Lifetime, MoreThanTheDeviceHasIsAnError) {
  // Nothing is read before there is room for it.
  char* const far_away = reinterpret_cast<char*>(std::uintptr_t{1} << 50);  // NOLINT
  Huge host{far_away};
  EXPECT_TRUE(fails_with([&] { static_cast<void>(theca::mirror(host)); },
                         {"could not allocate", "Huge::bytes"}));
  EXPECT_EQ(device_sum(make_mirror<Pair>(Pair{{5}, {}, 0}).view_device()), 5);
}
#endif

}  // namespace theca::test::lifetime
