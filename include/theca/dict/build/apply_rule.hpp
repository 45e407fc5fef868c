#pragma once
// Reduces each group of values to the one that a rule keeps.

#include <theca/core/bits.hpp>
#include <theca/core/builder.hpp>
#include <theca/core/dual_array.hpp>
#include <theca/core/error.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/span.hpp>
#include <theca/dict/build/group_keys.hpp>
#include <theca/dict/rules.hpp>

#include <cstddef>
#include <string>
#include <type_traits>

namespace theca::detail {

/// The first or the last value of each group.
template <class V>
struct GroupEnds {
  using value_type = V;
  const V* values;
  const std::size_t* offsets;
  bool last;

  KOKKOS_FUNCTION const V& operator()(std::size_t group) const {
    return values[last ? offsets[group + 1] - 1 : offsets[group]];
  }
};

/// Leaves each group's result in its first value. Aligned blocks of 32, 32^2, ... values that lie
/// within one group are combined first, so a long group is shared among threads, and the brackets
/// depend on the positions alone.
template <ExecutionSpace Exec, class K, class V, class Device, class Op>
void fold_groups(const Builder<Exec>& builder, const Grouped<K, V, Device>& grouped, const Op& op) {
  constexpr std::size_t fan = 32;
  V* const values = grouped.values.data();
  const std::size_t* const offsets = grouped.groups.offsets.data();
  const std::size_t groups = grouped.groups.size(), size = grouped.values.size();
  for (std::size_t block = fan; block <= size - groups + 1; block *= fan) {
    builder.for_each(
        "theca::map::combine_blocks", size / block, KOKKOS_LAMBDA(std::size_t b) {
          const std::size_t first = b * block;
          if (offsets[group_at(offsets, groups, first) + 1] < first + block) return;
          V sum = values[first];
          for (std::size_t k = 1; k < fan; ++k) sum = op(sum, values[first + k * (block / fan)]);
          values[first] = sum;
        });
  }
  builder.for_each(
      "theca::map::combine", groups, KOKKOS_LAMBDA(std::size_t group) {
        const std::size_t first = offsets[group], end = offsets[group + 1];
        const auto block_at = [&](std::size_t i) {
          std::size_t block = 1;
          while ((i & (block * fan - 1)) == 0 && i + block * fan <= end) block *= fan;
          return block;
        };
        if (first + 1 == end) return;
        V sum = values[first];
        for (std::size_t i = first + block_at(first); i < end;) {
          // Blocks of one size follow up to the start of a larger one, so their loads can overlap.
          const std::size_t block = block_at(i);
          const std::size_t stop = min_of((i | (block * fan - 1)) + 1, end & ~(block - 1));
          const auto count = static_cast<unsigned>((stop - i) >> countr_zero(block));
          for (unsigned k = 0; k < count; ++k) sum = op(sum, values[i + k * block]);
          i = stop;
        }
        values[first] = sum;
      });
}

/// A number key as text, after a space; nothing for a struct.
template <ExecutionSpace Exec, class K>
std::string describe_key(const Exec& exec, const K* on_device) {
  if constexpr (NumberKey<K>) {
    K key{};
    copy_bytes<Kokkos::HostSpace, typename Exec::memory_space>(exec, &key, on_device, sizeof(K));
    fence(exec, "theca::read_key");
    if constexpr (std::is_enum_v<K>)
      return text(' ', +static_cast<std::underlying_type_t<K>>(key));
    else if constexpr (std::is_floating_point_v<K>)
      return ' ' + number_text(key);
    else
      return text(' ', +key);
  } else {
    return {};
  }
}

template <ExecutionSpace Exec, class K>
void refuse_repeat(const Builder<Exec>& builder, const std::string& label, Span<const K> keys,
                   const GroupKeys<K>& key_of, std::size_t groups) {
  const std::size_t group = builder.first_where(
      "theca::map::find_repeat", groups,
      KOKKOS_LAMBDA(std::size_t g) { return key_of.offsets[g + 1] - key_of.offsets[g] > 1; });
  std::size_t found[2] = {};
  for (std::size_t k = 0, from = 0; k < 2; from = found[k++] + 1) {
    found[k] = builder.first_where(
        "theca::map::find_repeat", keys.size(),
        KOKKOS_LAMBDA(std::size_t i) { return i >= from && same_key(keys[i], key_of(group)); });
  }
  fail("the key", describe_key(builder.exec, &keys[found[0]]), " of \"", label,
       "\" is repeated, at positions ", found[0], " and ", found[1], "; ", keys.size(),
       " keys hold ", groups, " different ones. Name a rule, such as theca::keep_first or ",
       "theca::keep_last, or keep all the values with group_by_key.");
}

template <ExecutionSpace Exec, class K, class V, class Device, MapRule Rule>
GroupEnds<V> apply_rule(const Builder<Exec>& builder, const std::string& label,
                        const Grouped<K, V, Device>& grouped, [[maybe_unused]] const Rule& rule) {
  const Span<const K> keys(grouped.input, grouped.values.size());
  if constexpr (std::same_as<Rule, UniqueKeys>) {
    if (grouped.groups.size() < keys.size())
      refuse_repeat(builder, label, keys, grouped.keys(), grouped.groups.size());
  } else if constexpr (is_combine<Rule>) {
    fold_groups(builder, grouped, rule.op);
  }
  return {grouped.values.data(), grouped.groups.offsets.data(), std::same_as<Rule, KeepLast>};
}

}  // namespace theca::detail
