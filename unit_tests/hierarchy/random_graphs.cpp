// Seeded random edits, marks and syncs on both sides of a graph, against a model on the host.
#include <cstdlib>
#include <map>
#include <random>

#include "hierarchy/models.hpp"
#include "support/failures.hpp"

namespace theca::test::random_graphs {

struct Node {
  int id = 0;
  unsigned tally = 0;  // only kernels change it
  std::vector<unsigned> values;
  std::vector<std::shared_ptr<Node>> shared;  // nodes of a higher level
  std::unique_ptr<std::vector<std::vector<unsigned>>> owned;
  int window_size = 0;
  unsigned* window = nullptr;  // into `values`
  THECA_MEMBERS(id, tally, values, shared, owned, window_size, theca::array(window, window_size));
};

constexpr int levels = 4;

template <int level = 0>
KOKKOS_FUNCTION unsigned checksum(const Node& node) {
  unsigned sum = node.id;
  for (const unsigned value : span(node.values)) sum = 31 * sum + value;
  for (int i = 0; i < node.window_size; ++i)
    sum = 31 * sum + static_cast<unsigned>(node.window + i - span(node.values).data());
  if (const auto* rows = get(node.owned))
    for (const auto& row : span(*rows))
      for (const unsigned value : span(row)) sum = 31 * sum + value;
  if constexpr (level < levels)
    for (const auto& child : span(node.shared)) sum = 31 * sum + checksum<level + 1>(*get(child));
  return sum;
}

using Path = Kokkos::Array<int, levels + 1>;  // of children, ended by -1

void add_to_tally(const Handle<Node>& root, Path path) {
  run_kernel(KOKKOS_LAMBDA {
    Node* node = &*root;
    for (int level = 0; path[level] >= 0; ++level) node = get(span(node->shared)[path[level]]);
    ++node->tally;
  });
}

unsigned device_checksum(const Handle<const Node>& root) {
  return static_cast<unsigned>(kernel_value(KOKKOS_LAMBDA { return checksum(*root); }));
}

class Trial {
 public:
  explicit Trial(unsigned seed)
      : random_(seed), root_(make_node(0)), mirror_(theca::mirror(root_)) {}

  void run() {
    const auto old_handle = mirror_.view_device();
    for (int step = 0; step < 150; ++step) {
      // The device's changes wait through the host's, as long as those do not reach them.
      if (below(2) == 0) tally_on_device();
      for (int edits = below(4); edits > 0; --edits) edit_on_host();
      sync_device();
      ASSERT_EQ(device_checksum(old_handle), checksum(*root_)) << "step " << step;
      ASSERT_NO_FATAL_FAILURE(check_a_view(old_handle)) << "step " << step;
      if (below(3) != 0) continue;
      mirror_.sync_host();
      for (const auto& [node, tally] : tallies_) ASSERT_EQ(node->tally, tally) << "step " << step;
    }
  }

 private:
  int below(std::size_t limit) { return static_cast<int>(random_() % limit); }

  /// Now and then, each of a sync's allocations fails first. A check would fail too late, once
  /// the sync has taken its new memory.
  void sync_device() {
    if (checking_ || !mirror_.need_sync_device() || below(20) != 0) return mirror_.sync_device();
    EXPECT_TRUE(survives_failed_allocations([&] { mirror_.sync_device(); }));
  }

  std::vector<unsigned> make_values() {
    std::vector<unsigned> values(below(20) == 0 ? below(2000) : below(6));
    for (unsigned& value : values) value = random_();
    return values;
  }

  void refill(Node& node) {
    node.values = make_values();
    node.window_size = use_windows_ ? below(node.values.size() + 1) : 0;
    node.window = node.values.data() + (node.values.size() - node.window_size);
  }

  std::shared_ptr<Node> make_node(int level) {
    auto node = std::make_shared<Node>();
    node->id = below(1000);
    refill(*node);
    for (int i = level == 0 ? 4 : level < levels ? below(3) : 0; i > 0; --i)
      node->shared.push_back(make_node(level + 1));
    return node;
  }

