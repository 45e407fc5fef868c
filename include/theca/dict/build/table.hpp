#pragma once
// Builds a PackedTable from records with distinct codes, in any order or sorted.

#include <theca/core/bisect.hpp>
#include <theca/core/bits.hpp>
#include <theca/core/builder.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/mailbox.hpp>
#include <theca/core/partition.hpp>
#include <theca/core/scan.hpp>
#include <theca/dict/build/pack_by_team.hpp>
#include <theca/dict/build/pack_by_thread.hpp>
#include <theca/dict/build/records.hpp>
#include <theca/dict/packed_table.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <vector>

namespace theca::detail {

/// Bins of equal capacity, each for `2^shift` consecutive parts. Distinct codes spread so evenly
/// that nothing needs to be counted first.
struct EqualBins {
  std::size_t count = 1, capacity = 0;
  unsigned shift = 0;
  std::uint64_t* sizes = nullptr;

  /// A bin that has overflowed has more than its capacity, and its records cannot be used.
  KOKKOS_FUNCTION PartRange range(std::size_t bin) const { return {bin * capacity, sizes[bin]}; }
};

/// The plan of a partition that splits each of the bins `from`, or else the whole input, among
/// `to`.
struct RefineBins {
  static constexpr bool stable = false;
  EqualBins from, to;
  std::uint32_t parts, tile_length, tiles_per_bin;

  struct Route {
    TileRange range;
    std::size_t first_bin;
    const EqualBins& to;

    KOKKOS_FUNCTION std::size_t reserve(unsigned bin, unsigned length) const {
      return Kokkos::atomic_fetch_add(to.sizes + first_bin + bin, std::uint64_t{length});
    }
    KOKKOS_FUNCTION std::size_t place(unsigned bin, std::size_t reserved, unsigned length) const {
      if (reserved + length <= to.capacity) return (first_bin + bin) * to.capacity + reserved;
      return to.count * to.capacity;
    }
  };

  KOKKOS_FUNCTION unsigned bins() const { return 1U << (from.shift - to.shift); }
  template <class Word>
  KOKKOS_FUNCTION unsigned bin_of(const Record<Word>& record) const {
    return Share(record.code, parts).part >> to.shift & (bins() - 1);
  }
  KOKKOS_FUNCTION Route route(std::uint32_t tile) const {
    const std::size_t bin = tile / tiles_per_bin, offset = tile % tiles_per_bin;
    const PartRange all = from.sizes ? from.range(bin) : PartRange{0, from.capacity};
    if (all.count <= from.capacity)
      return {tile_from(all.first + offset * tile_length, all.first + all.count, tile_length),
              bin * bins(), to};
    store_live(to.sizes[bin * bins()], to.capacity + 1);  // hands the overflow on
    return {{}, 0, to};
  }
};

/// The parts of sorted codes.
struct SortedParts {
  const std::size_t* bounds;  // null for a single part
  std::size_t size;

  KOKKOS_FUNCTION PartRange range(std::size_t part) const {
    return bounds ? PartRange{bounds[part], bounds[part + 1] - bounds[part]} : PartRange{0, size};
  }
};

/// Its builds give nothing if a code is repeated or a part is crowded.
template <ExecutionSpace Exec, class Word>
class TableBuilder {
 public:
  using Arrays = PackedArrays<Word, typename Exec::device_type>;

  TableBuilder(const Builder<Exec>& builder, std::size_t size)
      : builder_(builder),
        size_(size),
        parts_(ceil_div(size, part_mean)),
        table_words_(buckets_for(size, parts_) * 2 * bucket_slots) {}

