#pragma once

#include <theca/core/input.hpp>
#include <theca/table/table_set.hpp>
#include <theca/table/terms.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace theca {

/// Looks up Mixtures, with their weights at the time of the lookup, and keeps them alive. A lambda
/// captures it by value. A lookup that fails throws on the host; for kernels see `check_lookups`.
template <TableNumber T, int Channels>
class MixturesView {
 public:
  MixturesView() = default;
  KOKKOS_FUNCTION MixturesView(const detail::MixtureArrays<T, Channels>& arrays,
                               detail::Lease lease)
      : arrays_(arrays), lease_(static_cast<detail::Lease&&>(lease)) {}

  /// The number of mixtures.
  KOKKOS_FUNCTION std::size_t size() const { return arrays_.count; }

  /// The weighted sum of the mixture's tables at `x`.
  KOKKOS_FORCEINLINE_FUNCTION TableValue<T, Channels> operator()(std::int64_t mixture, T x) const {
    if (!known(mixture)) return detail::Values<T, Channels>::undefined().result();
    return arrays_.sum(static_cast<std::uint32_t>(mixture), x).result();
  }

  /// The mixture's terms, in the order given.
  KOKKOS_FUNCTION Span<const Term<T>> terms(std::int64_t mixture) const {
    if (!known(mixture)) return {};
    const std::size_t first = arrays_.offsets[mixture];
    return {arrays_.terms + first, arrays_.offsets[mixture + 1] - first};
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION bool known(std::int64_t mixture) const {
    return detail::check_mixture(mixture, arrays_.count, detail::unnumbered, arrays_.tables.faults);
  }

  detail::MixtureArrays<T, Channels> arrays_{};
  detail::Lease lease_;
};

namespace detail {

template <TableNumber T, int Channels, KokkosDevice Device>
struct MixtureContents {
  using device_type = Device;
  using Layout = MixtureArrays<T, Channels>;
  using ConstView = MixturesView<T, Channels>;
  using View = ConstView;

  Layout layout(Side side) const {
    return {tables.layout(side), offsets.data(side), terms.data(side), count};
  }
  RowIndex rows() const { return {offsets.data(), count, terms.size()}; }
  template <class F>
  void for_each_array(const F& f) {
    tables.for_each_array(f);
    f(offsets, ArrayRole::fixed);
    f(terms, ArrayRole::writable);
  }
  template <class F>
  void for_each_number(const F& f) {
    tables.for_each_number(f);
    f(count);
  }

  SetContents<T, Channels, Device> tables;
  DualArray<std::size_t, Device> offsets;
  DualArray<Term<T>, Device> terms;
  std::uint32_t count = 0;
  /// Where `set_weights` has last gathered those of a function.
  mutable DualArray<T, Device> gathered;
};

}  // namespace detail

/// Weighted sums of the tables of a set, such as materials made of nuclides. They are numbered
/// from 0. Their weights can change; their tables cannot. Copies share.
///
///     auto materials = theca::make_mixtures("materials", set, {{{0, 0.7}, {1, 0.3}}, {{2, 1.0}}});
///     const auto lookup = materials.view_device();  // in a kernel: lookup(material, energy)
template <TableNumber T, int Channels = 1, KokkosDevice Device = DefaultDevice>
class Mixtures : public detail::DualContainer<Mixtures<T, Channels, Device>,
                                              detail::MixtureContents<T, Channels, Device>> {
  using Base = detail::DualContainer<Mixtures, detail::MixtureContents<T, Channels, Device>>;
  using Exec = typename Device::execution_space;

 public:
  using Base::Base;

  /// The number of mixtures, and of terms in all of them.
  std::size_t size() const { return this->contents().count; }
  std::size_t term_count() const { return this->contents().terms.size(); }
  /// The device memory of the terms and of the set, which is shared.
  std::size_t bytes() const { return detail::device_bytes(this->contents()); }

  /// Replaces every weight; existing device views see the new ones. `weights` is a View or vector
  /// with those of all the mixtures, one after another, or a device function `(mixture, k)`, which
  /// sees the old ones. If a weight is not finite it throws, and all stay as they were.
  template <class Weights = std::vector<T>>
  void set_weights(const Exec& exec, const Weights& weights) {
    const detail::Builder<Exec> builder{exec};
    if constexpr (InputArray<Weights>) {
      if (weights.size() != term_count())
        detail::fail("\"", this->label(), "\" has ", term_count(), " terms, but ", weights.size(),
                     " weights were given. Give one for each term, mixture after mixture.");
      assign(exec, detail::input_of(builder, weights).span());
    } else {
      const auto& contents = this->contents();
      const auto gathered =
          contents.gathered.size() > 0
              ? contents.gathered
              : builder.template array<T>("theca::mixtures::weights", term_count());
      detail::write_each("theca::mixtures::gather_weights", exec, contents.rows(), gathered.data(),
                         weights);
      assign(exec, Span<const T>(gathered.data(), gathered.size()));
      contents.gathered = gathered;
    }
  }
  template <class Weights = std::vector<T>>
  void set_weights(const Weights& weights) {
    set_weights(Exec(), weights);
  }

 private:
  template <class Weight>
  void assign(const Exec& exec, Span<const Weight> weights) {
    const auto& contents = detail::Internals::read(*this);
    detail::check_weights(exec, contents.rows(), contents.terms.data(), contents.tables.count,
                          weights);
    detail::store_weights(exec, detail::Internals::write(*this).terms.data(), weights);
  }
};

}  // namespace theca
