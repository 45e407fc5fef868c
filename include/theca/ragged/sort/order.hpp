#pragma once
// What a row sort moves and how it compares. An "items" type loads and stores the Item of an
// element, and orders two of them.

#include <theca/core/bits.hpp>
#include <theca/core/builder.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/ragged/relation.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <type_traits>
#include <utility>

namespace theca::detail {

/// Keys as they are, under the caller's comparison. NaNs go last, whatever that says of them.
template <class Key, class Compare>
struct Order {
  using Code = Key;
  /// Whether the order is total, and equal codes are the same in every bit.
  static constexpr bool is_numeric = false;
  Compare compare;

  KOKKOS_FUNCTION static Code encode(const Key& key) { return key; }
  KOKKOS_FUNCTION static Key decode(const Code& code) { return code; }
  KOKKOS_FUNCTION bool less(const Code& a, const Code& b) const {
    if constexpr (std::floating_point<Key>)
      return !std::isnan(a) && (std::isnan(b) || compare(a, b));
    else
      return compare(a, b);
  }
};

template <class Key>
concept SortsAsNumber = (std::integral<Key> && sizeof(Key) <= 8) || std::same_as<Key, float> ||
                        std::same_as<Key, double>;

template <class Compare, class Key>
concept GoesUp = std::same_as<Compare, Less> || std::same_as<Compare, std::less<>> ||
                 std::same_as<Compare, std::less<Key>>;
template <class Compare, class Key>
concept GoesDown = std::same_as<Compare, Greater> || std::same_as<Compare, std::greater<>> ||
                   std::same_as<Compare, std::greater<Key>>;

/// Numbers going up or down, as unsigned integers going up. NaNs go last.
template <SortsAsNumber Key, class Compare>
  requires GoesUp<Compare, Key> || GoesDown<Compare, Key>
struct Order<Key, Compare> {
  using Code = std::conditional_t<sizeof(Key) <= 4, std::uint32_t, std::uint64_t>;
  static constexpr bool is_numeric = true;
  Compare compare;

  KOKKOS_FUNCTION static Code encode(Key key) {
    if constexpr (std::floating_point<Key>) {
      const auto bits = bit_cast<Code>(key);
      return (bits ^ (bits & top ? ~Code{0} : top) ^ reversal) - nan_codes;
    } else {
      return static_cast<Code>(key) ^ (std::is_signed_v<Key> ? top : 0) ^ reversal;
    }
  }
  KOKKOS_FUNCTION static Key decode(Code code) {
    if constexpr (std::floating_point<Key>) {
      const Code rising = (code + nan_codes) ^ reversal;
      return bit_cast<Key>(rising ^ (rising & top ? top : ~Code{0}));
    } else {
      return static_cast<Key>(code ^ (std::is_signed_v<Key> ? top : 0) ^ reversal);
    }
  }
  KOKKOS_FUNCTION bool less(Code a, Code b) const { return a < b; }

 private:
  static constexpr Code top = Code{1} << (8 * sizeof(Code) - 1);
  static constexpr Code reversal = GoesUp<Compare, Key> ? 0 : ~Code{0};
  /// The NaNs of one sign would come first. Taking their number off wraps them around to the end.
  static constexpr Code nan_codes =
      std::floating_point<Key> ? (Code{1} << (std::numeric_limits<Key>::digits - 1)) - 1 : 0;
};

/// An array being sorted, and the spare one that long rows go back and forth to.
template <class T>
struct SortedArray {
  T* home;
  T* spare = nullptr;

  KOKKOS_FUNCTION T& at(std::size_t element, bool in_spare) const {
    return (in_spare ? spare : home)[element];
  }

  /// Gives the owner of the spare array.
  template <ExecutionSpace Exec>
  auto add_spare(const Builder<Exec>& builder, std::size_t size) {
    auto array = builder.template temporary<T>("theca::sort_rows::spare_array", size);
    spare = array.data();
    return array;
  }
};

/// The keys alone.
template <class Key, class Compare>
struct KeyItems {
  using Code = typename Order<Key, Compare>::Code;
  using Item = Code;
  static constexpr bool is_numeric = Order<Key, Compare>::is_numeric;
  SortedArray<Key> keys;
  Order<Key, Compare> order;

  KOKKOS_FUNCTION Item load(std::size_t element, bool from_spare = false) const {
    return order.encode(keys.at(element, from_spare));
  }
  KOKKOS_FUNCTION void store(std::size_t element, const Item& item, bool to_spare = false) const {
    keys.at(element, to_spare) = order.decode(item);
  }
  KOKKOS_FUNCTION static Code code_of(const Item& item) { return item; }
  KOKKOS_FUNCTION bool less(const Item& a, const Item& b) const { return order.less(a, b); }

  template <ExecutionSpace Exec>
  auto add_spare(const Builder<Exec>& builder, std::size_t size) {
    return keys.add_spare(builder, size);
  }
};

/// Keys, each with a value from another array.
template <class Key, class Value, class Compare>
struct PairItems {
  using Code = typename Order<Key, Compare>::Code;
  /// A pair of words moves in one instruction.
  struct alignas(std::max({sizeof(Code) == 4 && sizeof(Value) == 4 ? std::size_t{8} : 1,
                           alignof(Code), alignof(Value)})) Item {
    Code code;
    Value value;
  };
  static constexpr bool is_numeric = Order<Key, Compare>::is_numeric;
  KeyItems<Key, Compare> keys;
  SortedArray<Value> values;

  KOKKOS_FUNCTION Item load(std::size_t element, bool from_spare = false) const {
    return {keys.load(element, from_spare), values.at(element, from_spare)};
  }
  KOKKOS_FUNCTION void store(std::size_t element, const Item& item, bool to_spare = false) const {
    keys.store(element, item.code, to_spare);
    values.at(element, to_spare) = item.value;
  }
  KOKKOS_FUNCTION static Code code_of(const Item& item) { return item.code; }
  KOKKOS_FUNCTION bool less(const Item& a, const Item& b) const {
    return keys.less(a.code, b.code);
  }

  template <ExecutionSpace Exec>
  auto add_spare(const Builder<Exec>& builder, std::size_t size) {
    return std::pair(keys.add_spare(builder, size), values.add_spare(builder, size));
  }
};

/// Orders the numbers of elements as their keys are ordered.
template <class Key, class Compare>
struct ByKeyAt {
  KeyItems<Key, Compare> keys;
  KOKKOS_FUNCTION bool operator()(std::size_t a, std::size_t b) const {
    return keys.less(keys.load(a), keys.load(b));
  }
};

/// Whether the items are small and plain enough to be sorted in registers.
template <class Items>
concept SortsDirectly =
    sizeof(typename Items::Item) <= 16 && std::semiregular<typename Items::Item>;

/// Whether the items are unsigned integers in their own order, so that no sort can be unstable.
template <class Items>
concept PlainCodes = Items::is_numeric && std::unsigned_integral<typename Items::Item>;

}  // namespace theca::detail
