#include "support/harness.hpp"

#include <theca/core/error.hpp>
#include <theca/core/pool.hpp>

#include <unistd.h>

#include <cmath>
#include <exception>
#include <iostream>
#include <set>
#include <sstream>

namespace theca::perf {
namespace {

std::vector<std::string> arguments;
bool any_wrong = false;
double scale = 1;
Slowest slowest = nullptr;

/// The full sizes are for an 80 GB card, or a CPU node with 64 GB. Less memory gets less work.
double scale_that_fits() {
  const double host_bytes = 1.0 * sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  double share = host_bytes / 64e9;
#ifdef KOKKOS_ENABLE_CUDA
  share = std::min(host_bytes / 16e9, Kokkos::Cuda().cuda_device_prop().totalGlobalMem / 80e9);
#endif
  return std::min(share, 1.0);
}

double chosen_scale() {
  const std::string given = option("scale");
  if (given.empty())
    return std::count(arguments.begin(), arguments.end(), "--quick") != 0 ? 0.01
                                                                          : scale_that_fits();
  std::istringstream in(given);
  double value = 0;
  return in >> value && in.eof() ? value : 0;
}

void describe_machine() {
  benchmark::AddCustomContext("backend", Kokkos::DefaultExecutionSpace::name());
  benchmark::AddCustomContext("theca", THECA_VERSION_TEXT);
  benchmark::AddCustomContext(
      "kokkos", detail::text(KOKKOS_VERSION / 10000, '.', KOKKOS_VERSION / 100 % 100, '.',
                             KOKKOS_VERSION % 100));
  benchmark::AddCustomContext("compiler", THECA_COMPILER_TEXT);
  benchmark::AddCustomContext("scale", detail::text(scale));
#ifdef KOKKOS_ENABLE_CUDA
  benchmark::AddCustomContext("card", Kokkos::Cuda().cuda_device_prop().name);
  benchmark::AddCustomContext("cuda",
                              detail::text(CUDART_VERSION / 1000, '.', CUDART_VERSION / 10 % 100));
#endif
}

double median(std::vector<double> times) {
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

/// The most bytes that the Views allocated by `call` hold at once.
std::uint64_t peak_bytes(const Call& call) {
  namespace tools = Kokkos::Tools::Experimental;
  using Kokkos::Tools::SpaceHandle;
  static std::set<const void*> made;
  static std::uint64_t held = 0, peak = 0;
  made.clear();
  held = peak = 0;
  const tools::EventSet others = tools::get_callbacks();
  tools::set_allocate_data_callback([](SpaceHandle, const char*, const void* at, std::uint64_t n) {
    made.insert(at);
    peak = std::max(peak, held += n);
  });
  tools::set_deallocate_data_callback([](SpaceHandle, const char*, const void* at,
                                         std::uint64_t n) { held -= made.erase(at) * n; });
  // Without the pool, every array is an allocation that the callbacks see.
  const std::size_t limit = pool_limit();
  set_pool_limit(0);
  call();
  set_pool_limit(limit);
  tools::set_callbacks(others);
  return peak;
}

struct SilentReporter : benchmark::BenchmarkReporter {
  bool ReportContext(const Context&) override { return true; }
  void ReportRuns(const std::vector<Run>&) override {}
};

}  // namespace

std::string option(const std::string& name) {
  const std::string prefix = "--" + name + "=";
  for (const std::string& argument : arguments)
    if (argument.starts_with(prefix)) return argument.substr(prefix.size());
  return {};
}

std::size_t scaled(std::size_t full) {
  return std::max<std::size_t>(1, static_cast<std::size_t>(static_cast<double>(full) * scale));
}

void Comparison::theca(double ms) {
  theca_ms_ = ms;
  state_.SetIterationTime(ms / 1e3);
}

void Comparison::baseline(const std::string& name, double ms) {
  figure(name + "_ms", ms);
  figure("vs_" + name, ms / theca_ms_);
}

void Comparison::race(const Call& theca_call, const Call& plain_call, const Call& prepare) {
  const auto timed = [&](const Call& call) {
    prepare();
    slowest(0);
    return slowest(once_ms(call));
  };
  // The first turn warms up, unless it is so long that it needs no second.
  std::vector<double> plain{timed(plain_call)};
  std::vector<double> own{timed([&] { figure("peak_bytes", 1.0 * peak_bytes(theca_call)); })};
  if (own[0] + plain[0] < 1000) {
    own.clear();
    plain.clear();
    const Kokkos::Timer spent;
    while (own.size() < 201 && slowest(spent.seconds()) < (own.size() < 3 ? 0.3 : 0.02)) {
      plain.push_back(timed(plain_call));
      own.push_back(timed(theca_call));
    }
  }
  theca(median(own));
  baseline("plain", median(plain));
}

void Comparison::figure(const std::string& name, double value) { state_.counters[name] = value; }

void Comparison::require(bool right, const std::string& what) {
  if (right) return;
  any_wrong = true;
  state_.SkipWithError(("wrong result: " + what).c_str());
}

void Comparison::skip(const std::string& why) { state_.SetLabel("skipped: " + why); }

bool add(const std::string& name, const std::function<void(Comparison&)>& run) {
  const auto run_once = [run](benchmark::State& state) {
    for ([[maybe_unused]] const auto iteration : state) {
      Comparison comparison(state);
      try {
        run(comparison);
      } catch (const std::exception& error) {
        comparison.require(false, error.what());
      }
    }
  };
  benchmark::RegisterBenchmark(name.c_str(), run_once)
      ->Iterations(1)
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond);
  return true;
}

bool add_sweep(const std::string& name, const std::function<void(Comparison&, std::size_t)>& run,
               std::size_t largest) {
  for (const int exponent : {2, 4, 6, 7, 8}) {
    const auto size = static_cast<std::size_t>(std::llround(std::pow(10, exponent)));
    if (size > largest) break;
    add(detail::text("wide/", name, "/1e", exponent), [=](Comparison& comparison) {
      if (size > std::max<std::size_t>(100, scaled(largest)))
        return comparison.skip("too large for this scale");
      run(comparison, size);
    });
  }
  return true;
}

double once_ms(const Call& call) {
  Kokkos::fence();
  const Kokkos::Timer timer;
  call();
  Kokkos::fence();
  return timer.seconds() * 1e3;
}

double median_ms(const Call& call, int runs, const Call& prepare) {
  std::vector<double> times;
  for (int run = 0; run <= runs; ++run) {
    prepare();
    const double ms = once_ms(call);
    if (run > 0) times.push_back(ms);
  }
  return median(times);
}

int run(int argc, char** argv, bool reports, Slowest slowest_process) {
  slowest = slowest_process;
  const Kokkos::ScopeGuard kokkos(argc, argv);
  arguments.assign(argv + 1, argv + argc);
  if (!reports)
    argc =
        std::remove_if(argv, argv + argc,
                       [](std::string_view flag) { return flag.starts_with("--benchmark_out="); }) -
        argv;
  benchmark::Initialize(&argc, argv);
  scale = chosen_scale();
  if (!(scale > 0)) {
    std::cerr << "--scale is " << option("scale") << ". Give a number above 0, such as 0.5.\n";
    return 2;
  }
  describe_machine();
  SilentReporter silent;
  benchmark::RunSpecifiedBenchmarks(reports ? nullptr : &silent);
  benchmark::Shutdown();
  return any_wrong ? 1 : 0;
}

}  // namespace theca::perf
