#pragma once
// A container's keys and values as arrays.

#include <theca/core/builder.hpp>
#include <theca/core/dual_array.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/scan.hpp>
#include <theca/dict/dict.hpp>
#include <theca/dict/enumerable.hpp>
#include <theca/dict/kinds.hpp>

#include <cstddef>
#include <type_traits>

namespace theca {
namespace detail {

template <class View>
struct KeyAt {
  View view;
  KOKKOS_FUNCTION typename View::key_type operator()(std::size_t slot) const {
    return view.key_at(slot);
  }
};

template <class View>
struct ValueAt {
  View view;
  KOKKOS_FUNCTION decltype(auto) operator()(std::size_t slot) const { return view.value_at(slot); }
};

/// Numbers the occupied slots of a view, so that arrays can be made of their contents.
template <ExecutionSpace Exec, class View>
class SlotListing {
 public:
  template <class T>
  using Array = typename Builder<Exec>::template Array<T>;

  SlotListing(const Exec& exec, const View& view)
      : builder_{exec}, view_(view), numbers_(exec, "theca::listing", view.slots() + 1) {
    size_ = scan(exec, view.slots(), IsOccupied<View>{view}, numbers_.data());
  }

  const Builder<Exec>& builder() const { return builder_; }
  auto keys() const { return collect<typename View::key_type>("theca::keys", KeyAt<View>{view_}); }
  auto values() const {
    using Value = std::remove_cvref_t<decltype(view_.value_at(0))>;
    return collect<Value>("theca::values", ValueAt<View>{view_});
  }

  template <class T, class Read>
  Array<T> collect(const char* label, const Read& read) const {
    Array<T> array(builder_.exec, label, size_);
    T* const to = array.data();
    const std::size_t* const numbers = numbers_.data();
    builder_.for_each(
        "theca::list", view_.slots(), KOKKOS_LAMBDA(std::size_t slot) {
          if (numbers[slot + 1] != numbers[slot]) to[numbers[slot]] = read(slot);
        });
    return array;
  }

 private:
  Builder<Exec> builder_;
  View view_;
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
void place_keys(const Exec& exec, const RowNumbers& numbers, K* keys) {
  Builder<Exec>{exec}.for_each(
      "theca::list", numbers.slots(), KOKKOS_LAMBDA(std::size_t slot) {
        if (numbers.occupied(slot)) keys[numbers.value_at(slot)] = numbers.key_at(slot);
      });
}

}  // namespace detail

/// A new View of the keys, in the order in which the container's views enumerate them.
template <Keyed C>
auto keys_of(const typename C::execution_space& exec, const C& container) {
  return detail::list_entries(exec, container).keys().view();
}

/// A new View of a Dict's keys, in the order of its `rows()`.
template <class K, class V, KokkosDevice Device>
auto keys_of(const typename Device::execution_space& exec, const Dict<K, V, Device>& dict) {
  const detail::DualArray<K, typename Device::device_type> keys(exec, "theca::keys", dict.size());
  detail::place_keys(exec, dict.row_numbers(), keys.data());
  return keys.view();
}

template <Keyed C>
auto keys_of(const C& container) {
  return theca::keys_of(typename C::execution_space(), container);
}

/// A new View of the values, in the order of `keys_of`.
template <AnyMap M>
auto values_of(const typename M::execution_space& exec, const M& map) {
  return detail::list_entries(exec, map).values().view();
}

template <AnyMap M>
auto values_of(const M& map) {
  return theca::values_of(typename M::execution_space(), map);
}

}  // namespace theca