  template <class Source>
  std::optional<Arrays> from_unordered(const Source& source) const {
    if (size_ == 0) return Arrays();
    if (parts_ == 1) return from_sorted(source);  // within a part, order does not matter
    std::vector<EqualBins> levels = plan_levels();
    const std::size_t passes = levels.size() - 1;
    // The passes alternate between two buffers, and end in the one that is not the table's memory.
    // After the bins, each has a tile for the runs that overflow.
    const unsigned length = tile_length(builder_.exec, size_, tile_size / 4);
    std::size_t extents[2] = {}, counters = 0;
    for (std::size_t pass = 1; pass <= passes; ++pass) {
      std::size_t& extent = extents[(passes - pass) % 2];
      extent = std::max(extent, levels[pass].count * levels[pass].capacity + length);
      counters += levels[pass].count;
    }
    const Layout layout = allocate_layout(std::max(table_words_, 2 * extents[1]));
    const auto spare = builder_.template temporary<Record<Word>>("theca::map::bins", extents[0]);
    const auto sizes = builder_.template temporary<std::uint64_t>("theca::map::sizes", counters);
    builder_.clear(sizes);
    Record<Word>* const buffers[2] = {spare.data(),
                                      reinterpret_cast<Record<Word>*>(layout.arrays.words.data())};

    std::uint64_t* next_sizes = sizes.data();
    for (std::size_t pass = 1; pass <= passes; ++pass) {
      const EqualBins& from = levels[pass - 1];
      EqualBins& to = levels[pass];
      to.sizes = next_sizes;
      next_sizes += to.count;
      const auto tiles_per_bin = static_cast<std::uint32_t>(ceil_div(from.capacity, length));
      const RefineBins plan{from, to, parts_, length, tiles_per_bin};
      const std::size_t tiles = from.count * tiles_per_bin, target = (passes - pass) % 2;
      const StoreRecords<Word> sink{buffers[target]};
      if (pass == 1)
        scatter(builder_.exec, tiles, source, sink, plan);
      else
        scatter(builder_.exec, tiles, RecordsAt<Word>{buffers[1 - target]}, sink, plan);
    }
    return pack(RecordsAt<Word>{buffers[0]}, levels.back(), layout);
  }

  template <class Source>
  std::optional<Arrays> from_sorted(const Source& source) const {
    if (size_ == 0) return Arrays();
    const Layout layout = allocate_layout(table_words_);
    if (parts_ == 1) return pack(source, SortedParts{nullptr, size_}, layout);
    const auto array = builder_.template temporary<std::size_t>("theca::map::parts", parts_ + 1);
    std::size_t* const bounds = array.data();
    const std::size_t size = size_;
    const std::uint32_t parts = parts_;
    builder_.for_each_light(
        "theca::map::find_parts", parts + 1, KOKKOS_LAMBDA(std::size_t part) {
          bounds[part] = bisect(std::size_t{0}, size, [&](std::size_t i) {
            return Share(source(i).code, parts).part < part;
          });
        });
    return pack(source, SortedParts{bounds, size_}, layout);
  }

 private:
  struct Layout {
    Arrays arrays;
    typename Builder<Exec>::template Array<std::uint32_t> first_bucket;
  };

  Layout allocate_layout(std::size_t words) const {
    const std::size_t lines =
        parts_ > 1 ? parts_ * part_lines : ceil_div(size_ * part_lines, part_mean);
    return {{builder_.template array<DirectoryLine>("theca::map::directory", lines),
             builder_.template array<Word>("theca::map::buckets", words)},
            builder_.template temporary<std::uint32_t>("theca::map::first_buckets",
                                                       parts_ > few_parts ? parts_ + 1 : 0)};
  }

  /// The whole input as one bin, then the bins after each pass.
  std::vector<EqualBins> plan_levels() const {
    const auto bits = static_cast<unsigned>(std::bit_width(parts_ - 1));
    const unsigned passes = ceil_div(bits, bin_bits);
    std::vector<EqualBins> levels{{1, size_, bits}};
    for (unsigned pass = 1; pass <= passes; ++pass) {
      const unsigned shift = bits * (passes - pass) / passes;
      const std::size_t width = std::size_t{1} << shift;
      const auto margin = static_cast<std::size_t>((part_most - part_mean) * std::sqrt(width));
      levels.push_back({ceil_div(parts_, width), (part_mean * width + margin) / 32 * 32, shift});
    }
    return levels;
  }

  template <class Source, class Parts>
  std::optional<Arrays> pack(const Source& source, const Parts& parts, const Layout& layout) const {
    Mailbox mailbox;
    std::uint64_t* const report = mailbox.for_kernels();
    if (parts_ > few_parts)
      queue_scan(builder_.exec, parts_, RoomOf<Parts>{parts}, layout.first_bucket.data());
    const PackedTable<Word> table = layout.arrays.table(Side::device);
    using Pack = std::conditional_t<host_accessible<Exec>, PackByThread<Exec, Word, Source, Parts>,
                                    PackByTeam<Exec, Word, Source, Parts>>;
    launch_teams("theca::map::pack", builder_.exec, parts_,
                 Pack{{source, parts, layout.first_bucket.data(), layout.arrays.directory.data(),
                       table.buckets, table.lines, report, report + 1}});
    if (mailbox.wait(builder_.exec)[1] != 0) return std::nullopt;
    return Arrays{layout.arrays.directory, layout.arrays.words.first(report[0] * 2 * bucket_slots)};
  }

  const Builder<Exec>& builder_;
  std::size_t size_;
  std::uint32_t parts_;
  std::size_t table_words_;
};

}  // namespace theca::detail
