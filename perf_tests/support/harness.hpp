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

using Call = std::function<void()>;

/// One comparison: Theca, its baselines and the hardware's limit, on the same input.
/// Times are milliseconds. Each becomes a counter of the benchmark.
class Comparison {
 public:
  explicit Comparison(benchmark::State& state) : state_(state) {}

  /// Records Theca's own time, which is the benchmark's.
  void theca(double ms);
  /// Records a baseline or limit as `<name>_ms`, and its time over Theca's as `vs_<name>`.
  void baseline(const std::string& name, double ms);
  /// Times Theca and the plain Kokkos way in turns, as often as a steady median needs, and records
  /// both, with the most memory that Theca's call holds in Views of its own as `peak_bytes`.
  /// `prepare` runs before each call, untimed.
  void race(
      const Call& theca_call, const Call& plain_call, const Call& prepare = [] {});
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

/// Registers a comparison at 10^2, 10^4, 10^6, 10^7 and 10^8 elements, as `wide/<name>/1e2` and so
/// on. Sizes over `scaled(largest)` are left out of a run.
bool add_sweep(const std::string& name, const std::function<void(Comparison&, std::size_t)>& run,
               std::size_t largest = 100'000'000);

/// Waits for all processes of a run, and gives the largest of their values.
using Slowest = double (*)(double);

/// Runs the comparisons that the command line picks, and gives the exit status.
int run(
    int argc, char** argv, bool reports = true,
    Slowest slowest_process = [](double own) { return own; });

/// Milliseconds that one call takes, with the device idle before and after.
double once_ms(const Call& call);

/// The median time of `runs` calls after one to warm up. `prepare` runs before each, untimed.
double median_ms(
    const Call& call, int runs = 5, const Call& prepare = [] {});

}  // namespace theca::perf
