#pragma once
// From nested std::vectors to a Ragged, and back.

#include <theca/core/dual_array.hpp>
#include <theca/core/dual_container.hpp>
#include <theca/core/host_tasks.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/span.hpp>
#include <theca/ragged/build/allocate.hpp>
#include <theca/ragged/ragged.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <iterator>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace theca {
namespace detail {

template <class R>
concept SizedRange = requires(const R& range) {
  std::begin(range) != std::end(range);
  { std::size(range) } -> std::convertible_to<std::size_t>;
};

template <SizedRange R>
using RangeElement = std::iter_value_t<decltype(std::begin(std::declval<const R&>()))>;

template <class R>
concept RangeOfRanges = SizedRange<R> && SizedRange<RangeElement<R>>;

/// What a row holds is a further level if it is a range that cannot be a value, strings aside.
template <class Element>
concept IsLevel = SizedRange<Element> && !std::is_trivially_copyable_v<Element> &&
                  !requires(const Element& element) { element.c_str(); };

/// The T of the `Ragged<T>` whose rows hold `Element`s.
template <class Element>
struct RowElement {
  using type = Element;
};
template <IsLevel Element>
struct RowElement<Element> {
  using type = Ragged<typename RowElement<RangeElement<Element>>::type>;
};

/// Goes through nested vectors in order, counting the rows of each level and then the values.
/// With arrays to write to, it fills them too.
template <class Value, int Depth>
struct VectorPacker {
  std::array<std::size_t, Depth + 1> counts{};
  std::array<std::size_t*, Depth> offsets{};
  Value* values = nullptr;
  std::size_t longest = 0;  // of the innermost rows

  /// Takes `size` rows of a level, or values.
  template <bool Fills, int Level, class Iterator>
  void pack(Iterator next, std::size_t size) {
    if constexpr (Level == Depth) {
      if constexpr (Fills)
        std::uninitialized_copy_n(next, size, values + counts[Depth]);
      else
        longest = std::max(longest, size);
      counts[Depth] += size;
    } else {
      for (; size > 0; --size, ++next) {
        const auto& row = *next;
        pack<Fills, Level + 1>(std::begin(row), std::size(row));
        ++counts[Level];
        if constexpr (Fills) offsets[Level][counts[Level]] = counts[Level + 1];
      }
    }
  }
};

/// The outermost rows that a host thread takes at a time. A backend of one thread keeps to it.
template <ExecutionSpace Exec>
std::size_t vectors_in_task(const Exec& exec) {
  return exec.concurrency() > 1 ? 4096 : most_in_ragged;
}

/// Has the host's threads take each packer through its outermost rows.
template <bool Fills, class Packer, class Nested>
void pack_all(std::vector<Packer>& packers, const Nested& rows, std::size_t each) {
  run_host_tasks(packers.size(), [&](std::size_t task) {
    Packer packer = packers[task];
    auto first = std::begin(rows);
    if constexpr (std::random_access_iterator<decltype(first)>) first += task * each;
    packer.template pack<Fills, 0>(first,
                                   std::min<std::size_t>(each, std::size(rows) - task * each));
    packers[task] = packer;
  });
}

/// Nested vectors, `Depth` levels above their values.
template <class Value, int Depth>
struct VectorsOf {
  using type = std::vector<typename VectorsOf<Value, Depth - 1>::type>;
};
template <class Value>
struct VectorsOf<Value, 0> {
  using type = std::vector<Value>;
};

/// Copies the rows [first, end) to vectors that exist.
template <class T, int Depth, class Vectors>
void unpack(const Rows<T, Depth>& rows, std::size_t first, std::size_t end, Vectors& vectors) {
  for (std::size_t i = first; i < end; ++i) {
    const auto row = rows[i];
    if constexpr (Depth == 1) {
      vectors[i] = typename Vectors::value_type(row.begin(), row.end());
    } else {
      vectors[i].resize(row.size());
      unpack(row, 0, row.size(), vectors[i]);
    }
  }
}

}  // namespace detail

/// A copy of vectors, or other ranges with a size, nested two or more deep.
template <ExecutionSpace Exec, detail::RangeOfRanges Nested>
auto make_ragged(const Exec& exec, const std::string& label, const Nested& rows) {
  using T = typename detail::RowElement<detail::RangeElement<detail::RangeElement<Nested>>>::type;
  constexpr int depth = detail::Nesting<T>::depth;
  const detail::RaggedBuilder<Exec> builder(exec, label, nullptr);
  using Packer = detail::VectorPacker<detail::ValueOf<T>, depth>;
  const std::size_t each = std::random_access_iterator<decltype(std::begin(rows))>
                               ? detail::vectors_in_task(exec)
                               : detail::most_in_ragged;
  std::vector<Packer> packers(detail::ceil_div(std::size(rows), each));
  detail::pack_all<false>(packers, rows, each);
  Packer all;
  for (Packer& packer : packers) {
    all.longest = std::max(all.longest, packer.longest);
    for (int level = 0; level <= depth; ++level)
      all.counts[level] += std::exchange(packer.counts[level], all.counts[level]);
  }

  detail::ContentsOf<T, typename Exec::device_type> contents;
  for (int level = 0; level < depth; ++level) {
    contents.levels[level].array = builder.offsets(all.counts[level]);
    all.offsets[level] = contents.levels[level].array.make_host_half();
    all.offsets[level][0] = 0;
  }
  contents.values = builder.template part<detail::ValueOf<T>>("values", all.counts[depth]);
  contents.levels.back().longest = all.longest;
  all.values = contents.values.make_host_half();
  for (Packer& packer : packers) packer = {packer.counts, all.offsets, all.values};
  detail::pack_all<true>(packers, rows, each);
  contents.for_each_array(
      [&](auto& array, detail::ArrayRole) { array.copy_to(detail::Side::device, exec); });
  detail::fence(exec, "theca::make_ragged");
  return detail::RaggedOn<T, Exec>(label, contents);
}

template <detail::RangeOfRanges Nested>
auto make_ragged(const std::string& label, const Nested& rows) {
  return make_ragged(Kokkos::DefaultExecutionSpace(), label, rows);
}

/// Syncs the host half, and gives a copy of it as nested vectors.
template <class T, KokkosDevice Device>
auto to_vectors(const detail::ExecOf<Device>& exec, const Ragged<T, Device>& ragged) {
  Ragged<T, Device>(ragged).sync_host(exec);
  const auto rows = ragged.view_host();
  typename detail::VectorsOf<detail::ValueOf<T>, Ragged<T, Device>::depth>::type vectors(
      rows.size());
  const std::size_t each = detail::vectors_in_task(exec);
  detail::run_host_tasks(detail::ceil_div(rows.size(), each), [&](std::size_t task) {
    detail::unpack(rows, task * each, std::min((task + 1) * each, rows.size()), vectors);
  });
  return vectors;
}

template <class T, KokkosDevice Device>
auto to_vectors(const Ragged<T, Device>& ragged) {
  return to_vectors(detail::ExecOf<Device>(), ragged);
}

}  // namespace theca
