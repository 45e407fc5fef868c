#include <theca/core/dual_container.hpp>

#include "support/test.hpp"
#include "support/tools.hpp"

namespace theca::test::containers {

using detail::Internals;

struct Contents {
  using device_type = DefaultDevice;
  using Layout = int*;
  struct View {
    int* value;
    detail::Lease lease;
  };
  using ConstView = View;

  Layout layout(detail::Side side) const { return array.data(side); }
  template <class F>
  void for_each_array(const F& f) {
    f(array, detail::ArrayRole::writable);
  }
  detail::DualArray<int, DefaultDevice> array;
};

struct Cell : detail::DualContainer<Cell, Contents> {
  using DualContainer::DualContainer;
};
static_assert(detail::Container<Cell>);

Contents one_int() { return {{Kokkos::DefaultExecutionSpace(), "theca::cell", 1}}; }

void store(const Contents::View& view, int value) {
  run_kernel(KOKKOS_LAMBDA() { *view.value = value; });
}
double load(const Contents::View& view) {
  return kernel_value(KOKKOS_LAMBDA() { return *view.value; });
}

TEST(DualContainer, RefusesAStaleHalf) {
  Cell cell("cell", one_int());
  store(cell.modify_device(), 1);
  EXPECT_TRUE(fails_with([&] { cell.view_host(); }, {"\"cell\" is stale", "sync_host()"}));
  EXPECT_TRUE(fails_with([&] { cell.modify_host(); }, {"sync_host()"}));
  Cell(cell).sync_host();
  *cell.modify_host().value += 1;
  EXPECT_TRUE(fails_with([&] { cell.view_device(); }, {"sync_device()"}));
  cell.sync_device();
  EXPECT_EQ(load(cell.view_device()), 2);
  EXPECT_FALSE(cell.need_sync_host() || cell.need_sync_device());
}

TEST(DualContainer, LosesNothingWrittenThroughViewsThatAreKept) {
  Cell cell("cell", one_int());
  const auto device = cell.modify_device();
  cell.sync_host();
  const auto host = cell.modify_host();
  cell.sync_device();
  for (int step = 0; step < 3; ++step) {
    store(device, step);
    EXPECT_TRUE(cell.need_sync_host());
    cell.sync_host();
    EXPECT_EQ(*host.value, step);
    *host.value = 10 + step;
    cell.sync_device();
    EXPECT_EQ(load(cell.view_device()), 10 + step);
  }
}

TEST(DualContainer, ReportsWritesThatWouldBeLost) {
  Cell cell("cell", one_int());
  const auto device = cell.modify_device();
  cell.sync_host();
  cell.modify_host();
  store(device, 1);
  EXPECT_TRUE(fails_with([&] { cell.sync_device(); }, {"both halves"}));
  cell.sync_device();

  Internals::replace(cell, one_int());
  store(device, 2);
  EXPECT_TRUE(fails_with([&] { cell.sync_host(); }, {"old arrays"}));
}

TEST(DualContainer, LivesAsLongAsItsViewsAndKernelCopies) {
  const auto before = live_bytes("theca::cell");
  {
    Cell cell("cell", one_int());
    store(cell.modify_device(), 5);
    const auto view = cell.view_device();
    const Cell image = cell.kernel_copy();
    const auto version = cell.storage_version();
    Internals::replace(cell, one_int());
    EXPECT_NE(cell.storage_version(), version);
    EXPECT_EQ(load(view), 5);
    EXPECT_EQ(load(image.view_device()), 5);
  }
  EXPECT_EQ(live_bytes("theca::cell"), before);
}

#ifndef __SANITIZE_ADDRESS__  // which ends the process instead
TEST(DualArray, ReportsAFailedAllocation) {
  using Array = detail::DualArray<int, DefaultDevice>;
  EXPECT_TRUE(fails_with([] { Array({}, "theca::huge", std::size_t{1} << 45); },
                         {"theca::huge needs 140737488355328 bytes"}));
}
#endif

TEST(DualContainer, LosesNothingWrittenThroughAPointer) {
  for (const bool on_host : {false, true}) {
    Cell cell("cell", one_int());
    const auto device = cell.modify_device();
    store(device, 1);
    cell.sync_host();
    {
      const auto host = cell.modify_host();
      cell.sync_device();
      on_host ? void(*host.value = 2) : store({device.value, {}}, 2);
    }
    on_host ? cell.sync_host() : cell.sync_device();  // which must not undo that
    on_host ? cell.sync_device() : cell.sync_host();
    EXPECT_EQ(*cell.view_host().value, 2);
    EXPECT_EQ(load(cell.view_device()), 2);
  }
}

// On a CPU the halves are one memory, so only the state shows which way a sync would copy.
TEST(ContainerState, CopiesFromTheHalfThatWasWrittenUnseen) {
  using detail::Side;
  for (const bool is_exposed : {false, true})
    for (const bool on_host : {false, true}) {
      std::vector<char> bytes(1 << 20);
      const auto of_host = [&] { return detail::fingerprint(bytes.data(), bytes.size()); };
      detail::ContainerState state("cell");
      state.reset(nullptr);
      {
        if (is_exposed) state.expose_device();
        const auto device = is_exposed ? detail::Lease() : state.write(Side::device);
        state.note_synced(Side::host, of_host);
        const auto host = state.write(Side::host);
        state.note_synced(Side::device, of_host);
        if (on_host) bytes.back() = 1;
      }
      EXPECT_EQ(state.must_copy_to(Side::device, of_host), on_host);
      EXPECT_EQ(state.must_copy_to(Side::host, of_host), !on_host);
      state.note_synced(on_host ? Side::device : Side::host, of_host);
      EXPECT_FALSE(state.must_copy_to(Side::device, of_host));
      EXPECT_EQ(state.must_copy_to(Side::host, of_host), is_exposed);
    }
}

}  // namespace theca::test::containers
