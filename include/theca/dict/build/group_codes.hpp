#pragma once
// A stable sort of records by code that also lists the groups of equal codes.

#include <theca/core/bits.hpp>
#include <theca/core/builder.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/mailbox.hpp>
#include <theca/core/partition.hpp>
#include <theca/core/scan.hpp>
#include <theca/dict/build/leaf.hpp>
#include <theca/dict/build/records.hpp>
#include <theca/dict/build/split.hpp>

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

  template <class Exec>
  static Groups allocate(const Builder<Exec>& builder, std::size_t count) {
    return {builder.template temporary<std::uint64_t>("theca::group::codes", count),
            builder.template array<std::size_t>("theca::group::offsets", count + 1)};
  }
};

/// Groups more records than fit a leaf.
template <ExecutionSpace Exec, class Word>
class CodeGrouper {
 public:
  using Device = typename Exec::device_type;

  CodeGrouper(const Builder<Exec>& builder, std::size_t size)
      : builder_(builder),
        size_(size),
        windows_(ceil_div(size, tile_size)),
        tile_length_(tile_length(builder.exec, size)) {
    // Enough bits to leave most pieces within a leaf, and one for each of a CPU's threads, spread
    // evenly over the fewest passes.
    const std::size_t share = host_accessible<Exec> ? size / builder.exec.concurrency() : size;
    const auto piece = std::clamp<std::size_t>(share, tile_size / 4, tile_size * 4 / 5);
    even_bits_ = std::max<unsigned>(1, std::bit_width((size - 1) / piece));
    even_passes_ = ceil_div(even_bits_, bin_bits);
    // A segment is longer than a window, so they have at most twice as many tiles. Each leaves at
    // most one leaf beside it for each bit of its code, and the first pass one for each bin.
    records_ = temporary<Record<Word>>("theca::group::records", 2 * size);
    leaves_ = temporary<Leaf>("theca::group::leaves", (bits_in<Word> + 3 + 8) * windows_);
    counters_ = temporary<std::size_t>("theca::group::counters", 2 * windows_ + 2);
    segments_ = temporary<SplitSegment>("theca::group::segments", 4 * windows_);
    offsets_ = temporary<std::size_t>("theca::group::runs", 2 * windows_ * most_bins + 1);
  }

  /// It can be run once.
  template <class Source, class Sink>
  Groups<Device> run(const Source& source, const Sink& sink) const {
    start(source);
    const std::size_t leaf_count = split_all(source, sink);
    const Windows windows{counters_.data() + 1,
                          reinterpret_cast<std::uint32_t*>(counters_.data() + windows_ + 2)};
    const Leaves<Word> leaves{leaves_.data(), buffer(0), buffer(1), windows};
    const Exec& exec = builder_.exec;
    launch_teams("theca::group::sort_leaves", exec, leaf_count,
                 SortLeaf<Exec, Word, Sink>{leaves, sink});
    const std::size_t count = scan(exec, windows_, SizesInPlace{windows.groups}, windows.groups);
    auto groups = Groups<Device>::allocate(builder_, count);
    launch_teams(
        "theca::group::gather", exec, leaf_count,
        GatherGroups<Exec, Word>{leaves, groups.codes.data(), groups.offsets.data(), count, size_});
    return groups;
  }

  // nvcc needs the functions that hold kernels to be public.

  /// Clears the counters, and lists the input as one segment. If it has a single code, its first
  /// record becomes a leaf without a move, so that goes to the buffer that the first pass spares.
  template <class Source>
  void start(const Source& source) const {
    std::size_t* const counters = counters_.data();
    Record<Word>* const records = buffer(1);
    SplitSegment* const segments = segments_of(0);
    const SplitSegment whole{0, size_, 0, first_tiles()};
    builder_.for_each_light(
        "theca::group::start", counters_.size(), KOKKOS_LAMBDA(std::size_t i) {
          counters[i] = 0;
          if (i < whole.tiles) segments[i] = whole;
          if (i == 0) *records = source(0);
        });
  }

