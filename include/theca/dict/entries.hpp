#pragma once
// A container's keys and values as arrays.

#include <theca/core/bits.hpp>
#include <theca/core/builder.hpp>
#include <theca/core/dual_array.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/mailbox.hpp>
#include <theca/core/scan.hpp>
#include <theca/dict/dict.hpp>
#include <theca/dict/kinds.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace theca {
namespace detail {

/// Counts the occupied slots in a chunk of a view's slots, and keeps a bit for each.
template <class View, class Bits>
struct MarkOccupied {
  View view;
  Bits* occupied;

  KOKKOS_FUNCTION std::size_t operator()(std::size_t chunk) const {
    const std::size_t first = chunk * bits_in<Bits>;
    Bits bits = 0;
    const auto count =
        static_cast<unsigned>(min_of<std::size_t>(bits_in<Bits>, view.slots() - first));
    for (unsigned k = 0; k < count; ++k) bits |= Bits{view.occupied(first + k)} << k;
    return popcount(occupied[chunk] = bits);
  }
};

/// Numbers the occupied slots of a view, so that arrays can be made of their contents.
template <ExecutionSpace Exec, class View>
class SlotListing {
  using Bits = std::conditional_t<host_accessible<Exec>, std::uint64_t, std::uint8_t>;

 public:
  template <class T>
  using Array = typename Builder<Exec>::template Array<T>;
  using Key = typename View::key_type;
  using Value = std::remove_cvref_t<decltype(std::declval<View>().value_at(0))>;

  SlotListing(const Exec& exec, const View& view) : builder_{exec}, view_(view) {
    const std::size_t chunks = ceil_div(view.slots(), bits_in<Bits>);
    occupied_ = builder_.template temporary<Bits>("theca::listing::occupied", chunks);
    numbers_ = builder_.template temporary<std::size_t>("theca::listing::starts", chunks + 1);
    Mailbox total;
    queue_scan(exec, chunks, MarkOccupied<View, Bits>{view, occupied_.data()}, numbers_.data(),
               total.for_kernels(), nullptr, is_light() ? Cost::nanoseconds : Cost::unknown);
    size_ = *total.wait(exec);
  }

  const Builder<Exec>& builder() const { return builder_; }
  /// Arrays for `copy_to` to fill.
  Array<Key> key_array() const { return builder_.template array<Key>("theca::keys", size_); }
  Array<Value> value_array() const {
    return builder_.template array<Value>("theca::values", size_);
  }

  /// Queues a copy of the entries. Either address may be null.
  void copy_to(Key* keys, Value* values) const {
    const View view = view_;
    const std::size_t* const numbers = numbers_.data();
    const Bits* const occupied = occupied_.data();
    // A GPU wants a thread for each slot, and a CPU no branch for each.
    constexpr unsigned chunk = bits_in<Bits>, share = host_accessible<Exec> ? chunk : 1;
    const std::size_t threads = occupied_.size() * chunk / share;
    const auto copy = KOKKOS_LAMBDA(std::size_t thread) {
      const std::size_t first = thread * share;
      const std::uint64_t all = occupied[first / chunk], from_own = all >> first % chunk;
      std::size_t next = numbers[first / chunk + 1] - popcount(from_own);
      for (auto left = share == 1 ? from_own & 1 : from_own; left != 0; left &= left - 1, ++next) {
        if (keys) keys[next] = view.key_at(first + countr_zero(left));
        if (values) values[next] = view.value_at(first + countr_zero(left));
      }
    };
    if (is_light())
      builder_.for_each_light("theca::list", threads, copy);
    else
      builder_.for_each("theca::list", threads, copy);
  }

 private:
  bool is_light() const { return view_.slots() <= longest_light_loop; }

  Builder<Exec> builder_;
  View view_;
  Array<Bits> occupied_;
  Array<std::size_t> numbers_;
  std::size_t size_ = 0;
};

template <Keyed C>
SlotListing<typename C::execution_space, typename C::const_view_type> list_entries(
    const typename C::execution_space& exec, const C& container) {
  if constexpr (requires { container.overflowed(); }) fence(exec, "theca::wait_for_inserts");
  return {exec, container.view_device()};
}

template <ExecutionSpace Exec, class RowNumbers, class K>
void place_keys(const Builder<Exec>& builder, const RowNumbers& numbers, K* keys) {
  builder.for_each_light(
      "theca::list", numbers.slots(), KOKKOS_LAMBDA(std::size_t slot) {
        if (numbers.occupied(slot)) keys[numbers.value_at(slot)] = numbers.key_at(slot);
      });
}

/// The array as a View, once it has been filled.
template <ExecutionSpace Exec, class Array>
auto finished_view(const Exec& exec, const Array& array) {
  fence(exec, "theca::listed");
  return array.view();
}

}  // namespace detail

/// A new View of the keys, in the order in which the container's views enumerate them.
template <Keyed C>
auto keys_of(const typename C::execution_space& exec, const C& container) {
  const auto listing = detail::list_entries(exec, container);
  const auto keys = listing.key_array();
  listing.copy_to(keys.data(), nullptr);
  return detail::finished_view(exec, keys);
}

/// A new View of a Dict's keys, in the order of its `rows()`.
template <class K, class V, KokkosDevice Device>
auto keys_of(const typename Device::execution_space& exec, const Dict<K, V, Device>& dict) {
  const detail::Builder<typename Device::execution_space> builder{exec};
  const auto keys = builder.template array<K>("theca::keys", dict.size());
  detail::place_keys(builder, dict.row_numbers(), keys.data());
  return detail::finished_view(exec, keys);
}

template <Keyed C>
auto keys_of(const C& container) {
  return theca::keys_of(typename C::execution_space(), container);
}

/// A new View of the values, in the order of `keys_of`.
template <AnyMap M>
auto values_of(const typename M::execution_space& exec, const M& map) {
  const auto listing = detail::list_entries(exec, map);
  const auto values = listing.value_array();
  listing.copy_to(nullptr, values.data());
  return detail::finished_view(exec, values);
}

template <AnyMap M>
auto values_of(const M& map) {
  return theca::values_of(typename M::execution_space(), map);
}

}  // namespace theca
