#pragma once

#include <theca/core/kokkos.hpp>
#include <theca/dict/backoff.hpp>
#include <theca/dict/memory_access.hpp>

#include <cstdint>

namespace theca::detail {

/// Lets one thread at a time write some words. Readers take no turns: they read again if a writer
/// came between. It starts as zero.
///
///     lock.write([&] { value = next; });
///     lock.read([&] { copy = room.load(); });
class VersionLock {
 public:
  template <class F>
  KOKKOS_FORCEINLINE_FUNCTION void write(const F& change) {
    repeat_until([&] {
      const std::uint64_t seen = load_live(version_);
      if (seen % 2 != 0 || change_live(version_, seen, seen + 1) != seen) {
        Backoff::lost();
        return false;
      }
      acquire_writes();
      release_writes();  // whoever sees the change then sees the odd version
      const auto unlock = [&] { publish(version_, seen + 2); };
      unlock_if_thrown(change, unlock);
      unlock();
      return true;
    });
    Backoff::won(this);
  }

  /// `copy` reads with `load_live`. Its last call has seen no writer's work in part.
  template <class F>
  KOKKOS_FORCEINLINE_FUNCTION void read(const F& copy) const {
    repeat_until([&] {
      const std::uint64_t seen = load_live(version_);
      if (seen % 2 != 0) return false;
      acquire_writes();
      copy();
      acquire_writes();
      return load_live(version_) == seen;
    });
  }

 private:
  std::uint64_t version_;  // odd during a write
};

}  // namespace theca::detail
