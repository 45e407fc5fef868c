#pragma once
// Builds Mixtures from host data, or on the device from whatever a kernel can read.

#include <theca/core/scan.hpp>
#include <theca/table/mixtures.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace theca {
namespace detail {

/// Mixtures are numbered with an `int`, and the same limit holds for their terms.
inline void require_mixture_count(const std::string& label, const char* things, std::size_t count) {
  constexpr std::size_t most = 0x7fffffff;
  if (count > most)
    fail("\"", label, "\" would have ", count, " ", things, ", which is over the limit of ", most,
         ". Check the sizes given.");
}

/// Checks `lists`, and writes them as the `offsets` and `terms` of mixtures of `tables` tables.
template <TableNumber T>
void write_listed_terms(Stream& stream, const std::string& label,
                        const std::vector<std::vector<Term<T>>>& lists, std::uint32_t tables,
                        const Room& offsets, const Room& terms);

}  // namespace detail

/// Mixtures from host data: for each, a list of `{table, weight}`.
/// Throws at an unknown table or a weight that is not finite.
template <class T, int Channels, class Device>
[[nodiscard]] Mixtures<T, Channels, Device> make_mixtures(
    const typename Device::execution_space& exec, const std::string& label,
    const TableSet<T, Channels, Device>& set,
    const std::type_identity_t<std::vector<std::vector<Term<T>>>>& mixtures) {
  detail::require_mixture_count(label, "mixtures", mixtures.size());
  detail::MixtureContents<T, Channels, Device> contents;
  contents.tables = detail::Internals::contents(set);
  contents.count = static_cast<std::uint32_t>(mixtures.size());
  detail::write_listed_terms(*detail::open_stream(exec), label, mixtures, contents.tables.count,
                             detail::room_in(exec, "theca::mixtures::offsets", contents.offsets),
                             detail::room_in(exec, "theca::mixtures::terms", contents.terms));
  return {label, std::move(contents)};
}

/// `count` mixtures from device functions, which may read a mirrored hierarchy. Mixture m has
/// `size_of(m)` terms, and `term_of(m, k)` is its Term number k.
template <class T, int Channels, class Device, class SizeOf, class TermOf>
[[nodiscard]] Mixtures<T, Channels, Device> make_mixtures(
    const typename Device::execution_space& exec, const std::string& label,
    const TableSet<T, Channels, Device>& set, std::size_t count, const SizeOf& size_of,
    const TermOf& term_of) {
  detail::require_mixture_count(label, "mixtures", count);
  detail::MixtureContents<T, Channels, Device> contents;
  contents.tables = detail::Internals::contents(set);
  contents.count = static_cast<std::uint32_t>(count);
  const detail::Builder<typename Device::execution_space> builder{exec};
  contents.offsets = builder.template array<std::size_t>("theca::mixtures::offsets", count + 1);
  const std::size_t terms = detail::scan(exec, count, size_of, contents.offsets.data());
  detail::require_mixture_count(label, "terms", terms);
  contents.terms = builder.template array<Term<T>>("theca::mixtures::terms", terms);
  detail::write_terms(exec, contents.rows(), contents.terms.data(), contents.tables.count, term_of);
  return {label, std::move(contents)};
}

template <class T, int Channels, class Device>
[[nodiscard]] Mixtures<T, Channels, Device> make_mixtures(
    const std::string& label, const TableSet<T, Channels, Device>& set,
    const std::type_identity_t<std::vector<std::vector<Term<T>>>>& mixtures) {
  return make_mixtures(typename Device::execution_space(), label, set, mixtures);
}

template <class T, int Channels, class Device, class SizeOf, class TermOf>
[[nodiscard]] Mixtures<T, Channels, Device> make_mixtures(const std::string& label,
                                                          const TableSet<T, Channels, Device>& set,
                                                          std::size_t count, const SizeOf& size_of,
                                                          const TermOf& term_of) {
  return make_mixtures(typename Device::execution_space(), label, set, count, size_of, term_of);
}

}  // namespace theca
