#pragma once

#include <theca/core/dual_array.hpp>
#include <theca/core/dual_container.hpp>
#include <theca/core/error.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/ragged/contents.hpp>

#include <cstddef>
#include <type_traits>

namespace theca {

/// Rows of different lengths, packed into one array with 64-bit offsets. `Ragged<Ragged<T>>` has
/// two ragged levels, and so on. Copies share, and the two halves sync as a DualView's do.
///
///     auto divisors = theca::make_ragged<int>("divisors", 100,
///         KOKKOS_LAMBDA(std::size_t n, theca::Emitter<int>& emit) {
///           for (std::size_t d = 1; d <= n; ++d) if (n % d == 0) emit(d);
///         });
///     divisors.sync_host();
///     const int third_of_twelve = divisors.view_host()[12][2];
template <class T, KokkosDevice Device>
class Ragged : public detail::DualContainer<Ragged<T, Device>, detail::ContentsOf<T, Device>> {
  using Base = detail::DualContainer<Ragged, detail::ContentsOf<T, Device>>;

 public:
  using value_type = detail::ValueOf<T>;
  static constexpr int depth = detail::Nesting<T>::depth;
  static_assert(std::is_trivially_copyable_v<value_type> && !std::is_const_v<value_type> &&
                    !std::is_array_v<value_type>,
                "theca: the values of a Ragged must be trivially copyable, and not const or a C "
                "array. For rows of rows, use Ragged<Ragged<T>>.");
  static_assert(std::is_same_v<Device, typename Device::execution_space::device_type>,
                "theca: the Device of a Ragged is the device_type of an execution space, such as "
                "Kokkos::Cuda::device_type.");

  using Base::Base;

  /// The number of outermost rows.
  KOKKOS_FUNCTION std::size_t size() const { return this->layout().rows.size(); }
  KOKKOS_FUNCTION bool empty() const { return size() == 0; }
  /// The number of values in all rows together.
  KOKKOS_FUNCTION std::size_t value_count() const { return this->layout().value_count; }

  /// A read-only device View of where each row of a level starts, and where the last one ends.
  auto offsets(int level = 0) const {
    if (level < 0 || level >= depth)
      detail::fail("\"", this->label(), "\" has no level ", level, ". Ask for one from 0 to ",
                   depth - 1, ".");
    return this->contents().levels[level].view();
  }

  /// A read-only device View of all values. Throws if the host half has changes.
  auto values() const
    requires detail::Viewable<value_type>
  {
    const auto view = detail::Internals::read(*this).values.view();
    return typename decltype(view)::const_type(view);
  }

  /// The same View, writable. Every later `sync_host` brings back what was written through it.
  auto modify_values()
    requires detail::Viewable<value_type>
  {
    this->sync_state().expose_device();
    return this->contents().values.view();
  }
};

namespace detail {

template <class Device>
using ExecOf = typename Device::execution_space;

/// What a builder on `Exec` gives.
template <class T, ExecutionSpace Exec>
using RaggedOn = Ragged<T, typename Exec::device_type>;

}  // namespace detail
}  // namespace theca
