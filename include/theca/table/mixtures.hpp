#pragma once

#include <theca/core/input.hpp>
#include <theca/ragged/walk.hpp>
#include <theca/table/table_set.hpp>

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
};

/// Checks the terms `term_of(mixture, k, position)`, and stores them if there is somewhere to.
template <TableNumber T, class TermOf>
struct CheckedTerms {
  TermOf term_of;
  Term<T>* stored;
  std::uint32_t tables;
  FaultRecorder faults;

  KOKKOS_FUNCTION void operator()(std::size_t mixture, std::size_t k, std::size_t i) const {
    const Term<T> term = term_of(mixture, k, i);
    if (check_term(term, tables, mixture, faults) && stored) stored[i] = term;
  }
};

/// Runs that for every term of `mixtures`, waits, and throws if one of them is invalid.
template <ExecutionSpace Exec, class T, int Channels, class Device, class TermOf>
void check_terms(const Exec& exec, const MixtureContents<T, Channels, Device>& mixtures,
                 const TermOf& term_of, bool store) {
  ErrorSlot slot;
  visit_elements("theca::mixtures::terms", exec, mixtures.rows(),
                 CheckedTerms<T, TermOf>{term_of, store ? mixtures.terms.data() : nullptr,
                                         mixtures.tables.count, slot.recorder()});
  throw_if_faulted(exec, slot);
}

/// Writes each `weight_of(mixture, k)` to an array.
template <TableNumber T, class WeightOf>
struct WriteWeights {
  T* weights;
  WeightOf weight_of;
  KOKKOS_FUNCTION void operator()(std::size_t mixture, std::size_t k, std::size_t i) const {
    weights[i] = static_cast<T>(weight_of(mixture, k));
  }
};

/// The terms as they are, with the weights in an array.
template <TableNumber T, class Weight>
struct ListedWeights {
  const Term<T>* terms;
  const Weight* weights;
  KOKKOS_FUNCTION Term<T> operator()(std::size_t, std::size_t, std::size_t i) const {
    return {terms[i].table, static_cast<T>(weights[i])};
  }
};

/// Waits for `exec`, and throws unless there is a finite weight for each term of `mixtures`.
template <ExecutionSpace Exec, class T, int Channels, class Device, class Weight>
void check_weights(const Exec& exec, const MixtureContents<T, Channels, Device>& mixtures,
                   Span<const Weight> weights) {
  const std::size_t bad = Builder<Exec>{exec}.sum(
      "theca::mixtures::check_weights", weights.size(), KOKKOS_LAMBDA(std::size_t i) {
        return !(std::fabs(static_cast<T>(weights[i])) < infinity<T>);
      });
  if (bad > 0)
    check_terms(exec, mixtures, ListedWeights<T, Weight>{mixtures.terms.data(), weights.data()},
                false);
  throw_shared_lookup_fault();
}

template <ExecutionSpace Exec, class T, class Weight>
void store_weights(const Exec& exec, Term<T>* terms, Span<const Weight> weights) {
  Builder<Exec>{exec}.for_each_light(
      "theca::mixtures::store_weights", weights.size(),
      KOKKOS_LAMBDA(std::size_t i) { terms[i].weight = static_cast<T>(weights[i]); });
  fence(exec, "theca::set_weights");
}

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
      const auto listed = builder.template temporary<T>("theca::mixtures::weights", term_count());
      detail::visit_elements("theca::mixtures::list_weights", exec, this->contents().rows(),
                             detail::WriteWeights<T, Weights>{listed.data(), weights});
      assign(exec, Span<const T>(listed.data(), listed.size()));
    }
  }
  template <class Weights = std::vector<T>>
  void set_weights(const Weights& weights) {
    set_weights(Exec(), weights);
  }

 private:
  template <class Weight>
  void assign(const Exec& exec, Span<const Weight> weights) {
    detail::check_weights(exec, detail::Internals::read(*this), weights);
    detail::store_weights(exec, detail::Internals::write(*this).terms.data(), weights);
  }
};

}  // namespace theca
