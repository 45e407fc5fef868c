#pragma once

#include <theca/core/kokkos.hpp>
#include <theca/core/span.hpp>
#include <theca/ragged/build/packer.hpp>
#include <theca/ragged/build/piece_pool.hpp>
#include <theca/ragged/contents.hpp>

#include <cstddef>
#include <new>

namespace theca {
namespace detail {

/// Where the emitters of one outermost row write: at each of the levels below it, the place of its
/// first entry and the number of its entries. Those of the last level go to `values`.
template <class Value>
struct NestedRoom {
  std::size_t* const* offsets;
  const std::size_t *firsts, *sizes;
  Span<Value> values;
  Packer<Value>* packer;

  KOKKOS_FUNCTION NestedRoom below() const {
    return {offsets + 1, firsts + 1, sizes + 1, values, packer};
  }
};

}  // namespace detail

/// What a builder gives to the callback of a row: `emit(x)` adds a value. Values for which there
/// is no room are counted and dropped, so no callback can write outside its row.
///
///     KOKKOS_LAMBDA(std::size_t row, theca::Emitter<float>& emit) { emit(1); emit(2); }
template <class T>
class Emitter {
 public:
  /// Writes to `room`, and then to any pieces from `more`. On a GPU it goes through any `packer`.
  KOKKOS_FUNCTION explicit Emitter(Span<T> room = {}, detail::PieceStream<T>* more = nullptr,
                                   detail::Packer<T>* packer = nullptr)
      : data_(room.data()), limit_(room.size()), more_(more), packer_(packer) {}
  KOKKOS_FUNCTION explicit Emitter(const detail::NestedRoom<T>& room)
      : Emitter(room.values, nullptr, room.packer) {}
  // A copy would take values that its builder never sees.
  Emitter(const Emitter&) = delete;
  Emitter& operator=(const Emitter&) = delete;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const T& value) {
    if (__builtin_expect(count_ < limit_, 1) || take_more()) {
      T* const place = data_ + (count_ - first_);
      if (THECA_GPU_PASS && packer_)
        packer_->store(place, value);
      else
        new (place) T(value);
    }
    ++count_;
  }

  /// The values emitted so far in this row.
  KOKKOS_FUNCTION std::size_t count() const { return count_ - row_start_; }

  /// The room that is left.
  KOKKOS_FUNCTION Span<T> unused() const {
    if (count_ >= limit_) return {};
    return {data_ + (count_ - first_), limit_ - count_};
  }

 private:
  template <class>
  friend class Emitter;

  /// Gives the count of all the rows before.
  KOKKOS_FUNCTION std::size_t start_row() { return row_start_ = count_; }

  KOKKOS_FORCEINLINE_FUNCTION bool take_more() {
    if (!more_ || count_ > limit_) return false;
    const Span<T> piece = more_->next_piece();
    data_ = piece.data();
    first_ = count_;
    limit_ += piece.size();
    return !piece.empty();
  }

  T* data_;
  std::size_t first_ = 0, count_ = 0, limit_;  // `data_` is for the values [first_, limit_)
  std::size_t row_start_ = 0;
  detail::PieceStream<T>* more_;
  detail::Packer<T>* packer_;
};

/// The emitter of a row of rows: `row()` ends one, and gives the emitter that fills the next.
///
///     KOKKOS_LAMBDA(std::size_t cell, theca::Emitter<theca::Ragged<int>>& emit) {
///       for (int face = 0; face < 4; ++face) {
///         theca::Emitter<int>& corners = emit.row();
///         for (int corner = 0; corner < 3; ++corner) corners(node(cell, face, corner));
///       }
///     }
template <class T, class Device>
class Emitter<Ragged<T, Device>> {
 public:
  KOKKOS_FUNCTION explicit Emitter(const detail::NestedRoom<detail::ValueOf<T>>& room)
      : starts_(Span<std::size_t>{room.offsets[0] + room.firsts[0], room.sizes[0]}),
        inner_(room.below()),
        inner_first_(room.firsts[1]) {}

  KOKKOS_FUNCTION Emitter<T>& row() {
    starts_(inner_first_ + inner_.start_row());
    return inner_;
  }

  /// The rows started so far in this row.
  KOKKOS_FUNCTION std::size_t count() const { return starts_.count(); }

  /// Writes the count of this level, and those of the levels below it.
  KOKKOS_FUNCTION void count_levels(std::size_t* counts) const {
    counts[0] = starts_.count_;
    if constexpr (detail::Nesting<T>::depth == 1)
      counts[1] = inner_.count_;
    else
      inner_.count_levels(counts + 1);
  }

 private:
  template <class>
  friend class Emitter;

  KOKKOS_FUNCTION std::size_t start_row() { return starts_.start_row(); }

  Emitter<std::size_t> starts_;
  Emitter<T> inner_;
  std::size_t inner_first_;
};

/// A callback `f(row, emit)` that emits the contents of a row of a `Ragged<T>`.
template <class F, class T>
concept EmitsRow = requires(const F& f, std::size_t row, Emitter<T>& emit) { f(row, emit); };

}  // namespace theca
