#pragma once
// The seven-level hierarchy that the mirror's perf tests use.

#include <theca/hierarchy/mirror.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

#include "support/harness.hpp"

namespace theca::perf {

/// The pointer and length of an older code.
template <class T>
class Owned {
 public:
  Owned() = default;
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { delete[] data_; }

  /// Only once.
  void resize(std::size_t size) { data_ = new T[size_ = size]; }
  KOKKOS_FUNCTION std::size_t size() const { return size_; }
  KOKKOS_FUNCTION T* data() const { return data_; }
  KOKKOS_FUNCTION T* begin() const { return data_; }
  KOKKOS_FUNCTION T* end() const { return data_ + size_; }
  KOKKOS_FUNCTION T& operator[](std::size_t i) const { return data_[i]; }

 private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
  THECA_MEMBERS(theca::array(data_, size_), size_);
};

/// Level 6 is a reactor; then come cores, assemblies, pins, materials, nuclides and reactions.
template <int level, template <class> class List = Vector>
struct Level {
  List<Level<level - 1, List>> parts;
  THECA_MEMBERS(parts);
};

template <template <class> class List>
struct Level<0, List> {
  List<double> parts;
  THECA_MEMBERS(parts);
};

inline constexpr int top = 6;
using Reactor = Level<top>;

struct Size {
  std::string name;
  std::array<std::size_t, top> fans;  // from the nuclides up
  std::size_t longest;                // a reaction has from 1 to this many values
};

inline const Size medium{"100k_arrays", {10, 10, 10, 10, 5, 2}, 502};
inline const Size many{"4M_arrays", {20, 20, 10, 10, 10, 10}, 16};
inline const Size large{"20k_arrays", {10, 10, 10, 5, 2, 2}, 24'900};

KOKKOS_INLINE_FUNCTION std::uint64_t scramble(std::uint64_t x) {
  x = (x + 1) * 0x9e3779b97f4a7c15ULL;
  x = (x ^ x >> 32) * 0xd6e8feb86659fd93ULL;
  return x ^ x >> 32;
}

/// Fills a hierarchy as a program would: depth first, an allocation for each array.
template <int level, template <class> class List>
void fill(Level<level, List>& node, const Size& size, std::uint64_t seed = 0) {
  if constexpr (level == 0) {
    node.parts.resize(1 + scramble(seed) % size.longest);
    for (double& value : node.parts) value = static_cast<double>(++seed % 8);
  } else {
    const std::size_t fan = size.fans[level - 1];
    node.parts.resize(level == 2 ? scaled(fan) : fan);
    for (std::size_t i = 0; i < node.parts.size(); ++i) fill(node.parts[i], size, 32 * seed + i);
  }
}

/// Calls `f` with the values of each reaction.
template <class Node, class F>
void for_each_leaf(Node& node, const F& f) {
  if constexpr (std::is_arithmetic_v<std::remove_reference_t<decltype(node.parts[0])>>)
    f(node.parts);
  else
    for (auto& part : node.parts) for_each_leaf(part, f);
}

template <int level, template <class> class List>
KOKKOS_FUNCTION const List<double>& leaf_at(const Level<level, List>& node, std::uint32_t number) {
  if constexpr (level == 0) {
    return node.parts;
  } else {
    const auto fan = static_cast<std::uint32_t>(node.parts.size());
    return leaf_at(node.parts[number % fan], number / fan);
  }
}

struct Census {
  std::size_t leaves = 0, values = 0;
  double sum = 0;
};

template <class Node>
Census take_census(const Node& host) {
  Census census;
  for_each_leaf(host, [&](const auto& values) {
    ++census.leaves;
    census.values += values.size();
    for (const double value : values) census.sum += value;
  });
  return census;
}

template <class Node>
double sum_on_device(const Handle<Node>& device, std::size_t leaves) {
  double total = 0;
  Kokkos::parallel_reduce(
      "perf::sum", leaves,
      KOKKOS_LAMBDA(std::uint32_t leaf, double& sum) {
        for (const double value : leaf_at(*device, leaf)) sum += value;
      },
      total);
  return total;
}

}  // namespace theca::perf
