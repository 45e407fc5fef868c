#pragma once
// Overloads that match only common mistakes, so that the compiler's message gives the fix.

#include <theca/core/kokkos.hpp>
#include <theca/ragged/build/allocate.hpp>
#include <theca/ragged/emitter.hpp>

#include <cstddef>
#include <string>
#include <type_traits>

namespace theca {
namespace detail {

template <class T, class F>
concept MisusedBuilder = std::is_void_v<T> || !(EmitsRow<F, T> || SizesRow<F>);

template <class T>
struct Refusal {
  static_assert(!std::is_void_v<T>,
                "theca: name the type of the values, as in make_ragged<float>(label, rows, f).");
  static_assert(
      std::is_void_v<T>,
      "theca: the callback must take (std::size_t row, theca::Emitter<T>& emit), with the "
      "emitter by reference and the T of the builder.");
};

}  // namespace detail

template <class T = void, class F, class... Rest>
  requires detail::MisusedBuilder<T, F>
detail::Refusal<T> make_ragged(const std::string&, std::size_t, const F&, const Rest&...);

template <class T = void, ExecutionSpace Exec, class F, class... Rest>
  requires detail::MisusedBuilder<T, F>
detail::Refusal<T> make_ragged(const Exec&, const std::string&, std::size_t, const F&,
                               const Rest&...);

template <class T = void, class F, class... Rest>
  requires detail::MisusedBuilder<T, F>
detail::Refusal<T> make_ragged_once(const std::string&, std::size_t, std::size_t, const F&,
                                    const Rest&...);

template <class T = void, ExecutionSpace Exec, class F, class... Rest>
  requires detail::MisusedBuilder<T, F>
detail::Refusal<T> make_ragged_once(const Exec&, const std::string&, std::size_t, std::size_t,
                                    const F&, const Rest&...);

}  // namespace theca
