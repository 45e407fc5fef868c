// A kernel that a compiler can make fast only if it knows that its arrays do not overlap.
#include <theca/hierarchy/disjoint.hpp>

#include "hierarchy/baselines.hpp"

namespace theca::perf::disjoint {

struct Geometry {
  float* data;
};

/// Without the promise, each store may change the inputs, so all of them are loaded again.
KOKKOS_FORCEINLINE_FUNCTION void update(std::size_t i, const float* a, const float* b, float* x,
                                        float* y) {
  for (int step = 0; step < 8; ++step) {
    x[i] += a[i] * b[i];
    y[i] += a[i] - b[i];
  }
}

KOKKOS_FORCEINLINE_FUNCTION void by_hand(std::size_t i, const float* __restrict__ a,
                                         const float* __restrict__ b, float* __restrict__ x,
                                         float* __restrict__ y) {
  update(i, a, b, x, y);
}

[[gnu::noinline]] void loop_by_hand(std::size_t begin, std::size_t end, const float* __restrict__ a,
                                    const float* __restrict__ b, float* __restrict__ x,
                                    float* __restrict__ y) {
  for (std::size_t i = begin; i < end; ++i) update(i, a, b, x, y);
}

void run_by_hand(std::size_t count, Geometry a, Geometry b, Geometry x, Geometry y) {
  using Policy = Kokkos::RangePolicy<Kokkos::IndexType<std::size_t>>;
#ifdef KOKKOS_ENABLE_CUDA
  Kokkos::parallel_for(
      "perf::by_hand", Policy(0, count),
      KOKKOS_LAMBDA(std::size_t i) { by_hand(i, a.data, b.data, x.data, y.data); });
#else
  const std::size_t shares = Kokkos::DefaultExecutionSpace().concurrency();
  Kokkos::parallel_for("perf::by_hand", Policy(0, shares), [=](std::size_t share) {
    loop_by_hand(count * share / shares, count * (share + 1) / shares, a.data, b.data, x.data,
                 y.data);
  });
#endif
}

double sum_of(const Kokkos::View<float*>& values) {
  double sum = 0;
  Kokkos::parallel_reduce(
      "perf::check", values.size(),
      KOKKOS_LAMBDA(std::size_t i, double& part) { part += values(i); }, sum);
  return sum;
}

/// The plain way is `__restrict__` by hand.
void compare(Comparison& comparison, std::size_t count) {
  const Kokkos::View<float*> all("perf::geometry", 4 * count);
  const Geometry a{all.data()}, b{a.data + count}, x{b.data + count}, y{x.data + count};
  const auto reset = [&] { Kokkos::deep_copy(all, 2); };
  const auto body =
      KOKKOS_LAMBDA(std::size_t i, const float* p, const float* q, float* r, float* s) {
    update(i, p, q, r, s);
  };
  const auto unpromised = KOKKOS_LAMBDA(std::size_t i) {
    update(i, a.data, b.data, x.data, y.data);
  };
  const auto promised = [&] {
    parallel_for_disjoint("perf::disjoint", count, body, Span<const float>(a.data, count),
                          Span<const float>(b.data, count), Span(x.data, count),
                          Span(y.data, count));
  };
  comparison.race(
      promised, [&] { run_by_hand(count, a, b, x, y); }, reset);
  comparison.require(sum_of(all) == 40.0 * count, "the sum");
  comparison.baseline(
      "no_promise",
      median_ms([&] { Kokkos::parallel_for("perf::plain", count, unpromised); }, 3, reset));
}

const bool registered = add_sweep("parallel_for_disjoint/four_arrays", compare);

}  // namespace theca::perf::disjoint
