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

template <class T>
auto unpack(Span<T> row) {
  return std::vector<std::remove_const_t<T>>(row.begin(), row.end());
}

template <class T, int Depth>
auto unpack(const Rows<T, Depth>& rows) {
  std::vector<decltype(unpack(rows[0]))> result;
  result.reserve(rows.size());
  for (const auto row : rows) result.push_back(unpack(row));
  return result;
}

}  // namespace detail

/// A copy of vectors, or other ranges with a size, nested two or more deep.
template <ExecutionSpace Exec, detail::RangeOfRanges Nested>
auto make_ragged(const Exec& exec, const std::string& label, const Nested& rows) {
  using T = typename detail::RowElement<detail::RangeElement<detail::RangeElement<Nested>>>::type;
  constexpr int depth = detail::Nesting<T>::depth;
  const detail::RaggedBuilder<Exec> builder(exec, label, nullptr);
  using Packer = detail::VectorPacker<detail::ValueOf<T>, depth>;
  const bool is_shared =
      std::random_access_iterator<decltype(std::begin(rows))> && exec.concurrency() > 1;
  const std::size_t each = is_shared ? 4096 : detail::most_in_ragged;  // outermost rows in a task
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
  // On one thread: several that grow the heap at once take longer.
  return detail::unpack(ragged.view_host());
}

template <class T, KokkosDevice Device>
auto to_vectors(const Ragged<T, Device>& ragged) {
  return to_vectors(detail::ExecOf<Device>(), ragged);
}

}  // namespace theca
