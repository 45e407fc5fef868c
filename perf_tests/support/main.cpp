#include <exception>
#include <string_view>

#include "support/harness.hpp"

namespace theca::perf {
namespace {

std::vector<std::string> arguments;
bool any_wrong = false;

}  // namespace

std::string option(const std::string& name) {
  const std::string prefix = "--" + name + "=";
  for (const std::string& argument : arguments)
    if (argument.starts_with(prefix)) return argument.substr(prefix.size());
  return {};
}

std::size_t scaled(std::size_t full) {
  const bool quick = std::find(arguments.begin(), arguments.end(), "--quick") != arguments.end();
  const std::string given = option("scale");
  const double scale = !given.empty() ? std::stod(given) : quick ? 0.01 : 1;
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

}  // namespace theca::perf

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  benchmark::Initialize(&argc, argv);
  theca::perf::arguments.assign(argv + 1, argv + argc);
  benchmark::AddCustomContext("backend", Kokkos::DefaultExecutionSpace::name());
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return theca::perf::any_wrong ? 1 : 0;
}
