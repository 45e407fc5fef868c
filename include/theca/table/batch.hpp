#pragma once

#include <theca/core/radix_sort.hpp>
#include <theca/table/batch_queries.hpp>
#include <theca/table/each_query.hpp>
#include <theca/table/mixtures.hpp>
#include <theca/table/runs.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>

namespace theca {

/// Whether the queries of a batch may share work.
enum class Rounding : std::uint8_t {
  /// The fastest. The last bits of a result depend on the other queries, but not on the run.
  shared,
  /// The bits of a result depend on its own mixture and x alone.
  independent
};

/// Looks up many unsorted queries at once, and keeps the workspace for the next call.
///
///     theca::Batch batch;
///     Kokkos::View<double* [5], Kokkos::LayoutRight> results("results", n);
///     batch.lookup(materials, material_of_query, energy_of_query, results);
template <KokkosDevice Device = DefaultDevice>
class Batch {
  using Exec = typename Device::execution_space;

 public:
  explicit Batch(Rounding rounding = Rounding::shared) : rounding_(rounding) {}
  Batch(Batch&&) noexcept = default;
  Batch& operator=(Batch&&) noexcept = default;

  /// Sets `results(i)`, or `results(i, channel)`, to mixture `ids(i)` at `xs(i)`, and waits for
  /// that. If a query fails, its result is NaN, the others are right, and the call throws.
  template <class T, int Channels, detail::KokkosView Ids, detail::KokkosView Xs,
            detail::KokkosView Results>
  void lookup(const Exec& exec, const Mixtures<T, Channels, Device>& mixtures, const Ids& ids,
              const Xs& xs, const Results& results) {
    using Id = typename Ids::non_const_value_type;
    static_assert(unsigned{Ids::rank} == 1 && std::integral<Id>,
                  "theca: a batch's mixture numbers must be a View of integers of rank 1.");
    static_assert(unsigned{Xs::rank} == 1 && std::same_as<typename Xs::non_const_value_type, T>,
                  "theca: a batch's x must be a View of rank 1 of the tables' number type.");
    static_assert(
        std::same_as<typename Results::value_type, T> &&
            (unsigned{Results::rank} == 2 || (unsigned{Results::rank} == 1 && Channels == 1)),
        "theca: a batch's results must be a writable View of the tables' number type, "
        "with a row for each query and a column for each channel.");
    static_assert(
        detail::Reaches<Exec, Ids> && detail::Reaches<Exec, Xs> && detail::Reaches<Exec, Results>,
        "theca: a batch's Views must be in the mixtures' memory space.");
    if (xs.size() != ids.size() || results.extent(0) != ids.size() || results.extent(1) != Channels)
      detail::fail("a batch has ", ids.size(), " mixture numbers, ", xs.size(), " x and ",
                   results.extent(0), " x ", results.extent(1),
                   " results. Give one x and one row of ", Channels, " for each number.");
    const std::size_t channel_stride = Channels == 1 ? 1 : results.stride(Results::rank - 1);

    const auto& contents = detail::Internals::read(mixtures);
    detail::ErrorSlot slot;
    detail::MixtureArrays<T, Channels> arrays = contents.layout(detail::Side::device);
    arrays.tables.faults = slot.recorder();
    for (std::size_t first = 0; first < ids.size(); first += most_at_once) {
      const auto count = static_cast<std::uint32_t>(std::min(ids.size() - first, most_at_once));
      const detail::Strided<T> out = from<T>(results, first);
      detail::BatchQueries<T, Id> queries{
          from<const Id>(ids, first), from<const T>(xs, first), out, first, arrays.count,
          arrays.tables.faults};
      // Scattering whole rows and then transposing them beats scattering each channel.
      if (channel_stride != 1)
        queries.rows = {reserve<T>(exec, rows_, std::size_t{count} * Channels), Channels};
      evaluate(exec, contents, arrays, queries, count);
      if (channel_stride != 1)
        detail::spread_rows<Channels>(exec, queries.rows.data, count, out, channel_stride);
    }
    detail::throw_if_faulted(exec, slot);
  }

  template <class T, int Channels, class Ids, class Xs, class Results>
  void lookup(const Mixtures<T, Channels, Device>& mixtures, const Ids& ids, const Xs& xs,
              const Results& results) {
    lookup(Exec(), mixtures, ids, xs, results);
  }

 private:
  using Buffer = detail::DualArray<std::byte, Device>;

  /// Larger batches go in pieces, which bounds the workspace.
  static constexpr std::size_t most_at_once = std::size_t{1} << 28;
  /// Fewer queries than this are done before a sort would have paid for itself.
  static constexpr std::uint32_t worth_sorting = detail::host_accessible<Device> ? 4096 : 65536;
  /// Neighbours share enough when a mixture has this many queries for each point of a table.
  static constexpr std::size_t worth_sharing = 16;

  template <class T, class View>
  static detail::Strided<T> from(const View& view, std::size_t first) {
    return {view.data() + first * view.stride(0), view.stride(0)};
  }

  template <class T>
  static T* reserve(const Exec& exec, Buffer& workspace, std::size_t count) {
    if (workspace.size() < count * sizeof(T)) {
      workspace = {};
      workspace = {exec, "theca::batch::buffer", count * sizeof(T)};
    }
    return reinterpret_cast<T*>(workspace.data());
  }

  template <class T, int Channels, class Id>
  void evaluate(const Exec& exec, const detail::MixtureContents<T, Channels, Device>& contents,
                const detail::MixtureArrays<T, Channels>& arrays,
                detail::BatchQueries<T, Id> queries, std::uint32_t count) {
    constexpr const char* label = "theca::batch::evaluate";
    bool shares = false;
    if (count >= worth_sorting && contents.terms.size() > 2 * std::size_t{arrays.count}) {
      const std::size_t points_in_table = contents.tables.points.size() / contents.tables.count;
      const std::size_t density = count / arrays.count / std::max<std::size_t>(points_in_table, 64);
      shares = rounding_ == Rounding::shared && density >= worth_sharing;
      queries.key = {arrays.count, density >= 1};
      using Pairs = detail::Pairs<std::uint32_t, std::uint32_t>;
      const std::size_t quarter = detail::ceil_div(count, 32) * 32;
      std::uint32_t* const words = reserve<std::uint32_t>(exec, pairs_, 4 * quarter);
      const Pairs pairs{words, words + quarter}, spare{words + 2 * quarter, words + 3 * quarter};
      detail::write_keys(exec, arrays, queries, count, pairs);
      const Pairs sorted = sorter_.sort(exec, pairs, spare, count, queries.key.sorted_bits());
      queries.keys = sorted.keys;
      queries.order = sorted.values;
    }
    if (shares)
      detail::evaluate_runs(exec, label, arrays, queries, count);
    else
      detail::evaluate_each(exec, label, arrays, queries, count);
  }

  Rounding rounding_;
  Buffer pairs_, rows_;
  detail::RadixSorter<Device> sorter_;
};

}  // namespace theca
