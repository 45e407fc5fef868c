#pragma once
// Sorts each leaf in team scratch, and numbers the groups of equal codes across all leaves.

#include <theca/core/kokkos.hpp>
#include <theca/core/team.hpp>
#include <theca/core/tile.hpp>
#include <theca/dict/build/leaf_by_thread.hpp>
#include <theca/dict/build/leaf_order.hpp>
#include <theca/dict/build/records.hpp>
#include <theca/dict/build/split.hpp>
#include <theca/dict/key.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace theca::detail {

/// Leaves are listed in no order. To put them in one, each is linked into the window of
/// `tile_size` records in which it starts.
struct Windows {
  std::size_t* groups;        // in the window before; once scanned, in all the windows before
  std::uint32_t* first_leaf;  // counted from 1
};

/// What is left over a leaf's records once it is sorted: each group's code, and behind all of them
/// where each starts within the leaf.
template <class Word>
struct LeafGroups {
  using Start [[gnu::may_alias]] = std::uint16_t;

  KOKKOS_FUNCTION LeafGroups(Record<Word>* records, unsigned count)
      : codes(reinterpret_cast<Word*>(records)), starts(reinterpret_cast<Start*>(codes + count)) {}

  Word* codes;
  Start* starts;
};

template <class Word>
struct Leaves {
  Leaf* list;
  Record<Word>* even;
  Record<Word>* odd;
  Windows windows;

  KOKKOS_FUNCTION Record<Word>* records_of(const Leaf& leaf) const {
    return (leaf.buffer == 0 ? even : odd) + leaf.range.first;
  }
};

template <ExecutionSpace Exec>
using LeafTeam = Team<Exec, most_bins, 2>;

template <ExecutionSpace Exec, class Word>
using LeafOrderOn =
    std::conditional_t<host_accessible<Exec>, LeafOrderByThread<LeafTeam<Exec>, Word>,
                       LeafOrder<LeafTeam<Exec>, Word>>;

/// Hands a leaf's payloads to `sink(position, payload)` in stable order of code, and leaves its
/// LeafGroups.
template <ExecutionSpace Exec, class Word, class Sink>
struct SortLeaf {
  using Team = LeafTeam<Exec>;
  using Scratch = typename LeafOrderOn<Exec, Word>::Scratch;
  Leaves<Word> leaves;
  Sink sink;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const Leaf leaf = leaves.list[team.index];
    Record<Word>* const records = leaves.records_of(leaf);
    const LeafGroups<Word> found(records, leaf.range.count);
    unsigned groups = 1;
    if (leaf.range.count > 1) {
      LeafOrderOn<Exec, Word> order(team, scratch, leaf, records);
      groups = order.visit([&](unsigned i, Word payload) { sink(leaf.range.first + i, payload); },
                           [&](unsigned group, Word code, unsigned i) {
                             found.codes[group] = code;
                             found.starts[group] = static_cast<std::uint16_t>(i);
                           });
    } else if (team.rank == 0) {
      sink(leaf.range.first, records->payload);
      *found.starts = 0;
    }
    if (team.rank == 0) link(team.index, leaf.range.first / tile_size, groups);
  }

  KOKKOS_FUNCTION void link(std::uint32_t leaf, std::size_t window, unsigned groups) const {
    Kokkos::atomic_add(leaves.windows.groups + window + 1, std::size_t{groups});
    leaves.list[leaf].groups = groups;
    leaves.list[leaf].next_in_window =
        Kokkos::atomic_exchange(leaves.windows.first_leaf + window, leaf + 1);
  }
};

/// Copies each sorted leaf's groups to their places among all groups.
template <ExecutionSpace Exec, class Word>
struct GatherGroups {
  using Team = detail::Team<Exec, 256>;
  struct Scratch {};
  Leaves<Word> leaves;
  std::uint64_t* codes;
  std::size_t* offsets;
  std::size_t groups, size;

  KOKKOS_FUNCTION void operator()(const Team& team, Scratch&) const {
    const Leaf leaf = leaves.list[team.index];
    const std::size_t first = leaf.range.first, window = first / tile_size;
    std::size_t base = leaves.windows.groups[window];
    for (std::uint32_t link = leaves.windows.first_leaf[window]; link != 0;) {
      const Leaf& other = leaves.list[link - 1];
      if (other.range.first < first) base += other.groups;
      link = other.next_in_window;
    }
    const LeafGroups<Word> found(leaves.records_of(leaf), leaf.range.count);
    for (unsigned group = team.rank; group < leaf.groups; group += Team::size) {
      const Word code = found.codes[group];
      const unsigned start = found.starts[group];
      codes[base + group] = resize_code<std::uint64_t>(code);
      offsets[base + group] = first + start;
    }
    if (team.index == 0 && team.rank == 0) offsets[groups] = size;
  }
};

/// All the steps in one kernel, for an input that is one leaf.
template <ExecutionSpace Exec, class Word, class Source, class Sink>
struct GroupOneLeaf {
  using Team = LeafTeam<Exec>;
  using Scratch = typename LeafOrderOn<Exec, Word>::Scratch;
  Source source;
  Sink sink;
  unsigned size;
  Record<Word>* records;
  std::uint64_t* codes;
  std::size_t* offsets;
  std::uint64_t* total;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    for (unsigned i = team.rank; i < size; i += Team::size) records[i] = source(i);
    team.barrier();
    LeafOrderOn<Exec, Word> order(team, scratch, {{0, size}, 0, 0}, records);
    const unsigned groups = order.visit(sink, [&](unsigned group, Word code, unsigned i) {
      codes[group] = resize_code<std::uint64_t>(code);
      offsets[group] = i;
    });
    if (team.rank != 0) return;
    offsets[groups] = size;
    *total = groups;
  }
};

}  // namespace theca::detail
