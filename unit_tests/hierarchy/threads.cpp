// Host threads that each use mirrors of their own. It has a main of its own, since the watch on
// allocations would put their steps in order and hide races from ThreadSanitizer.
#include <theca/hierarchy/mirror.hpp>

#include <cstdio>
#include <future>
#include <vector>

namespace {

struct Row {
  std::vector<int> values;
  int size = 0;
  int* window = nullptr;
  std::shared_ptr<const std::vector<int>> shared;
  THECA_MEMBERS(values, size, theca::array(window, size), shared);
};
using Rows = std::vector<Row>;

/// Whether values that went to the device came back, over the host's unmarked changes.
bool round_trips(int seed, const std::shared_ptr<const std::vector<int>>& shared) {
  for (int round = 0; round < 6; ++round) {
    // Every third is large enough for the mirror's own threads.
    auto mirror = theca::make_mirror<Rows>(round % 3 == 0 ? 4000 : 10, Row{{seed}, 0, {}, shared});
    Rows& rows = const_cast<Rows&>(*mirror.view_host());
    for (const std::size_t size : {3, 100'000}) {
      mirror.modify_host(rows[1]);
      rows[1].values.assign(size, round);
      rows[1].window = rows[1].values.data() + 1;
      rows[1].size = 2;
      mirror.sync_device();
    }
    rows[1].values.back() = rows.back().values[0] = -1;
    mirror.modify_device();
    mirror.sync_host();
    if (rows[1].values.back() != round || rows.back().values[0] != seed) return false;
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const auto shared = std::make_shared<const std::vector<int>>(1000, 7);
  std::future<bool> results[4];
  for (int i = 0; i < 4; ++i) results[i] = std::async(std::launch::async, round_trips, i, shared);
  int wrong = 0;
  for (std::future<bool>& result : results) wrong += !result.get();
  std::printf("%d threads had wrong values\n", wrong);
  return wrong;
}
