// Each of the mirror's operations on each kind of object, beside Views that are filled by hand.
#include <map>

#include "hierarchy/baselines.hpp"

namespace theca::perf::wide {

int length_of(std::size_t row) { return 1 + scramble(row) % 23; }

/// Each shape holds about `count` ones, and visits them row by row.
struct Array {
  explicit Array(std::size_t count) : values(count, 1) {}
  template <class Self, class F>
  static void for_each_row(Self& self, const F& f) {
    f(span(self.values));
  }
  KOKKOS_FUNCTION Span<const float> row(std::size_t) const { return span(values); }
  std::vector<float> values;
  THECA_MEMBERS(values);
};

struct Vectors {
  explicit Vectors(std::size_t count) : rows(count / 12) {
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i].assign(length_of(i), 1);
  }
  template <class Self, class F>
  static void for_each_row(Self& self, const F& f) {
    for (auto& row : self.rows) f(span(row));
  }
  KOKKOS_FUNCTION Span<const float> row(std::size_t i) const { return span(span(rows)[i]); }
  std::vector<std::vector<float>> rows;
  THECA_MEMBERS(rows);
};

struct Cell {
  std::string name;
  Owned<float> values;
  THECA_MEMBERS(theca::host_only(name), values);
};

struct Objects {
  explicit Objects(std::size_t count) : cells(count / 12) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      cells[i] = std::make_unique<Cell>();
      cells[i]->values.resize(length_of(i));
      std::fill_n(cells[i]->values.data(), length_of(i), 1);
    }
  }
  template <class Self, class F>
  static void for_each_row(Self& self, const F& f) {
    for (auto& cell : self.cells) f(Span(cell->values.data(), cell->values.size()));
  }
  KOKKOS_FUNCTION Span<const float> row(std::size_t i) const {
    const Owned<float>& values = get(cells[i])->values;
    return {values.data(), values.size()};
  }
  Vector<std::unique_ptr<Cell>> cells;
  THECA_MEMBERS(cells);
};

/// The plain way: offsets and values in Views, with host mirrors to pack them in. One array needs
/// no packing.
template <class Shape>
struct ByHand {
  static constexpr bool packs = !std::is_same_v<Shape, Array>;

  explicit ByHand(Shape& shape) : host(shape) {
    if constexpr (packs) {
      std::vector<std::size_t> ends{0};
      Shape::for_each_row(host, [&](auto row) { ends.push_back(ends.back() + row.size()); });
      offsets = uninitialized<std::size_t>(ends.size());
      Kokkos::deep_copy(offsets, HostSpan<std::size_t>(ends.data(), ends.size()));
      values = uninitialized<float>(ends.back());
      packed = Kokkos::create_mirror_view(values);
    } else {
      values = uninitialized<float>(host.values.size());
      packed = decltype(packed)(host.values.data(), host.values.size());
    }
    to_device();
  }
  void to_device() {
    float* next = packed.data();
    if constexpr (packs)
      Shape::for_each_row(host, [&](auto row) { next = std::copy(row.begin(), row.end(), next); });
    Kokkos::deep_copy(values, packed);
  }
  void to_host() {
    Kokkos::deep_copy(packed, values);
    const float* next = packed.data();
    if constexpr (packs)
      Shape::for_each_row(host, [&](auto row) {
        std::copy_n(next, row.size(), row.begin());
        next += row.size();
      });
  }

  Shape& host;
  Kokkos::View<std::size_t*> offsets;
  Kokkos::View<float*> values;
  decltype(Kokkos::create_mirror_view(values)) packed;
};

template <class Row>
double sum_rows(std::size_t rows, const Row& row) {
  double total = 0;
  Kokkos::parallel_reduce(
      "perf::rows", rows,
      KOKKOS_LAMBDA(std::size_t i, double& sum) {
        for (const float value : row(i)) sum += value;
      },
      total);
  return total;
}

enum class Operation { mirror, sync_device, sync_host, sync_a_row_in_100, kernel };

template <class Shape>
void compare(Comparison& comparison, Operation operation, std::size_t count) {
  static std::map<std::size_t, Shape> made;  // since filling one takes longer than timing it
  Shape& host = made.try_emplace(count, count).first->second;
  std::vector<Span<float>> rows;
  Shape::for_each_row(host, [&](auto row) { rows.push_back(row); });
  auto mirror = theca::mirror(host);
  ByHand<Shape> plain(host);
  const auto offsets = plain.offsets;
  const auto values = plain.values;
  const auto device = mirror.view_device();
  const auto mirrored_row = KOKKOS_LAMBDA(std::size_t i) { return device->row(i); };
  const auto plain_row = KOKKOS_LAMBDA(std::size_t i) {
    return Span<const float>(&values(offsets(i)), offsets(i + 1) - offsets(i));
  };

  const auto spoil_host = [&] {
    for (const Span<float> row : rows) std::fill(row.begin(), row.end(), 2);
  };

  if (operation == Operation::mirror) {
    comparison.race([&] { static_cast<void>(theca::mirror(host)); },
                    [&] { static_cast<void>(ByHand<Shape>(host)); });
  } else if (operation == Operation::sync_device) {
    comparison.race([&] { mirror.modify_host(), mirror.sync_device(); },
                    [&] { plain.to_device(); });
  } else if (operation == Operation::sync_host) {
    comparison.race([&] { mirror.modify_device(), mirror.sync_host(); }, [&] { plain.to_host(); },
                    spoil_host);
  } else if (operation == Operation::sync_a_row_in_100) {
    std::vector<std::size_t> starts{0};
    for (const Span<float> row : rows) starts.push_back(starts.back() + row.size());
    comparison.race(
        [&] {
          for (std::size_t i = 0; i < rows.size(); i += 100) mirror.modify_host(rows[i]);
          mirror.sync_device();
        },
        [&] {
          for (std::size_t i = 0; i < rows.size(); i += 100)
            Kokkos::deep_copy(Kokkos::subview(values, std::pair(starts[i], starts[i + 1])),
                              HostSpan<float>(rows[i].data(), rows[i].size()));
        });
  } else {
    comparison.race([&] { sum_rows(rows.size(), mirrored_row); },
                    [&] { sum_rows(rows.size(), plain_row); });
  }
  comparison.require(rows.back().back() == 1, "the host's last value");
  if (ByHand<Shape>::packs || count <= 10'000)
    comparison.require(sum_rows(rows.size(), mirrored_row) == 1.0 * values.size(), "the sum");
}

template <class Shape>
void add_shape(const std::string& shape) {
  const auto sweep = [&](const std::string& name, Operation operation) {
    add_sweep(name + "/" + shape,
              [=](Comparison& c, std::size_t count) { compare<Shape>(c, operation, count); });
  };
  sweep("mirror", Operation::mirror);
  sweep("sync_device", Operation::sync_device);
  sweep("sync_host", Operation::sync_host);
  if (!ByHand<Shape>::packs) return;
  sweep("sync_a_row_in_100", Operation::sync_a_row_in_100);
  sweep("kernel", Operation::kernel);
}

const bool registered = [] {
  add_shape<Array>("one_array");
  add_shape<Vectors>("vectors");
  add_shape<Objects>("objects");
  return true;
}();

}  // namespace theca::perf::wide
