#pragma once

#include <theca/core/kokkos.hpp>

#include <atomic>
#include <memory>
#include <new>
#include <utility>

namespace theca::detail {

/// What an owner lends to the handles that it gives out: storage that stays alive with them.
/// An owner that keeps the Loan can tell whether a kernel may have written through one.
struct Loan {
  explicit Loan(std::shared_ptr<const void> lent) : storage(std::move(lent)) {}

  std::shared_ptr<const void> storage;
  /// Set by each copy of a handle. Launching a kernel copies the handles that it captures.
  std::atomic<bool> copied = false;
  /// Whether its handles can write without being copied: on the host, or through Views they gave.
  bool writes_unseen = false;
  /// What a read-only handle takes in place of a writable loan.
  std::shared_ptr<Loan> for_reading;
};

/// Whether any handle still holds a loan that its owner keeps one pointer to.
template <std::derived_from<Loan> L>
bool has_holders(const std::shared_ptr<L>& loan) {
  return loan.use_count() > 1;
}

/// A handle's share in a Loan. It counts references on the host and is inert in GPU code, so a
/// kernel can capture and copy it.
class Lease {
  using Pointer = std::shared_ptr<Loan>;

 public:
  KOKKOS_FUNCTION Lease() noexcept {
#if !THECA_GPU_PASS
    new (bytes_) Pointer();
#endif
  }
  explicit Lease(Pointer loan) noexcept { new (bytes_) Pointer(std::move(loan)); }

  KOKKOS_FUNCTION Lease([[maybe_unused]] const Lease& other) noexcept : Lease() {
#if !THECA_GPU_PASS
    *this = other;
#endif
  }
  KOKKOS_FUNCTION Lease([[maybe_unused]] Lease&& other) noexcept : Lease() {
#if !THECA_GPU_PASS
    *this = std::move(other);
#endif
  }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): shared_ptr handles it
  KOKKOS_FUNCTION Lease& operator=([[maybe_unused]] const Lease& other) noexcept {
#if !THECA_GPU_PASS
    pointer() = other.loan();
    if (loan() && !loan()->copied.load(std::memory_order_relaxed)) loan()->copied = true;
#endif
    return *this;
  }
  KOKKOS_FUNCTION Lease& operator=([[maybe_unused]] Lease&& other) noexcept {
#if !THECA_GPU_PASS
    pointer() = std::move(other.pointer());
#endif
    return *this;
  }
  KOKKOS_FUNCTION ~Lease() {
#if !THECA_GPU_PASS
    pointer().~Pointer();
#endif
  }

  /// A share whose copies do not count as writing.
  KOKKOS_FUNCTION Lease read_only() const {
#if !THECA_GPU_PASS
    if (loan() && loan()->for_reading) return Lease(loan()->for_reading);
#endif
    return *this;
  }

  const Pointer& loan() const { return *std::launder(reinterpret_cast<const Pointer*>(bytes_)); }

 private:
  Pointer& pointer() { return *std::launder(reinterpret_cast<Pointer*>(bytes_)); }

  alignas(Pointer) unsigned char bytes_[sizeof(Pointer)] = {};
};

}  // namespace theca::detail
