// Syncs of a few parts, whose cost must not follow the size of the hierarchy.
#include "hierarchy/baselines.hpp"

namespace theca::perf::sync {

constexpr std::size_t kilobyte = 1024 / sizeof(double);

/// A mirrored hierarchy, with `count` of its arrays, evenly spread, made 1 KB long.
struct Fixture {
  Fixture(const Size& size, std::size_t count) {
    fill(*host, size);
    const std::size_t step = std::max<std::size_t>(1, take_census(*host).leaves / count);
    std::size_t leaf = 0;
    for_each_leaf(*host, [&](Vector<double>& values) {
      if (leaf++ % step != step / 2) return;
      values.resize(kilobyte);
      chosen.push_back(&values);
    });
    mirror = theca::mirror(host);
  }

  void send() {
    for (Vector<double>* values : chosen) mirror.modify_host(*values);
    mirror.sync_device();
  }

  void check(Comparison& comparison) const {
    const Census census = take_census(*host);
    comparison.require(sum_on_device(mirror.view_device(), census.leaves) == census.sum, "the sum");
  }

  double deep_copies_ms(int runs) const {
    const auto device = uninitialized<double>(kilobyte);
    return median_ms(
        [&] {
          for (const Vector<double>* values : chosen)
            Kokkos::deep_copy(device, HostSpan<double>(values->data(), kilobyte));
        },
        runs);
  }

  std::shared_ptr<Reactor> host = std::make_shared<Reactor>();
  std::vector<Vector<double>*> chosen;
  Mirror<Reactor> mirror;
};

/// Times the marks too.
void marked_arrays(Comparison& comparison, const Size& size, std::size_t count) {
  Fixture fixture(size, count);
  const int runs = count == 1 ? 201 : 3;
  const auto edit = [&] {
    for (Vector<double>* values : fixture.chosen) ++values->back();
  };
  comparison.figure("first_call_ms", once_ms([&] { fixture.send(); }));
  comparison.theca(median_ms([&] { fixture.send(); }, runs, edit));
  comparison.figure("sync_host_ms", median_ms(
                                        [&] {
                                          for (Vector<double>* values : fixture.chosen)
                                            fixture.mirror.modify_device(*values);
                                          fixture.mirror.sync_host();
                                        },
                                        runs));
  fixture.check(comparison);
  comparison.baseline("deep_copy_each", fixture.deep_copies_ms(runs));
}

void growing_array(Comparison& comparison, const Size& size) {
  Fixture fixture(size, 1);
  Vector<double>& values = *fixture.chosen[0];
  comparison.theca(median_ms([&] { fixture.send(); }, 201, [&] { values.push_back(1); }));
  fixture.check(comparison);

  // More than there is room for, so everything moves.
  values.resize(fixture.mirror.device_bytes() / 8 / sizeof(double), 1);
  comparison.figure("outgrowing_ms", once_ms([&] { fixture.send(); }));
  fixture.check(comparison);
  comparison.baseline("mirror_again",
                      once_ms([&] { static_cast<void>(theca::mirror(fixture.host)); }));
}

void repeated_growth(Comparison& comparison) {
  std::vector<std::vector<double>> rows(scaled(1000));
  auto mirror = theca::mirror(rows);
  double most = 0, values = 0;
  comparison.theca(once_ms([&] {
    for (std::size_t step = 0; step < 5 * rows.size(); ++step) {
      std::vector<double>& row = rows[scramble(step) % rows.size()];
      row.resize(row.size() + 4096);
      values += 4096;
      mirror.modify_host(row);
      mirror.sync_device();
      if (step > 10) most = std::max(most, mirror.device_bytes() / (values * sizeof(double)));
    }
  }));
  comparison.figure("most_memory_over_live", most);
  comparison.require(most <= 2, "device memory within twice the live data");
}

const bool registered = [] {
  for (const Size* size : {&medium, &many}) {
    add("sync_1KB/" + size->name, [=](Comparison& c) { marked_arrays(c, *size, 1); });
    add("sync_10000_scattered/" + size->name,
        [=](Comparison& c) { marked_arrays(c, *size, 10'000); });
    add("sync_push_back/" + size->name, [=](Comparison& c) { growing_array(c, *size); });
  }
  return add("sync_repeated_growth", repeated_growth);
}();

}  // namespace theca::perf::sync
