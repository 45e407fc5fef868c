#pragma once

#include <theca/core/kokkos.hpp>

#include <cstddef>

namespace theca::detail {

/// Gives a view with `slots()`, `occupied(slot)`, `key_at(slot)` and `value_at(slot)` a range-based
/// for over pairs of key and value.
template <class View>
class Enumerable {
 public:
  class Iterator {
   public:
    KOKKOS_FUNCTION Iterator(const View& view, std::size_t slot) : view_(&view), slot_(slot) {
      while (slot_ < view.slots() && !view.occupied(slot_)) ++slot_;
    }
    KOKKOS_FUNCTION auto operator*() const {
      using Entry = Kokkos::pair<typename View::key_type, decltype(view_->value_at(0))>;
      return Entry(view_->key_at(slot_), view_->value_at(slot_));
    }
    KOKKOS_FUNCTION Iterator& operator++() { return *this = Iterator(*view_, slot_ + 1); }
    KOKKOS_FUNCTION bool operator==(const Iterator& other) const { return slot_ == other.slot_; }

   private:
    const View* view_;
    std::size_t slot_;
  };

  KOKKOS_FUNCTION Iterator begin() const { return {view(), 0}; }
  KOKKOS_FUNCTION Iterator end() const { return {view(), view().slots()}; }

 private:
  KOKKOS_FUNCTION const View& view() const { return static_cast<const View&>(*this); }
};

}  // namespace theca::detail
