#pragma once

#include <theca/core/dual_array.hpp>
#include <theca/core/kokkos.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <typeinfo>
#include <vector>

namespace theca {

/// Memory that builds reuse, so that building again allocates nothing. It keeps their temporary
/// arrays, and takes back those of a result once the result and its views have gone. One host
/// thread uses it at a time.
///
///     theca::Workspace workspace;
///     for (int step = 0; step < steps; ++step) {
///       const auto cells = theca::group_by_key("cells", cell_of, particles, &workspace);
///       ...
///     }
class Workspace {
 public:
  Workspace() = default;
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace() { clear(); }

  /// The bytes that it keeps, those of living results included.
  std::size_t bytes() const;
  /// Lets go of them. Results stay valid.
  void clear();

  /// An uninitialized array that nothing else refers to.
  template <class T, KokkosDevice Device>
  detail::DualArray<T, Device> take(const typename Device::execution_space& exec, const char* label,
                                    std::size_t size) {
    using Array = detail::DualArray<T, Device>;
    struct Typed : Block {
      Array array;
      bool is_idle() const override { return !array.is_shared(); }
    };
    if (size == 0) return {};
    if (const Block* const idle = find_idle(typeid(Typed), size * sizeof(T)))
      return static_cast<const Typed*>(idle)->array.first(size);
    auto block = std::make_unique<Typed>();
    Array array = block->array = Array(exec, label, size);
    block->bytes = size * sizeof(T);
    blocks_.push_back(std::move(block));
    return array;
  }

 private:
  struct Block {
    virtual ~Block() = default;
    virtual bool is_idle() const = 0;
    std::size_t bytes = 0;
  };

  const Block* find_idle(const std::type_info& type, std::size_t bytes);

  std::vector<std::unique_ptr<Block>> blocks_;
};

namespace detail {

struct ClearWords {
  std::uint64_t* words;
  KOKKOS_FUNCTION void operator()(std::size_t i) const { words[i] = 0; }
};

template <class F>
struct AddTerm {
  F term;
  KOKKOS_FUNCTION void operator()(std::size_t i, std::size_t& sum) const { sum += term(i); }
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

  template <class T>
  Array<T> array(const char* label, std::size_t size) const {
    return workspace ? workspace->take<T, Device>(exec, label, size) : Array<T>(exec, label, size);
  }

  template <class T>
  Array<T> zeros(const char* label, std::size_t size) const {
    Array<T> result = array<T>(label, size);
    clear(result);
    return result;
  }

  template <class T>
  void clear(const Array<T>& elements) const {
    static_assert(sizeof(T) % sizeof(std::uint64_t) == 0);
    for_each("theca::clear", elements.size() * sizeof(T) / sizeof(std::uint64_t),
             ClearWords{reinterpret_cast<std::uint64_t*>(elements.data())});
  }

  /// Queues `f(i)` for each i below `count`.
  template <class F>
  void for_each(const char* label, std::size_t count, const F& f) const {
    Kokkos::parallel_for(label, Range(exec, 0, count), f);
  }

  /// The sum of `term(i)` over each i below `count`.
  template <class F>
  std::size_t sum(const char* label, std::size_t count, const F& term) const {
    std::size_t total = 0;
    Kokkos::parallel_reduce(label, Range(exec, 0, count), AddTerm<F>{term}, total);
    return total;
  }

  /// The first i below `count` at which `holds(i)`, or else `count`.
  template <class F>
  std::size_t first_where(const char* label, std::size_t count, const F& holds) const {
    std::size_t first = count;
    Kokkos::parallel_reduce(label, Range(exec, 0, count), LowestWhere<F>{holds},
                            Kokkos::Min<std::size_t>(first));
    return std::min(first, count);
  }
};

}  // namespace detail
}  // namespace theca
