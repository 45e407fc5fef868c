#pragma once

#include <theca/core/array_cache.hpp>
#include <theca/core/bits.hpp>
#include <theca/core/dual_array.hpp>
#include <theca/core/host_tasks.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/pool.hpp>
#include <theca/core/workspace.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace theca::detail {

template <class Word>
struct ClearWords {
  Word* words;
  KOKKOS_FUNCTION void operator()(std::size_t i) const { words[i] = 0; }
};

template <class F>
struct AddTerm {
  F term;
  KOKKOS_FUNCTION void operator()(std::size_t i, std::size_t& sum) const { sum += term(i); }
};

template <class F>
struct RaiseTo {
  F term;
  KOKKOS_FUNCTION void operator()(std::size_t i, std::size_t& largest) const {
    largest = max_of<std::size_t>(largest, term(i));
  }
};

template <class F>
struct LowestWhere {
  F holds;
  KOKKOS_FUNCTION void operator()(std::size_t i, std::size_t& lowest) const {
    if (i < lowest && holds(i)) lowest = i;
  }
};

/// Where a build runs, and where its memory comes from.
template <ExecutionSpace Exec>
struct Builder {
  using Device = typename Exec::device_type;
  template <class T>
  using Array = DualArray<T, Device>;
  using Range = Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::size_t>>;

  Exec exec;
  Workspace* workspace = nullptr;

  /// An uninitialized array: from the workspace, else from the pool if it is small, else a new one.
  template <class T>
  Array<T> array(const char* label, std::size_t size, Use use = Use::anywhere) const {
    if (workspace) return workspace->cache_.take<T, Device>(exec, label, size, use);
    return take_array<T, Device>(exec, label, size, use);
  }

  /// The same, for an array that only `exec` ever touches. Its reuse waits for nothing.
  template <class T>
  Array<T> temporary(const char* label, std::size_t size) const {
    return array<T>(label, size, Use::on_this_instance);
  }

  template <class T>
  Array<T> zeros(const char* label, std::size_t size) const {
    Array<T> result = array<T>(label, size);
    clear(result);
    return result;
  }

  template <class T>
  void clear(const Array<T>& elements) const {
    using Word = std::conditional_t<sizeof(T) % 8 == 0, std::uint64_t, std::uint32_t>;
    static_assert(sizeof(T) % sizeof(Word) == 0);
    for_each_light("theca::clear", elements.size() * sizeof(T) / sizeof(Word),
                   ClearWords<Word>{reinterpret_cast<Word*>(elements.data())});
  }

  /// Queues `f(i)` for each i below `count`.
  template <class F>
  void for_each(const char* label, std::size_t count, const F& f) const {
    if (count > 0) Kokkos::parallel_for(label, Range(exec, 0, count), f);
  }

  /// The same, for an `f` that takes nanoseconds. Waking a CPU's threads takes longer than a short
  /// loop of those, so the calling thread runs it.
  template <class F>
  void for_each_light(const char* label, std::size_t count, const F& f) const {
    if constexpr (host_accessible<Exec>)
      if (count <= longest_light_loop)
        return run_here(label, exec, [&] {
          for (std::size_t i = 0; i < count; ++i) f(i);
        });
    for_each(label, count, f);
  }

  /// The sum of `term(i)` over each i below `count`. Here and below, a term takes nanoseconds.
  template <class F>
  std::size_t sum(const char* label, std::size_t count, const F& term) const {
    return reduce<Kokkos::Sum<std::size_t>>(label, count, AddTerm<F>{term});
  }

  /// The largest `term(i)`, or 0.
  template <class F>
  std::size_t largest(const char* label, std::size_t count, const F& term) const {
    return reduce<Kokkos::Max<std::size_t>>(label, count, RaiseTo<F>{term});
  }

  /// The first i below `count` at which `holds(i)`, or else `count`.
  template <class F>
  std::size_t first_where(const char* label, std::size_t count, const F& holds) const {
    return std::min(count, reduce<Kokkos::Min<std::size_t>>(label, count, LowestWhere<F>{holds}));
  }

  template <class Reducer, class F>
  std::size_t reduce(const char* label, std::size_t count, const F& step) const {
    std::size_t result = 0;
    const Reducer reducer(result);
    reducer.init(result);
    if constexpr (host_accessible<Exec>)
      if (count <= longest_light_loop) {
        run_here(label, exec, [&] {
          for (std::size_t i = 0; i < count; ++i) step(i, result);
        });
        return result;
      }
    Kokkos::parallel_reduce(label, Range(exec, 0, count), step, reducer);
    return result;
  }
};

}  // namespace theca::detail