  std::shared_ptr<Node> pick(int& level, Path& path) {
    std::shared_ptr<Node> node = root_;
    const int deepest = level;
    for (level = 0; level < deepest && !node->shared.empty(); ++level)
      node = node->shared[path[level] = below(node->shared.size())];
    path[level] = -1;
    return node;
  }

  void tally_on_device() {
    int level = below(levels + 1);
    Path path{};
    const std::shared_ptr<Node> node = pick(level, path);
    // A handle that was kept from an earlier step needs no new mark.
    Handle<Node>& handle = kept_[node];
    if (!handle) handle = mirror_.modify_device(node->tally);
    add_to_tally(handle, path);
    if (below(3) == 0) kept_.erase(node);
    ++tallies_[node];
  }

  /// A View that was taken in any earlier step still shows its array.
  void check_a_view(const Handle<const Node>& handle) {
    int level = below(3);
    Path path{};
    const std::shared_ptr<Node> node = pick(level, path);
    if (!takes_views_ || node->values.empty()) return;
    const auto& view = views_.try_emplace(node, handle.array(node->values)).first->second;
    ASSERT_EQ(to_vector(view), node->values);
  }

  /// Marks a part, after bringing back the device's changes if it reaches any.
  template <class Part>
  void mark(const Part& part) {
    try {
      mirror_.modify_host(part);
    } catch (const Error&) {
      mirror_.sync_host();
      mirror_.modify_host(part);
    }
  }

  void edit_on_host() {
    int level = below(levels + 1), other_level = level + 1;
    Path path{};
    const std::shared_ptr<Node> node = pick(level, path);
    const int edit = below(6);
    if (edit == 0 && !node->values.empty()) {
      unsigned& value = node->values[below(node->values.size())];
      mark(value);
      value = random_();
    } else if (edit == 1) {
      mark(node->values);
      mark(node->window);
      mark(node->window_size);
      refill(*node);
      views_.erase(node);
      sync_device();
    } else if (edit == 2) {
      mark(node->owned);
      node->owned = std::make_unique<std::vector<std::vector<unsigned>>>(below(4), make_values());
    } else if (level < levels) {
      sync_device();
      const std::shared_ptr<Node> other = pick(other_level, path);
      if (edit == 3 && below(2) == 0) mark(*other);
      mark(node->shared);
      if (edit == 3 && other_level == level + 1)
        node->shared.push_back(other);
      else if (edit == 4 && node->shared.size() > 1)
        node->shared.erase(node->shared.begin() + below(node->shared.size()));
      else
        node->shared.push_back(make_node(level + 1));
      // The device may have changes to a node that has only now come under the mark.
      try {
        sync_device();
      } catch (const Error&) {
        mirror_.sync_host();
        sync_device();
      }
    }
  }

  bool checking_ = *std::getenv("THECA_CHECK") == '1';
  std::mt19937 random_;
  bool use_windows_ = random_() % 2 == 0;
  bool takes_views_ = random_() % 2 == 0;
  std::shared_ptr<Node> root_;
  Mirror<Node> mirror_;
  std::map<std::shared_ptr<Node>, unsigned> tallies_;
  std::map<std::shared_ptr<Node>, Handle<Node>> kept_;
  std::map<std::shared_ptr<Node>, Kokkos::View<const unsigned*>> views_;
};

TEST(RandomGraphs, BothSidesAgreeWithAModel) {
  for (int seed = 0; seed < seed_count(12); ++seed) {
    SCOPED_TRACE(seed);
    setenv("THECA_CHECK", seed % 3 == 0 ? "1" : "0", 1);
    Trial trial(seed);
    unsetenv("THECA_CHECK");
    ASSERT_NO_FATAL_FAILURE(trial.run());
  }
}

}  // namespace theca::test::random_graphs
