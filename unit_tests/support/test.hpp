#pragma once
// What every unit test uses.

#include <gtest/gtest.h>
#include <theca/core/error.hpp>
#include <theca/core/kokkos.hpp>

#include <cstdlib>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

/// A TEST whose body may launch kernels: nvcc refuses device lambdas in a private member function.
#define KERNEL_TEST(suite, name)          \
  void suite##_##name();                  \
  TEST(suite, name) { suite##_##name(); } \
  void suite##_##name()

namespace theca::test {

/// Whether `call` throws a theca::Error whose text contains all the phrases.
template <class F>
testing::AssertionResult fails_with(const F& call,
                                    std::initializer_list<std::string_view> phrases) {
  try {
    call();
  } catch (const Error& error) {
    for (const std::string_view phrase : phrases)
      if (std::string_view(error.what()).find(phrase) == std::string_view::npos)
        return testing::AssertionFailure() << '"' << error.what() << "\" lacks \"" << phrase << '"';
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

/// How many seeds a property test tries: `quick`, or what THECA_TEST_SEEDS says.
inline int seed_count(int quick) {
  const char* const seeds = std::getenv("THECA_TEST_SEEDS");
  return seeds ? std::atoi(seeds) : quick;
}

/// Runs `f()` in a kernel of one thread.
template <class F>
void run_kernel(const F& f) {
  Kokkos::parallel_for(
      "test::run", 1, KOKKOS_LAMBDA(int) { f(); });
}

/// What `f()` returns in a kernel.
template <class F>
double kernel_value(const F& f) {
  double value = 0;
  Kokkos::parallel_reduce(
      "test::value", 1, KOKKOS_LAMBDA(int, double& sum) { sum += f(); }, value);
  return value;
}

template <class T>
Kokkos::View<T*> to_view(const std::vector<T>& values) {
  Kokkos::View<T*> view("test::values", values.size());
  Kokkos::deep_copy(view, Kokkos::View<const T*, Kokkos::HostSpace>(values.data(), values.size()));
  return view;
}

template <class View>
auto to_vector(const View& view) {
  using T = typename View::non_const_value_type;
  std::vector<T> values(view.size());
  Kokkos::deep_copy(Kokkos::View<T*, Kokkos::HostSpace>(values.data(), values.size()), view);
  return values;
}

}  // namespace theca::test