  SplitTotals take_totals() const {
    SplitTotals* const totals = device_totals();
    Mailbox mailbox;
    std::uint64_t* const report = mailbox.for_kernels();
    builder_.for_each_light(
        "theca::group::report", 1, KOKKOS_LAMBDA(std::size_t) {
          *report = bit_cast<std::uint64_t>(*totals);
          totals->tiles = 0;
        });
    return bit_cast<SplitTotals>(*mailbox.wait(builder_.exec));
  }

 private:
  template <class T>
  using Array = DualArray<T, Device>;

  template <class T>
  Array<T> temporary(const char* label, std::size_t size) const {
    return builder_.template temporary<T>(label, size);
  }
  std::uint32_t first_tiles() const { return ceil_div(size_, tile_length_); }
  Record<Word>* buffer(unsigned pass) const { return records_.data() + pass % 2 * size_; }
  SplitSegment* segments_of(unsigned pass) const {
    return segments_.data() + pass % 2 * 2 * windows_;
  }
  SplitTotals* device_totals() const { return reinterpret_cast<SplitTotals*>(counters_.data()); }

  unsigned bits_before(unsigned pass) const {
    constexpr unsigned later_bits = 8;
    return pass < even_passes_ ? pass * even_bits_ / even_passes_
                               : even_bits_ + (pass - even_passes_) * later_bits;
  }

  /// Gives the number of leaves.
  template <class Source, class Sink>
  std::size_t split_all(const Source& source, const Sink& sink) const {
    SplitTotals totals = split(0, first_tiles(), source, sink);
    for (unsigned pass = 1; totals.tiles > 0; ++pass)
      totals = split(pass, totals.tiles, RecordsAt<Word>{buffer(pass - 1)}, sink);
    return totals.leaves;
  }

  template <class Source, class Sink>
  SplitTotals split(unsigned number, std::size_t tiles, const Source& source,
                    const Sink& sink) const {
    const unsigned skipped = bits_before(number);
    const SplitPass pass{segments_of(number), offsets_.data(), tile_length_, skipped,
                         bits_before(number + 1) - skipped};
    const Exec& exec = builder_.exec;
    launch_teams("theca::group::count", exec, tiles,
                 CountBins<Exec, Source, Sink>{source, sink, pass});
    queue_scan(exec, tiles * pass.bins(), SizesInPlace{pass.offsets}, pass.offsets);
    scatter(exec, tiles, source, StoreRecords<Word>{buffer(number)}, pass);
    launch_teams("theca::group::list_pieces", exec, tiles,
                 ListPieces<Exec>{pass, static_cast<std::uint8_t>(number % 2), leaves_.data(),
                                  segments_of(number + 1), device_totals()});
    return take_totals();
  }

  const Builder<Exec>& builder_;
  std::size_t size_, windows_;
  unsigned tile_length_, even_passes_, even_bits_;
  Array<Record<Word>> records_;
  Array<SplitSegment> segments_;
  Array<Leaf> leaves_;
  Array<std::size_t> counters_;  // the totals, then the two arrays of the windows
  Array<std::size_t> offsets_;
};

/// Groups `size` records, at least one. It calls `sink(position, payload)` for each position; the
/// last call counts.
template <class Word, ExecutionSpace Exec, class Source, class Sink>
Groups<typename Exec::device_type> group_codes(const Builder<Exec>& builder, std::size_t size,
                                               const Source& source, const Sink& sink) {
  if (size > tile_size) return CodeGrouper<Exec, Word>(builder, size).run(source, sink);
  const auto records = builder.template temporary<Record<Word>>("theca::group::records", size);
  const auto [codes, offsets] = Groups<typename Exec::device_type>::allocate(builder, size);
  Mailbox total;
  launch_teams("theca::group::one_leaf", builder.exec, 1,
               GroupOneLeaf<Exec, Word, Source, Sink>{source, sink, static_cast<unsigned>(size),
                                                      records.data(), codes.data(), offsets.data(),
                                                      total.for_kernels()});
  const std::size_t count = *total.wait(builder.exec);
  return {codes.first(count), offsets.first(count + 1)};
}

}  // namespace theca::detail
