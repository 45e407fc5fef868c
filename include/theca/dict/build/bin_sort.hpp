#pragma once

#include <theca/dict/build/records.hpp>

#include <cstdint>
#include <cstring>

namespace theca::detail {

/// A CPU thread's stable sort of a few records by code. It counts them into bins, of which there
/// should be several for each record so that different codes seldom meet, and mends the rest by
/// insertion.
template <class Word, unsigned MostRecords, unsigned MostBins>
struct BinSort {
  Record<Word> sorted[MostRecords];
  std::uint16_t ends[MostBins];  // of each bin, in `sorted`

  /// `bins` is a multiple of four, and `bin_of(code)` rises with the code.
  template <class Source, class BinOf>
  void run(unsigned count, const Source source, unsigned bins, const BinOf bin_of) {
    std::memset(ends, 0, bins * sizeof(*ends));
    std::uint16_t bin[MostRecords];
    for (unsigned i = 0; i < count; ++i) ++ends[bin[i] = bin_of(source(i).code)];
    sum_before(bins);
    for (unsigned i = 0; i < count; ++i) sorted[ends[bin[i]]++] = source(i);
    for (unsigned i = 1; i < count; ++i)
      if (sorted[i - 1].code > sorted[i].code) insert(i);
  }

 private:
  /// Replaces each bin's size with the sum of those before it, four at a time.
  void sum_before(unsigned bins) {
    constexpr std::uint64_t ones = 0x0001'0001'0001'0001;
    std::uint64_t before = 0;
    for (unsigned bin = 0; bin < bins; bin += 4) {
      std::uint64_t sizes = 0;
      std::memcpy(&sizes, ends + bin, sizeof(sizes));
      const std::uint64_t starts = (before + sizes) * ones - sizes;
      std::memcpy(ends + bin, &starts, sizeof(starts));
      before += sizes * ones >> 48;
    }
  }

  void insert(unsigned place) {
    const Record<Word> record = sorted[place];
    for (; place > 0 && sorted[place - 1].code > record.code; --place)
      sorted[place] = sorted[place - 1];
    sorted[place] = record;
  }
};

}  // namespace theca::detail
