#pragma once
// How every perf test is sized, timed, checked and compared with its baselines.

#include <benchmark/benchmark.h>
#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace theca::perf {

/// The problem size to use for a benchmark written for `full`: less on a smaller machine, or
/// under `--quick` or `--scale`.
std::size_t scaled(std::size_t full);

/// The value of `--<name>=<value>` on the command line, or nothing.
std::string option(const std::string& name);

/// One comparison: Theca, its baselines and the hardware's limit, on the same input.
/// Times are milliseconds. Each becomes a counter of the benchmark.
class Comparison {
 public:
  explicit Comparison(benchmark::State& state) : state_(state) {}

  /// Records Theca's own time, which is the benchmark's.
  void theca(double ms);
  /// Records a baseline or limit as `<name>_ms`, and its time over Theca's as `vs_<name>`.
  void baseline(const std::string& name, double ms);
  /// Records any other figure.
  void figure(const std::string& name, double value);
  /// Fails the benchmark, and so the program, unless a result was right.
  void require(bool right, const std::string& what);
  /// Says why there is no figure. That is no failure.
  void skip(const std::string& why);

 private:
  benchmark::State& state_;
  double theca_ms_ = 0;
};

/// Registers a comparison: `const bool registered = add("mirror/small", run);`
bool add(const std::string& name, const std::function<void(Comparison&)>& run);

/// Runs the comparisons that the command line picks, and gives the exit status.
int run(int argc, char** argv, bool reports = true);

/// Milliseconds that one call takes, with the device idle before and after.
template <class F>
double once_ms(const F& call) {
  Kokkos::fence();
  const Kokkos::Timer timer;
  call();
  Kokkos::fence();
  return timer.seconds() * 1e3;
}

/// The median time of `runs` calls after one to warm up. `prepare` runs before each, untimed.
template <class F>
double median_ms(
    const F& call, int runs = 5, const std::function<void()>& prepare = [] {}) {
  std::vector<double> times;
  for (int run = 0; run <= runs; ++run) {
    prepare();
    const double ms = once_ms(call);
    if (run > 0) times.push_back(ms);
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

}  // namespace theca::perf
