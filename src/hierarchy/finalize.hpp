#pragma once

#include <functional>
#include <list>

namespace theca::detail {

/// Calls a function when Kokkos is finalized, unless it is destroyed first. Whatever holds a View
/// has one, since no View may be freed later.
class AtFinalize {
 public:
  explicit AtFinalize(std::function<void()> release);
  AtFinalize(const AtFinalize&) = delete;
  AtFinalize& operator=(const AtFinalize&) = delete;
  ~AtFinalize();

 private:
  static void release_all();

  std::function<void()> release_;  // empty once called
  std::list<AtFinalize*>::iterator place_;
};

/// Throws unless Kokkos is initialized and not yet finalized.
void require_kokkos();

}  // namespace theca::detail
