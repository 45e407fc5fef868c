#pragma once
// Bulk lookups.

#include <theca/core/builder.hpp>
#include <theca/core/input.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/span.hpp>
#include <theca/dict/gather_rows.hpp>
#include <theca/dict/kinds.hpp>
#include <theca/dict/limits.hpp>
#include <theca/dict/packed_table.hpp>

#include <concepts>
#include <cstddef>
#include <type_traits>

namespace theca {
namespace detail {

template <class A, class C>
concept KeysFor = InputArray<A> && std::same_as<InputElement<A>, typename C::key_type>;

template <class A, class C>
concept OutputFor = RankOneView<A> && Reaches<typename C::execution_space, A> &&
                    !std::is_const_v<typename A::value_type>;

/// A CPU waits for few loads at once. So it asks early for the buckets of a table that is too large
/// for its cache, and earlier still for the directory that leads to them, if that is too.
template <class View, class K>
KOKKOS_FORCEINLINE_FUNCTION void fetch_ahead(const View& view, std::size_t slots, Span<K> keys,
                                             std::size_t i) {
  constexpr std::size_t ahead = 16, cached_slots = 100'000, cached_directory_slots = 10'000'000;
  if (THECA_GPU_PASS || slots <= cached_slots || i + 2 * ahead >= keys.size()) return;
  view.prefetch(keys[i + ahead]);
  if constexpr (requires { view.prefetch(keys[i], DirectoryOnly()); })
    if (slots > cached_directory_slots) view.prefetch(keys[i + 2 * ahead], DirectoryOnly());
}

/// Queues `answer(view, i, keys[i])` for each key.
template <ExecutionSpace Exec, class C, class Keys, class Answer>
void look_up_all(const Builder<Exec>& builder, const C& container, const Keys& keys,
                 const Answer& answer) {
  const auto input = input_of(builder, keys);
  const auto wanted = input.span();
  const typename C::const_view_type view = container.view_device();
  const std::size_t slots = host_accessible<Exec> ? view.slots() : 0;
  builder.for_each_light(
      "theca::find", wanted.size(), KOKKOS_LAMBDA(std::size_t i) {
        fetch_ahead(view, slots, wanted, i);
        answer(view, i, wanted[i]);
      });
}

}  // namespace detail

/// Queues `values(i) = the value of keys[i]`, or `absent` if there is none.
template <AnyMap M, detail::KeysFor<M> Keys, detail::OutputFor<M> Values>
void find(const typename M::execution_space& exec, const M& map, const Keys& keys,
          const Values& values, const typename M::mapped_type& absent) {
  detail::check_lengths(map.label(), keys.size(), values.size(), "places for values");
  detail::look_up_all(
      detail::Builder<typename M::execution_space>{exec}, map, keys,
      KOKKOS_LAMBDA(const typename M::const_view_type& view, std::size_t i,
                    const typename M::key_type& key) { values(i) = view.value_or(key, absent); });
}

template <AnyMap M, detail::KeysFor<M> Keys, detail::OutputFor<M> Values>
void find(const M& map, const Keys& keys, const Values& values,
          const typename M::mapped_type& absent) {
  theca::find(typename M::execution_space(), map, keys, values, absent);
}

/// A Ragged with a copy of the row of each of `keys`, empty where there is none.
template <AnyDict D, detail::KeysFor<D> Keys>
detail::RaggedOn<typename D::value_type, typename D::execution_space> find(
    const typename D::execution_space& exec, const D& dict, const Keys& keys,
    Workspace* workspace = nullptr) {
  using V = typename D::value_type;
  const detail::Builder<typename D::execution_space> builder{exec, workspace};
  const auto array = builder.template temporary<Span<const V>>("theca::find::rows", keys.size());
  Span<const V>* const rows = array.data();
  detail::look_up_all(
      builder, dict, keys,
      KOKKOS_LAMBDA(const typename D::const_view_type& view, std::size_t i,
                    const typename D::key_type& key) { rows[i] = view[key]; });
  return detail::gather_rows<V>(builder, dict.label(), array);
}

template <AnyDict D, detail::KeysFor<D> Keys>
auto find(const D& dict, const Keys& keys, Workspace* workspace = nullptr) {
  return theca::find(typename D::execution_space(), dict, keys, workspace);
}

/// Queues `found(i) = whether keys[i] is there`.
template <Keyed C, detail::KeysFor<C> Keys, detail::OutputFor<C> Flags>
void contains(const typename C::execution_space& exec, const C& container, const Keys& keys,
              const Flags& found) {
  detail::check_lengths(container.label(), keys.size(), found.size(), "places for answers");
  detail::look_up_all(
      detail::Builder<typename C::execution_space>{exec}, container, keys,
      KOKKOS_LAMBDA(const typename C::const_view_type& view, std::size_t i,
                    const typename C::key_type& key) { found(i) = view.contains(key); });
}

template <Keyed C, detail::KeysFor<C> Keys, detail::OutputFor<C> Flags>
void contains(const C& container, const Keys& keys, const Flags& found) {
  theca::contains(typename C::execution_space(), container, keys, found);
}

}  // namespace theca
