#pragma once
// What builds read. A `Source` gives records as `source(i)`, and `Values` gives values as
// `values(i)`.

#include <theca/core/kokkos.hpp>

#include <cstddef>

namespace theca::detail {

template <class Word>
struct alignas(2 * sizeof(Word)) Record {
  Word code, payload;
};

template <class V>
struct ValuesAt {
  using value_type = V;
  const V* values;
  KOKKOS_FUNCTION const V& operator()(std::size_t i) const { return values[i]; }
};

template <class Index>
struct Positions {
  using value_type = Index;
  KOKKOS_FUNCTION Index operator()(std::size_t i) const { return static_cast<Index>(i); }
};

template <class Word>
using RecordsAt = ValuesAt<Record<Word>>;

template <class Word>
struct StoreRecords {
  Record<Word>* records;
  KOKKOS_FUNCTION void operator()(std::size_t i, const Record<Word>& record) const {
    records[i] = record;
  }
};

}  // namespace theca::detail
