// Hierarchies that are no trees.
#include "hierarchy/baselines.hpp"

namespace theca::perf::graphs {

struct Node {
  double value = 1;
  Node* next = nullptr;
  THECA_MEMBERS(value, theca::object(next));
};

/// No two steps of a chain can be taken at once.
void chain(Comparison& comparison) {
  std::vector<Node> nodes(scaled(1'000'000));
  for (std::size_t i = 1; i < nodes.size(); ++i) nodes[i - 1].next = &nodes[i];
  Handle<const Node> first;
  comparison.theca(median_ms([&] { first = theca::mirror(nodes[0]).view_device(); }, 1));
  double sum = 0;
  Kokkos::parallel_reduce(
      "perf::chain", 1,
      KOKKOS_LAMBDA(int, double& part) {
        for (const Node* node = &*first; node; node = node->next) part += node->value;
      },
      sum);
  comparison.require(sum == static_cast<double>(nodes.size()), "the length of the chain");
}

/// A million pointers to a thousand tables, beside as many that each own a one-value table.
void shared_tables(Comparison& comparison) {
  using Table = std::vector<double>;
  std::vector<std::shared_ptr<Table>> shared(scaled(1'000'000));
  std::vector<std::unique_ptr<Table>> owned(shared.size());
  for (std::size_t i = 0; i < shared.size(); ++i) {
    shared[i] = i < 1000 ? std::make_shared<Table>(1000, 1) : shared[scramble(i) % 1000];
    owned[i] = std::make_unique<Table>(1, 1);
  }
  std::size_t bytes = 0;
  comparison.theca(median_ms([&] { bytes = theca::mirror(shared).device_bytes(); }));
  comparison.baseline("unshared", median_ms([&] { static_cast<void>(theca::mirror(owned)); }));
  comparison.require(bytes < 20 * shared.size() + 10'000'000, "each table stored once");
}

const bool registered = add("mirror_chain", chain) && add("mirror_shared", shared_tables);

}  // namespace theca::perf::graphs
