#pragma once
// A stable sort of records by code that also lists the groups of equal codes.

#include <theca/core/bits.hpp>
#include <theca/core/builder.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/mailbox.hpp>
#include <theca/core/scan.hpp>
#include <theca/dict/build/leaf.hpp>
#include <theca/dict/build/records.hpp>
#include <theca/dict/build/scatter.hpp>
#include <theca/dict/build/split.hpp>
#include <theca/dict/build/tile.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace theca::detail {

/// Distinct codes in rising order, and where each one's records start.
template <class Device>
struct Groups {
  DualArray<std::uint64_t, Device> codes;
  DualArray<std::size_t, Device> offsets;
  std::size_t size() const { return codes.size(); }
};

/// Gives a scan the sizes that are kept in its own output.
struct SizesInPlace {
  const std::size_t* offsets;
  KOKKOS_FUNCTION std::size_t operator()(std::size_t i) const { return offsets[i + 1]; }
};

/// Groups `size` records, at least one.
template <ExecutionSpace Exec, class Word>
class CodeGrouper {
 public:
  using Device = typename Exec::device_type;

  CodeGrouper(const Builder<Exec>& builder, std::size_t size)
      : builder_(builder), size_(size), tiles_(ceil_div(size, tile_size)) {
    // Enough bits to leave most pieces within a tile, spread evenly over the fewest passes.
    even_bits_ = std::max<unsigned>(1, std::bit_width((size - 1) / (tile_size * 4 / 5)));
    even_passes_ = ceil_div(even_bits_, bin_bits);
    // A segment is longer than a tile, so they have at most twice the tiles of the input. Each
    // leaves at most one leaf beside it for each bit of its code.
    records_ = builder.template array<Record<Word>>("theca::group::records", 2 * size);
    leaves_ = builder.template array<Leaf>("theca::group::leaves", (bits_in<Word> + 3) * tiles_);
    counters_ = builder.template zeros<std::size_t>("theca::group::counters", 2 * tiles_ + 2);
    if (tiles_ == 1) return;
    segments_ = builder.template array<SplitSegment>("theca::group::segments", 4 * tiles_);
    offsets_ =
        builder.template array<std::size_t>("theca::group::runs", 2 * tiles_ * most_bins + 1);
  }

  /// Calls `sink(position, payload)` for each record. It can be called once.
  template <class Source, class Sink>
  Groups<Device> run(const Source& source, const Sink& sink) const {
    const std::size_t leaf_count = tiles_ == 1 ? take_whole(source) : split_all(source);
    const Windows windows{counters_.data() + 1,
                          reinterpret_cast<std::uint32_t*>(counters_.data() + tiles_ + 2)};
    const Leaves<Word> leaves{leaves_.data(), buffer(0), buffer(1), windows};
    const Exec& exec = builder_.exec;
    launch_teams("theca::group::sort_leaves", exec, leaf_count,
                 SortLeaf<Exec, Word, Sink>{leaves, sink});
    const std::size_t count = scan(exec, tiles_, SizesInPlace{windows.groups}, windows.groups);
    Groups<Device> groups{builder_.template array<std::uint64_t>("theca::group::codes", count),
                          builder_.template array<std::size_t>("theca::group::offsets", count + 1)};
    launch_teams(
        "theca::group::gather", exec, leaf_count,
        GatherGroups<Exec, Word>{leaves, groups.codes.data(), groups.offsets.data(), count, size_});
    return groups;
  }

  // nvcc needs the functions that hold kernels to be public.

  /// Makes one leaf of a short input.
  template <class Source>
  std::size_t take_whole(const Source& source) const {
    Record<Word>* const records = buffer(0);
    Leaf* const leaves = leaves_.data();
    const Leaf whole{tile_from(0, size_), 0, 0, false};
    builder_.for_each(
        "theca::group::take_whole", size_, KOKKOS_LAMBDA(std::size_t i) {
          records[i] = source(i);
          if (i == 0) *leaves = whole;
        });
    return 1;
  }

  /// Splits a longer one, and gives the number of leaves.
  template <class Source>
  std::size_t split_all(const Source& source) const {
    SplitSegment* const segments = segments_of(0);
    const SplitSegment whole{0, size_, 0, 1};  // as if mixed, so that it is moved into a buffer
    builder_.for_each(
        "theca::group::list_tiles", tiles_, KOKKOS_LAMBDA(std::size_t t) { segments[t] = whole; });
    SplitTotals totals = split(0, tiles_, source);
    for (unsigned pass = 1; totals.tiles > 0; ++pass)
      totals = split(pass, totals.tiles, RecordsAt<Word>{buffer(pass - 1)});
    return totals.leaves;
  }

  SplitTotals take_totals() const {
    SplitTotals* const totals = device_totals();
    Mailbox mailbox;
    std::uint64_t* const report = mailbox.for_kernels();
    builder_.for_each(
        "theca::group::report", 1, KOKKOS_LAMBDA(std::size_t) {
          *report = bit_cast<std::uint64_t>(*totals);
          totals->tiles = 0;
        });
    return bit_cast<SplitTotals>(*mailbox.wait(builder_.exec));
  }

 private:
  template <class T>
  using Array = DualArray<T, Device>;

  Record<Word>* buffer(unsigned pass) const { return records_.data() + pass % 2 * size_; }
  SplitSegment* segments_of(unsigned pass) const {
    return segments_.data() + pass % 2 * 2 * tiles_;
  }
  SplitTotals* device_totals() const { return reinterpret_cast<SplitTotals*>(counters_.data()); }

  unsigned bits_before(unsigned pass) const {
    return pass < even_passes_ ? pass * even_bits_ / even_passes_
                               : even_bits_ + (pass - even_passes_) * bin_bits;
  }

  template <class Source>
  SplitTotals split(unsigned number, std::size_t tiles, const Source& source) const {
    const unsigned skipped = bits_before(number);
    const SplitPass pass{segments_of(number), offsets_.data(), skipped,
                         bits_before(number + 1) - skipped};
    const Exec& exec = builder_.exec;
    launch_teams("theca::group::count", exec, tiles, CountBins<Exec, Word, Source>{source, pass});
    queue_scan(exec, tiles * pass.bins(), SizesInPlace{pass.offsets}, pass.offsets);
    scatter(exec, tiles, source, buffer(number), pass);
    launch_teams("theca::group::list_pieces", exec, tiles,
                 ListPieces<Exec>{pass, static_cast<std::uint8_t>(number % 2), leaves_.data(),
                                  segments_of(number + 1), device_totals()});
    return take_totals();
  }

  const Builder<Exec>& builder_;
  std::size_t size_, tiles_;
  unsigned even_passes_, even_bits_;
  Array<Record<Word>> records_;
  Array<SplitSegment> segments_;
  Array<Leaf> leaves_;
  Array<std::size_t> counters_;  // the totals, then the two arrays of the windows
  Array<std::size_t> offsets_;
};

}  // namespace theca::detail
