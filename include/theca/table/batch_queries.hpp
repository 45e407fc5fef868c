#pragma once
// How a batch reads, orders and answers the caller's queries.

#include <theca/core/radix_sort.hpp>
#include <theca/table/sum.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>

namespace theca::detail {

/// Elements a fixed distance apart.
template <class T>
struct Strided {
  T* data;
  std::size_t stride;
  KOKKOS_FORCEINLINE_FUNCTION T& operator[](std::size_t i) const { return data[i * stride]; }
};

/// The 32-bit key by which a query is sorted, and from which its mixture can be read back.
///
/// Where mixtures have many queries each, the order is by mixture and then x, so that neighbours
/// can share sums. Otherwise it is by the mixture's length and then x, so that neighbours take
/// equally long and read the same points. The mixture then rides in the bits that are not sorted.
class QueryKey {
 public:
  QueryKey() = default;
  /// One more than the last mixture stands for an unknown one.
  QueryKey(std::uint32_t mixtures, bool by_mixture)
      : mixture_bits_(64 - countl_zero(mixtures | 1)), by_mixture_(by_mixture) {}

  BitRange sorted_bits() const {
    if (by_mixture_) return {mixture_bits_ <= 6 ? 8 : 0, 32};
    return {std::max(static_cast<int>(mixture_bits_), 8), 32};
  }

  KOKKOS_FUNCTION std::uint32_t encode(std::uint32_t mixture, std::uint32_t length,
                                       std::uint32_t quantile) const {
    if (by_mixture_) return mixture << (32 - mixture_bits_) | quantile >> mixture_bits_;
    const std::uint32_t length_class = clamped_log2(length);
    return (length_class << 29 | quantile >> 3) >> mixture_bits_ << mixture_bits_ | mixture;
  }

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t mixture(std::uint32_t key) const {
    return by_mixture_ ? key >> (32 - mixture_bits_) : key & ((1U << mixture_bits_) - 1);
  }

 private:
  /// 0 for up to 3 terms, and one more for each doubling, up to 7.
  KOKKOS_FUNCTION static std::uint32_t clamped_log2(std::uint32_t length) {
    return length >= 256 ? 7 : 64 - countl_zero(length / 4);
  }

  std::uint32_t mixture_bits_ = 1;
  bool by_mixture_ = false;
};

/// The caller's queries in sorted order, or in their own if there is no `order`.
template <TableNumber T, std::integral Id>
struct BatchQueries {
  Strided<const Id> ids;
  Strided<const T> xs;
  Strided<T> rows;
  std::size_t first;  ///< the number in the whole batch of the first query here
  std::uint32_t mixture_count;
  FaultRecorder faults;
  const std::uint32_t *keys = nullptr, *order = nullptr;
  QueryKey key{};

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t mixture(std::uint32_t i) const {
    if (order) return key.mixture(keys[i]);
    const auto id = static_cast<std::int64_t>(ids[i]);
    return check_mixture(id, mixture_count, first + i, faults) ? id : mixture_count;
  }
  KOKKOS_FORCEINLINE_FUNCTION T x(std::uint32_t i) const { return xs[order ? order[i] : i]; }
  KOKKOS_FORCEINLINE_FUNCTION T* row(std::uint32_t i) const { return &rows[order ? order[i] : i]; }
};

template <ExecutionSpace Exec, class T, int Channels, class Id>
void write_keys(const Exec& exec, const MixtureArrays<T, Channels>& mixtures,
                const BatchQueries<T, Id>& queries, std::uint32_t count,
                Pairs<std::uint32_t, std::uint32_t> pairs) {
  Kokkos::parallel_for(
      "theca::batch::keys", Kokkos::RangePolicy<Exec>(exec, 0, count),
      KOKKOS_LAMBDA(std::uint32_t i) {
        const IndexShape<T>& shape = mixtures.tables.shape;
        const std::uint32_t quantile =
            shape.quantile(mixtures.tables.index, shape.clamp(queries.x(i)));
        const std::uint32_t m = queries.mixture(i);
        const std::uint32_t length =
            m < mixtures.count ? mixtures.first_term(m + 1) - mixtures.first_term(m) : 0;
        pairs.keys[i] = queries.key.encode(m, length, quantile);
        pairs.values[i] = i;
      });
}

/// Copies rows to results whose channels are `channel_stride` apart.
template <int Channels, ExecutionSpace Exec, class T>
void spread_rows(const Exec& exec, const T* rows, std::uint32_t count, Strided<T> results,
                 std::size_t channel_stride) {
  Kokkos::parallel_for(
      "theca::batch::spread", Kokkos::RangePolicy<Exec>(exec, 0, count),
      KOKKOS_LAMBDA(std::size_t i) {
        for (int c = 0; c < Channels; ++c)
          (&results[i])[c * channel_stride] = rows[i * Channels + c];
      });
}

}  // namespace theca::detail
