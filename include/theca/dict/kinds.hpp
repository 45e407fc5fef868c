#pragma once
// The kinds of container that have keys.

namespace theca {

/// A Map, ConcurrentMap, Dict or ConcurrentDict.
template <class C>
concept Keyed = requires(const C& container, const typename C::key_type& key) {
  container.view_device().contains(key);
};

/// A Map or ConcurrentMap.
template <class C>
concept AnyMap = Keyed<C> && requires { typename C::mapped_type; };

/// A Dict or ConcurrentDict.
template <class C>
concept AnyDict = Keyed<C> && !AnyMap<C>;

}  // namespace theca
