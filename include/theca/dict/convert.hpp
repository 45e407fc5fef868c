#pragma once
// Copies between the bulk-built containers and the concurrent ones.

#include <theca/core/builder.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/span.hpp>
#include <theca/dict/concurrent_dict.hpp>
#include <theca/dict/concurrent_map.hpp>
#include <theca/dict/entries.hpp>
#include <theca/dict/limits.hpp>
#include <theca/dict/make_dict.hpp>
#include <theca/dict/make_map.hpp>

#include <cstddef>
#include <cstdint>
#include <string>

namespace theca {

/// A Map with the entries of a ConcurrentMap, once the work on `exec` is done.
template <class K, class V, KokkosDevice Device>
Map<K, V, typename Device::device_type> make_map(const typename Device::execution_space& exec,
                                                 const std::string& label,
                                                 const ConcurrentMap<K, V, Device>& source) {
  const auto listing = detail::list_entries(exec, source);
  const auto keys = listing.key_array();
  const auto values = listing.value_array();
  listing.copy_to(keys.data(), values.data());
  return detail::build_map(listing.builder(), label, Span<const K>(keys.data(), keys.size()),
                           detail::ValuesAt<V>{values.data()}, unique_keys);
}

template <class K, class V, KokkosDevice Device>
auto make_map(const std::string& label, const ConcurrentMap<K, V, Device>& source) {
  return make_map(typename Device::execution_space(), label, source);
}

/// A Dict with the rows of a ConcurrentDict, once the work on `exec` is done.
template <class K, class V, KokkosDevice Device>
Dict<K, V, typename Device::device_type> make_dict(const typename Device::execution_space& exec,
                                                   const std::string& label,
                                                   const ConcurrentDict<K, V, Device>& source) {
  const auto listing = detail::list_entries(exec, source);
  const auto keys = listing.key_array();
  const auto rows = listing.value_array();
  listing.copy_to(keys.data(), rows.data());
  return detail::build_dict<V>(listing.builder(), label, Span<const K>(keys.data(), keys.size()),
                               detail::ValuesAt<Span<const V>>{rows.data()}, unique_keys);
}

template <class K, class V, KokkosDevice Device>
auto make_dict(const std::string& label, const ConcurrentDict<K, V, Device>& source) {
  return make_dict(typename Device::execution_space(), label, source);
}

/// A ConcurrentMap with the entries of a Map, and room for `more_keys` besides.
template <class K, class V, KokkosDevice Device>
ConcurrentMap<K, V, Device> make_concurrent(const typename Device::execution_space& exec,
                                            const std::string& label,
                                            const Map<K, V, Device>& source,
                                            std::size_t more_keys) {
  const std::size_t keys = detail::room_for(source.size(), more_keys);
  const std::uint64_t seed = detail::Internals::contents(source).seed;
  ConcurrentMap<K, V, Device> map(label, {{exec, label, keys, 0, seed}});
  detail::copy_entries(exec, source.view_device(), map.modify_device());
  return map;
}

template <class K, class V, KokkosDevice Device>
auto make_concurrent(const std::string& label, const Map<K, V, Device>& source,
                     std::size_t more_keys) {
  return make_concurrent(typename Device::execution_space(), label, source, more_keys);
}

/// A ConcurrentDict with the rows of a Dict, and room for `more_keys` rows of `more_values` values
/// besides.
template <class K, class V, KokkosDevice Device>
ConcurrentDict<K, V, Device> make_concurrent(const typename Device::execution_space& exec,
                                             const std::string& label,
                                             const Dict<K, V, Device>& source,
                                             std::size_t more_keys, std::size_t more_values) {
  const std::size_t keys = detail::room_for(source.size(), more_keys);
  const std::size_t values = detail::room_for(source.value_count(), more_values);
  const std::uint64_t seed = detail::Internals::contents(source.index({})).seed;
  ConcurrentDict<K, V, Device> dict(label, {exec, label, keys, values, seed});
  detail::copy_entries(exec, source.view_device(), dict.modify_device());
  return dict;
}

template <class K, class V, KokkosDevice Device>
auto make_concurrent(const std::string& label, const Dict<K, V, Device>& source,
                     std::size_t more_keys, std::size_t more_values) {
  return make_concurrent(typename Device::execution_space(), label, source, more_keys, more_values);
}

}  // namespace theca
