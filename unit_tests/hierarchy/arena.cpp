#include <theca/hierarchy/device_object.hpp>

#include "hierarchy/models.hpp"

namespace theca::test::arena {

class Mesh;

class Cell {
 public:
  KOKKOS_FUNCTION void refine(const Arena& arena, const Mesh* mesh, int count) {
    const Span<double> values = arena.allocate<double>(count);
    for (double& value : values) value += count;
    values_ = values.data();
    size_ = static_cast<int>(values.size());
    mesh_ = mesh;
  }
  KOKKOS_FUNCTION double sum() const { return sum_of(Raw{size_, values_}); }
  KOKKOS_FUNCTION const Mesh* mesh() const { return mesh_; }

 private:
  int size_ = 0;
  double* values_ = nullptr;
  const Mesh* mesh_ = nullptr;
  THECA_MEMBERS(size_, theca::array(values_, size_), theca::link(mesh_));
};

class Mesh {
 public:
  KOKKOS_FUNCTION Mesh(const Arena& arena, int cells)
      : size_(arena.create<int>(cells)), cells_(arena.allocate<Cell>(cells).data()) {}
  KOKKOS_FUNCTION Cell& cell(int i) const { return cells_[i]; }
  KOKKOS_FUNCTION double sum() const {
    double sum = 0;
    for (int i = 0; i < *size_; ++i) sum += cells_[i].mesh() == this ? cells_[i].sum() : -1;
    return sum;
  }

 private:
  int* size_;
  Cell* cells_;
  THECA_MEMBERS(theca::array(cells_, *size_), theca::object(size_));
};

void refine(DeviceObject<Mesh>& mesh, int cells) {
  const auto device = mesh.modify_device();
  const Arena arena = mesh.arena();
  Kokkos::parallel_for(
      "test::refine", cells,
      KOKKOS_LAMBDA(int i) { device->cell(i).refine(arena, &*device, i % 4); });
}

KERNEL_TEST(Arena, ManyThreadsFillAnObjectThatThenComesToTheHost) {
  const WithoutPool without_pool;
  const auto before = live_bytes("theca::arena");
  std::shared_ptr<const Mesh> host;
  {
    auto mesh = make_on_device<Mesh>(1 << 20, 4000);
    refine(mesh, 4000);
    const auto device = mesh.view_device();
    EXPECT_EQ(kernel_value(KOKKOS_LAMBDA { return device->sum(); }), 14'000);
    EXPECT_EQ(mesh.used_bytes(), 8 + 4000 * sizeof(Cell) + 6000 * sizeof(double));
    EXPECT_TRUE(fails_with([&] { mesh.view_host(); }, {"Call sync_host()"}));
    mesh.sync_host();
    host = mesh.view_host();
  }
  EXPECT_EQ(host->sum(), 14'000);
  EXPECT_EQ(live_bytes("theca::arena"), before);
}

TEST(Arena, AFullArenaSaysHowMuchWasNeeded) {
  auto mesh = make_on_device<Mesh>(100'000, 4000);
  refine(mesh, 4000);
  EXPECT_TRUE(fails_with([&] { mesh.view_device(); }, {"has 100000 bytes", "144008 were needed"}));
  EXPECT_TRUE(fails_with([&] { mesh.sync_host(); }, {"144008"}));
  EXPECT_TRUE(fails_with([] { static_cast<void>(make_on_device<Mesh>(100, 4000)); }, {"96008"}));
  EXPECT_TRUE(fails_with([] { static_cast<void>(make_on_device<Mesh>(100, -1)); }, {"negative"}));
}

struct alignas(128) Ring {
  Ring* next = nullptr;
  int** rows = nullptr;
  THECA_MEMBERS(theca::object(next), theca::arrays(rows, rows ? 2 : 0, 1));
};

KERNEL_TEST(Arena, CyclesTablesAndAlignmentSurviveTheTrip) {
  auto ring = make_on_device<Ring>(4096);
  const auto first = ring.modify_device();
  const Arena arena = ring.arena();
  run_kernel(KOKKOS_LAMBDA {
    first->rows = arena.allocate<int*>(2).data();
    for (int i = 0; i < 2; ++i) first->rows[i] = arena.create<int>(i + 5);
    first->next = arena.create<Ring>();
    first->next->next = &*first;
  });
  ring.sync_host();
  const auto host = ring.view_host();
  EXPECT_EQ(host->next->next, host.get());
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(host->next) % 128, 0U);
  EXPECT_EQ(host->rows[1][0], 6);
}

KERNEL_TEST(Arena, APointerOutOfTheArenaIsRefused) {
  const auto outside = to_view<double>({1});
  auto raw = make_on_device<Raw>(64, Raw{1, outside.data()});
  EXPECT_TRUE(fails_with([&] { raw.sync_host(); }, {"Raw::values", "not in the arena"}));
}

struct Offsets {
  int* values;
  THECA_MEMBERS(theca::array(values, 1));
};

struct Blocks {
  KOKKOS_FUNCTION Blocks(const Arena& arena, bool strays)
      : values(arena.allocate<int>(5).data()),
        blocks(arena.create<Offsets>(Offsets{arena.create<int>(5)})),
        chosen(strays ? arena.create<Offsets>(*blocks) : blocks) {}
  static int count(const int* offsets) {
    if (!first_read) first_read = offsets;
    return *offsets;
  }

  static inline const int* first_read = nullptr;
  int* values;
  Offsets *blocks, *chosen;
  THECA_MEMBERS(theca::array(values, count(blocks[0].values)), theca::array(blocks, 1),
                theca::link(chosen));
};

TEST(Arena, LengthsAndLinksLeadIntoTheHostsCopy) {
  Blocks::first_read = nullptr;
  auto built = make_on_device<Blocks>(1000, false);
  built.sync_host();
  EXPECT_EQ(built.view_host()->chosen->values[0], 5);
  EXPECT_EQ(Blocks::first_read, built.view_host()->blocks[0].values);
  EXPECT_TRUE(fails_with([] { make_on_device<Blocks>(1000, true).sync_host(); },
                         {"Blocks::chosen", "is a link to something that is not"}));
}

}  // namespace theca::test::arena
