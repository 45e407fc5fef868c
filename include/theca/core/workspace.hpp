#pragma once

#include <theca/core/array_cache.hpp>
#include <theca/core/kokkos.hpp>

#include <cstddef>

namespace theca {
namespace detail {

template <ExecutionSpace Exec>
struct Builder;

}  // namespace detail

/// Memory that builds reuse, so that building again allocates nothing. It keeps their temporary
/// arrays, and takes back those of a result once the result and its views have gone, up to the
/// 1,024 arrays used last. One host thread uses it at a time.
///
///     theca::Workspace workspace;
///     for (int step = 0; step < steps; ++step) {
///       const auto cells = theca::group_by_key("cells", cell_of, particles, &workspace);
///       ...
///     }
class Workspace {
 public:
  /// The bytes that it keeps, those of living results included.
  std::size_t bytes() const { return cache_.bytes(); }
  /// Lets go of them. Results stay valid.
  void clear() { cache_.shrink_to(0, 0); }

 private:
  template <ExecutionSpace Exec>
  friend struct detail::Builder;

  detail::ArrayCache cache_{detail::ArrayCache::Kind::private_cache};
};

}  // namespace theca
