#include <theca/core/error.hpp>
#include <theca/core/finalize.hpp>
#include <theca/core/pool.hpp>

#include <atomic>
#include <charconv>
#include <cstdlib>
#include <optional>
#include <string_view>

namespace theca {
namespace {

/// Keeps the search for an array short.
constexpr std::size_t most_arrays = 256;

std::size_t limit_from_environment() {
  const char* const given = std::getenv("THECA_POOL_BYTES");
  if (!given || *given == '\0') return std::size_t{64} << 20;
  const std::string_view digits(given);
  std::size_t bytes = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), bytes);
  if (error != std::errc() || *end != '\0')
    detail::fail("THECA_POOL_BYTES is \"", digits, "\". Give a number of bytes, or 0 for no pool.");
  return bytes;
}

struct Pool {
  std::atomic<std::size_t> limit = limit_from_environment();
  std::mutex mutex;
  detail::ArrayCache cache{detail::ArrayCache::Kind::shared_cache};
  std::optional<detail::AtFinalize> at_finalize;
};

// Never destroyed: Kokkos may be finalized after the static objects have gone.
Pool& pool() {
  static auto& only = *new Pool;
  return only;
}

}  // namespace

std::size_t pool_limit() { return pool().limit.load(std::memory_order_relaxed); }

void set_pool_limit(std::size_t bytes) {
  const std::scoped_lock lock(pool().mutex);
  pool().limit = bytes;
  pool().cache.shrink_to(bytes, most_arrays);
}

namespace detail {

PoolLock::PoolLock() : lock_(pool().mutex) {
  if (pool().at_finalize) return;
  require_kokkos();
  pool().at_finalize.emplace([] { set_pool_limit(0); });
}

PoolLock::~PoolLock() { pool().cache.shrink_to(pool_limit(), most_arrays); }

ArrayCache* PoolLock::operator->() const { return &pool().cache; }

}  // namespace detail
}  // namespace theca
