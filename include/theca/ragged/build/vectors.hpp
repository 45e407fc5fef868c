#pragma once
// From nested std::vectors to a Ragged, and back.

#include <theca/core/dual_array.hpp>
#include <theca/core/dual_container.hpp>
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

  template <int Level, class Vector>
  void pack(const Vector& vector) {
    if constexpr (Level == Depth) {
      if (values)
        std::uninitialized_copy(std::begin(vector), std::end(vector), values + counts[Depth]);
      counts[Depth] += std::size(vector);
      longest = std::max<std::size_t>(longest, std::size(vector));
    } else {
      for (const auto& row : vector) {
        pack<Level + 1>(row);
        ++counts[Level];
        if (offsets[Level]) offsets[Level][counts[Level]] = counts[Level + 1];
      }
    }
  }
};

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
  detail::VectorPacker<detail::ValueOf<T>, depth> counter, packer;
  counter.template pack<0>(rows);

  detail::ContentsOf<T, typename Exec::device_type> contents;
  for (int level = 0; level < depth; ++level) {
    contents.levels[level].array = builder.offsets(counter.counts[level]);
    packer.offsets[level] = contents.levels[level].array.make_host_half();
    packer.offsets[level][0] = 0;
  }
  contents.values = builder.template part<detail::ValueOf<T>>("values", counter.counts[depth]);
  contents.levels.back().longest = counter.longest;
  packer.values = contents.values.make_host_half();
  packer.template pack<0>(rows);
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
  return detail::unpack(ragged.view_host());
}

template <class T, KokkosDevice Device>
auto to_vectors(const Ragged<T, Device>& ragged) {
  return to_vectors(detail::ExecOf<Device>(), ragged);
}

}  // namespace theca
